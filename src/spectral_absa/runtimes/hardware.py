"""What this computer is, and what it can do. torch is imported only where it must be asked."""

import os
import platform
import re
import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from ..errors import first_line

GPU_DRIVERS = "/dev/nvidiactl", "/dev/kfd", "/dev/dxg"
"""NVIDIA's, AMD's, and that of Linux inside Windows."""


def describe() -> str:
    """The GPU, or the processor with its cores and instructions."""
    import torch

    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = name[1] if name else platform.machine()
    cores = f"{torch.get_num_threads()} core{'s' * (torch.get_num_threads() > 1)}"
    return f"{processor}, {cores}, {torch.backends.cpu.get_cpu_capability()}"


def has_gpu() -> bool:
    """Whether torch would use a GPU. It is imported only if there is some sign of one."""
    has_driver = shutil.which("nvidia-smi") or any(map(os.path.exists, GPU_DRIVERS))
    is_special_build = re.search(r"\+(?!cpu|cu\d)", metadata.version("torch"))  # such as +xpu
    return bool(has_driver or is_special_build) and default_device() != "cpu"


def has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16 itself. Emulated, float32 is faster."""
    import torch

    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def default_device() -> str:
    """The kind of any accelerator but the untried MPS, or else "cpu"."""
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    return found.type if found and found.type != "mps" else "cpu"


def usable_device(device: Any) -> Any:
    """The torch device for a user's choice, or the default one for None."""
    import torch

    device = default_device() if device is None else device
    try:
        return torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"the device {device!r} can't be used: {first_line(error):.120}") from None


def usable_threads() -> int:
    """`OMP_NUM_THREADS`, or else the physical cores within the container's CPU limit."""
    chosen = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return (chosen.isdigit() and int(chosen)) or joblib.cpu_count(only_physical_cores=True)


def limit_threads() -> None:
    """torch counts the host's cores, and in a container that many threads starve each other."""
    import torch

    if usable_threads() < torch.get_num_threads():
        torch.set_num_threads(usable_threads())
