"""The checks that `envqa doctor` makes of the simulators."""

from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version

from envqa.doctor.findings import Finding, finding
from envqa.records.errors import MissingExtraError
from envqa_sim.interface import FRAME_SIZE
from envqa_sim.thor.builds import usable_builds
from envqa_sim.thor.vulkan import vulkan


def examine(_models: object) -> Iterator[Finding]:
    yield finding("EGL", _egl)
    yield finding("AI2-THOR", _thor)
    yield finding("Vulkan", vulkan)


def _egl() -> str:
    try:
        from envqa_sim.embedded.render.canvas import Canvas
    except ImportError as error:
        raise MissingExtraError("The embedded simulator", "sim", error) from None
    with closing(Canvas(64)):
        return f"the embedded simulator can draw, with MuJoCo {version('mujoco')}"


def _thor() -> str:
    return f"{usable_builds(FRAME_SIZE)[0]}, not started here"
