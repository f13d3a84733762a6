"""As many threads as the process may really use."""

import os

import joblib
import torch


def usable_cores() -> int:
    """The cores that this process may run on, within its container's CPU limit."""
    return joblib.cpu_count()


def limit_threads() -> None:
    """torch counts the host's cores, and in a container that many threads starve each other."""
    if "OMP_NUM_THREADS" not in os.environ and usable_cores() < torch.get_num_threads():
        torch.set_num_threads(usable_cores())
