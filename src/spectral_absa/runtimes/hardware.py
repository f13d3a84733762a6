"""What this computer is, and what it can do."""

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
    cores = f"{torch.get_num_threads()} core{'s' * (torch.get_num_threads() > 1)}"
    return f"{processor}, {cores}, {torch.backends.cpu.get_cpu_capability()}"


def has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16 itself. Emulated, float32 is faster."""
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
