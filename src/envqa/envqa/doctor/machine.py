"""What is installed. Each check uses the code that will later need the thing, and says what it found."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from envqa.answering.plugins import Plugin, declared_plugins
from envqa.doctor.findings import Finding, finding
from envqa.nodes.requirements import require_ros
from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa_sim.thor.vulkan import vulkan

ROS, MODELS = "ROS", "torch"
MODELS_EXTRA = (
    *("torch", "torchvision", "transformers", "timm", "open_clip", "peft", "safetensors", "sentencepiece"),
    *("num2words", "faiss", "cv2", "urllib3"),
)
_NVIDIA_DRIVER = Path("/proc/driver/nvidia/version")


def examine(device: str) -> Iterator[Finding]:
    yield finding(ROS, _ros)
    yield finding("EGL", _egl)
    yield finding("AI2-THOR", _thor)
    yield finding("Vulkan", vulkan)
    yield (torch := finding(MODELS, _models))
    yield finding("GPU", partial(_gpu, device)) if torch.ok else Finding("GPU", False, "only torch uses one; see above")
    for plugin in declared_plugins():
        yield finding(f"answerer {plugin.name}", partial(_plugin, plugin))


def _ros() -> str:
    require_ros("Running the nodes")
    try:
        from envqa.nodes.listening.survey import middleware
    except ImportError as error:
        raise InputError(
            f"ROS is installed, but does not load ({error}). Use the Python that it was built for, "
            "and do not source a distribution over the 'ros' extra"
        ) from None
    return f"{os.environ.get('ROS_DISTRO') or 'from wheels'}, with {middleware()}"


def _egl() -> str:
    try:
        from envqa_sim.embedded.render.canvas import Canvas
    except ImportError as error:
        raise MissingExtraError("The embedded simulator", "sim", error) from None
    with closing(Canvas(64)):
        return f"the embedded simulator can draw, with MuJoCo {version('mujoco')}"


def _thor() -> str:
    from envqa_sim.interface import FRAME_SIZE
    from envqa_sim.thor.builds import usable_builds

    return f"{usable_builds(FRAME_SIZE)[0]}, not started here"


def _models() -> str:
    for module in MODELS_EXTRA:
        if find_spec(module) is None:
            raise MissingExtraError("Looking at frames", "models", ImportError(f"No module named {module!r}"))
    try:
        import_module("torchvision")  # it fails beside another build of torch than its own
    except Exception as error:
        raise InputError(f"torch or torchvision does not load ({error}); install both again, together") from None
    return f"{version('torch')}, with transformers {version('transformers')}"


def _gpu(name: str) -> str:
    from envqa_vision.models.device import choose_device, describe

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


def _plugin(plugin: Plugin) -> str:
    return f"{plugin.claims[0]}, given {'frames alone' if plugin.frames_only else 'the log and frames'}"
