"""What a measurement ran on."""

import platform
import re
from pathlib import Path

import torch


def describe() -> str:
    """The GPU, or the processor with its cores and instructions."""
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = name[1] if name else platform.machine()
    return (
        f"{processor}, {torch.get_num_threads()} cores, {torch.backends.cpu.get_cpu_capability()}"
    )
