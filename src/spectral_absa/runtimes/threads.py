"""As many threads as the process may really use."""

import os

import joblib


def usable_cores() -> int:
    """The cores that this process may run on, within its container's CPU limit."""
    return joblib.cpu_count()


def wanted_threads() -> int:
    """What torch would take, after `limit_threads`."""
    chosen = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return (
        int(chosen)
        if chosen.isdigit() and int(chosen)
        else joblib.cpu_count(only_physical_cores=True)
    )


def limit_threads() -> None:
    """torch counts the host's cores, and in a container that many threads starve each other."""
    import torch

    if "OMP_NUM_THREADS" not in os.environ and usable_cores() < torch.get_num_threads():
        torch.set_num_threads(usable_cores())
