"""Whether the `models` extra is installed, and whether torch has a GPU."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from envqa.answering.loading import ModelSettings
from envqa.doctor.findings import Finding, finding
from envqa.doctor.machine import TORCH
from envqa.records.errors import InputError, MissingExtraError, numpy_clash

MODELS_EXTRA = (
    *("torch", "torchvision", "transformers", "timm", "open_clip", "peft", "safetensors", "sentencepiece"),
    *("num2words", "faiss", "cv2"),
)
_IMPORTED_LAZILY = "transformers.modeling_utils"  # and with it scipy, if there is one
_NVIDIA_DRIVER = Path("/proc/driver/nvidia/version")


def examine(models: ModelSettings) -> Iterator[Finding]:
    yield (torch := finding(TORCH, _models))
    if torch.ok:
        yield finding("GPU", partial(_gpu, models.device))
    else:
        yield Finding("GPU", False, "only torch uses one; see above")


def _models() -> str:
    for module in MODELS_EXTRA:
        if find_spec(module) is None:
            absence = ModuleNotFoundError(f"No module named {module!r}", name=module)
            raise MissingExtraError("Looking at frames", "models", absence)
    try:
        import_module("torchvision")  # it fails beside another build of torch than its own
    except Exception as error:
        raise InputError(f"torch or torchvision does not load ({error}); install both again, together") from None
    for module in (*MODELS_EXTRA, _IMPORTED_LAZILY):
        try:
            import_module(module)
        except Exception as error:
            raise InputError(f"{module} does not load ({error}); {numpy_clash() or 'install it again'}") from None
    return f"{version('torch')}, with transformers {version('transformers')}"


def _gpu(name: str) -> str:
    from envqa_vision.models.device import choose_device, describe, gpu_fault

    if name == "auto" and (fault := gpu_fault()):
        raise InputError(f"models run on the CPU, since {fault}")
    device = choose_device(name)
    if device.type != "cpu":
        return describe(device)
    if name == "cpu":
        raise InputError("not used, since the device is set to cpu")
    if _NVIDIA_DRIVER.exists():
        raise InputError(
            "NVIDIA's driver is loaded, but torch finds no GPU. Install a CUDA build of torch that the driver "
            "supports, and check CUDA_VISIBLE_DEVICES; in Docker, give the container the GPU"
        )
    raise InputError("none, so models run on the CPU, more slowly. If there is one, install NVIDIA's driver")
