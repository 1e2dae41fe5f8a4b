"""The Unity builds that are already on this machine. Nothing here looks anywhere else."""

import os
from dataclasses import dataclass
from pathlib import Path

from envqa.records.errors import MissingExtraError
from envqa_sim.interface import SimulatorError

EXECUTABLE_VARIABLE = "ENVQA_THOR_EXECUTABLE"
CLOUD_RENDERING = "CloudRendering"
X_BUILD = "Linux64"


@dataclass(frozen=True, slots=True)
class Build:
    executable: Path
    platform: str  # CLOUD_RENDERING or X_BUILD

    def __str__(self) -> str:
        return f"the {self.platform} build {self.executable}"


def usable_builds(frame_size: int) -> list[Build]:
    """The builds worth trying, best first. Raises SimulatorError, with the reasons, if there is none."""
    try:
        from ai2thor.build import COMMIT_ID, build_name
    except ImportError as error:
        raise MissingExtraError("AI2-THOR", "thor", error) from None
    if named := os.environ.get(EXECUTABLE_VARIABLE):
        return [_named_build(Path(named).expanduser().absolute())]

    releases = Path.home() / ".ai2thor" / "releases"
    names = {platform: build_name(platform, COMMIT_ID) for platform in (CLOUD_RENDERING, X_BUILD)}
    installed = [Build(releases / name / name, platform) for platform, name in names.items()]
    obstacles = {build: _obstacle(build, frame_size) for build in installed if build.executable.is_file()}
    if not obstacles:
        raise SimulatorError(
            f"no build of AI2-THOR 5.0.0 is installed in {releases}, and {EXECUTABLE_VARIABLE} is not set "
            "(docs/ai2thor.md says how to fetch one)"
        )
    if all(obstacles.values()):
        raise SimulatorError("; ".join(f"{build} cannot run: {why}" for build, why in obstacles.items()))
    return [build for build, why in obstacles.items() if not why]


def _named_build(executable: Path) -> Build:
    """Taken on trust, since it may be a wrapper that brings its own display."""
    if not executable.is_file() or not os.access(executable, os.X_OK):
        raise SimulatorError(f"{EXECUTABLE_VARIABLE} names {executable}, which is not an executable file")
    return Build(executable, CLOUD_RENDERING if CLOUD_RENDERING in executable.name else X_BUILD)


def _obstacle(build: Build, frame_size: int) -> str:
    """What the machine lacks for this build; empty if nothing."""
    from ai2thor.platform import STR_PLATFORM_MAP, Request

    display = os.environ.get("DISPLAY")
    if build.platform == X_BUILD and not display:
        return "it needs an X server, and DISPLAY is not set"
    errors = STR_PLATFORM_MAP[build.platform].validate(Request("Linux", frame_size, frame_size, display, False))
    if errors and build.platform == CLOUD_RENDERING:
        return "it needs Vulkan (the package libvulkan1)"
    return " ".join(" ".join(errors).split())
