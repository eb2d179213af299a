"""The one place that chooses a device and a precision."""

import re

import torch

from groundtree.engine.errors import InputError, quote


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA, then MPS, then the CPU."""
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available += ["mps"] if torch.backends.mps.is_available() else []
    available += ["cpu"]
    wanted = available[0] if name == "auto" else re.sub("^cuda$", "cuda:0", name.lower())
    if wanted not in available:
        raise InputError(f"no device {quote(name)} here; there is {', '.join(available)}")
    return torch.device(wanted)


def autocast(device: torch.device, precision: str) -> torch.autocast:
    """bf16 is four times as fast as fp32 on processors that have it, and far slower on others."""
    if precision != "auto":
        use_bf16 = precision == "bf16"
    elif device.type == "cuda":
        use_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        use_bf16 = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=use_bf16)


def usual_device_name() -> str:
    device = choose_device("auto")
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
