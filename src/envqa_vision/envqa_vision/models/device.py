"""Where a model runs, and in what precision."""

import logging
import threading
import warnings
from functools import cache
from typing import Any

import torch
from torch.nn.utils.rnn import PackedSequence

from envqa.records import InputError
from envqa.records.errors import is_out_of_memory

_CHOOSING = threading.Lock()  # answerers load side by side, and warnings are caught for the whole process


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is the GPU where there is one that torch can use."""
    with _CHOOSING:
        return _choose(name)


def _choose(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if has_usable_gpu() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f"{name!r} is not a device; use auto, cpu, cuda or cuda:N") from None
    if device.type == "cuda" and (fault := gpu_fault(device.index or 0)):
        raise InputError(f"{name}: {fault}")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"there is no device {name!r}: torch finds {torch.cuda.device_count()} GPUs")
    return device


@cache
def has_usable_gpu(index: int = 0) -> bool:
    """Says once why one that is there is passed over."""
    if fault := gpu_fault(index):
        logging.getLogger(__name__).warning("Running on the CPU, since %s", fault)
    return not fault and torch.cuda.is_available()


def gpu_fault(index: int = 0) -> str:
    """Empty if it works, or if there is none. torch counts a GPU as available that it has no kernels for."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            try:
                _compute_on(torch.device("cuda", index % torch.cuda.device_count()))
                return ""
            except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
                if is_out_of_memory(error):
                    return _unusable(error, "free some of its memory")
                return _unusable(warned[0].message if warned else error)
        return _unusable(warned[0].message) if warned else ""  # of an old driver, torch only warns


def _unusable(complaint: object, cure: str = "install a build for this GPU and its driver") -> str:
    cause = str(complaint).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
    return f"torch {torch.__version__} cannot use the GPU ({cause}); {cure}"


def _compute_on(device: torch.device) -> None:
    """torch, cuDNN and cuBLAS each have their own kernels."""
    ones = torch.ones(1, 1, 4, 4, device=device)
    (torch.conv2d(ones, ones[..., :2, :2]) @ ones[..., :3, :3]).sum().item()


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
