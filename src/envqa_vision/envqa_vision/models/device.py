"""Where a model runs, and in what precision."""

from typing import Any

import torch
from torch.nn.utils.rnn import PackedSequence

from envqa.records import InputError


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is the GPU where there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f"{name!r} is not a device; use auto, cpu, cuda or cuda:N") from None
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"there is no device {name!r}: torch finds {torch.cuda.device_count()} GPUs")
    return device


def describe(device: torch.device) -> str:
    if device.type != "cuda":
        return str(device)
    properties = torch.cuda.get_device_properties(device)
    return f"{properties.name}, {properties.total_memory / 2**30:.0f} GiB"


def to_device(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """From pinned memory, a GPU copies while the CPU prepares the next batch."""
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def fast_precision(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it. A CPU that has to emulate bfloat16 is quicker in float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    native = device.type == "cpu" and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where it is fast. Never float16, in which T5's activations overflow."""
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_precision(device) is torch.bfloat16)


def in_float32(recurrent: torch.nn.RNNBase, inputs: torch.Tensor | PackedSequence) -> Any:
    """Under bfloat16 autocast cuDNN would use float16, in which unscaled gradients underflow."""
    with torch.autocast(inputs.data.device.type, enabled=False):
        return recurrent(inputs.float())
