"""The Unity builds that are already on this machine. Nothing here looks anywhere else."""

import os
import platform as system
from dataclasses import dataclass
from pathlib import Path

from envqa.records.errors import InputError, MissingExtraError
from envqa_sim.interface import SimulatorError
from envqa_sim.thor.vulkan import vulkan

EXECUTABLE_VARIABLE = "ENVQA_THOR_EXECUTABLE"
CLOUD_RENDERING = "CloudRendering"
X_BUILD = "Linux64"
PLATFORMS = (CLOUD_RENDERING, X_BUILD)


@dataclass(frozen=True, slots=True)
class Build:
    executable: Path
    platform: str  # CLOUD_RENDERING or X_BUILD

    def __str__(self) -> str:
        return f"the {self.platform} build {self.executable}"


def usable_builds(frame_size: int) -> list[Build]:
    """The builds worth trying, best first. Raises InputError, with the reasons and the cure, if there is none."""
    if not (named := os.environ.get(EXECUTABLE_VARIABLE)):
        require_a_pc()
    try:
        builds = [released_build(platform) for platform in PLATFORMS]
    except MissingExtraError:
        raise SimulatorError(
            "AI2-THOR is not installed; in the checkout, run: pip install '.[thor]' && envqa data thor"
        ) from None
    if named:
        return [_named_build(Path(named).expanduser().absolute())]

    obstacles = {build: _obstacle(build.platform, frame_size) for build in builds if build.executable.is_file()}
    if not obstacles:
        raise SimulatorError("AI2-THOR's Unity build is not installed; `envqa data thor` fetches it")
    if all(obstacles.values()):
        reasons = "; ".join(f"AI2-THOR's {build.platform} build cannot run: {why}" for build, why in obstacles.items())
        cure = "says what it needs" if released_build(suitable_platform(frame_size)) in obstacles else "fetches another"
        raise SimulatorError(f"{reasons}; `envqa data thor` {cure}")
    return [build for build, why in obstacles.items() if not why]


def released_build(platform: str) -> Build:
    """Where ai2thor keeps it, whether or not it is there."""
    try:
        from ai2thor.build import COMMIT_ID, build_name
    except ImportError as error:
        raise MissingExtraError("AI2-THOR", "thor", error) from None
    name = build_name(platform, COMMIT_ID)
    return Build(Path.home() / ".ai2thor" / "releases" / name / name, platform)


def require_a_pc() -> None:
    if (machine := f"{system.system()} on {system.machine()}") != "Linux on x86_64":
        raise SimulatorError(f"AI2-THOR needs Linux on x86_64, and this is {machine}")


def suitable_platform(frame_size: int) -> str:
    """The build to fetch: ai2thor's usual one, unless the machine has a GPU and no screen of its own."""
    require_a_pc()
    has_a_screen = not _obstacle(X_BUILD, frame_size) and os.environ["DISPLAY"].startswith(":")
    return X_BUILD if has_a_screen or _lack_of_a_gpu() else CLOUD_RENDERING


def needs_of(platform: str, frame_size: int) -> str:
    """Why that build cannot run here yet, and what would help. Empty if it can."""
    if platform == CLOUD_RENDERING:
        return (why := _lack_of_a_gpu()) and f"This build cannot run here yet: {why}."
    return (why := _obstacle(platform, frame_size)) and (
        f"This build cannot run here yet: {why}. Run it on a desktop or over `ssh -X`. For a GPU without a screen, "
        f"install libvulkan1 and vulkan-tools, and run: envqa data thor --platform {CLOUD_RENDERING}"
    )


def _lack_of_a_gpu() -> str:
    try:
        vulkan()
    except InputError:
        return "it needs a GPU that Vulkan finds, with libvulkan1, vulkan-tools and the GPU's own driver"
    return ""


def _named_build(executable: Path) -> Build:
    """Taken on trust, since it may be a wrapper that brings its own display."""
    if not executable.is_file() or not os.access(executable, os.X_OK):
        raise SimulatorError(f"{EXECUTABLE_VARIABLE} names {executable}, which is not an executable file")
    return Build(executable, CLOUD_RENDERING if CLOUD_RENDERING in executable.name else X_BUILD)


def _obstacle(platform: str, frame_size: int) -> str:
    """What the machine lacks for this build; empty if nothing."""
    from ai2thor.platform import STR_PLATFORM_MAP, Request

    display = os.environ.get("DISPLAY")
    if platform == X_BUILD and not display:
        return "it needs an X server, and DISPLAY is not set"
    errors = STR_PLATFORM_MAP[platform].validate(Request("Linux", frame_size, frame_size, display, False))
    if errors and platform == CLOUD_RENDERING:
        return "it needs Vulkan (the package libvulkan1)"
    return " ".join(" ".join(errors).split())
