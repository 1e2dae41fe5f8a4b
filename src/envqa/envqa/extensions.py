"""What other packages add through entry points. This is how `envqa` uses the rest of the suite without importing it."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from envqa.records.errors import MissingPackageError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

COMMANDS = "envqa.commands"  # modules with `add_arguments(parser)` and `run(arguments)`
CAMERA_ANSWERERS = "envqa.camera_answerers"  # each a `CameraFactory`
PROGRAMS = "envqa.programs"  # modules that run as processes of their own
CHECKS = "envqa.checks"  # functions from `ModelSettings` to the findings of `envqa doctor`

# The package that declares each name, so that it can be named where it is absent.
PROVIDERS = {
    COMMANDS: {
        "index": "envqa_vision",
        "drive": "envqa_sim",
        **dict.fromkeys(("collect", "data", "stats", "questions", "eval", "score", "train"), "envqa_research"),
    },
    CAMERA_ANSWERERS: dict.fromkeys(("t5", "tsea", "perceived", "vlm"), "envqa_vision"),
    PROGRAMS: {"sim": "envqa_sim", "indexer": "envqa_vision"},
    CHECKS: {"simulators": "envqa_sim", "torch": "envqa_vision", "weights": "envqa_vision"},
}


def declared(group: str) -> list["EntryPoint"]:
    """The group's entry points, in the order of `sys.path`."""
    from importlib.metadata import distributions  # slow to import, and most commands have no need of it

    points: list[EntryPoint] = []
    for distribution in distributions():
        with suppress(Exception):  # `entry_points()` would give up at the first package with damaged metadata
            if group in (distribution.read_text("entry_points.txt") or ""):
                points += distribution.entry_points.select(group=group)
    return points


@cache
def installed(group: str) -> dict[str, "EntryPoint"]:
    """By name. Where a workspace overlays another installation, the workspace's counts."""
    return {point.name: point for point in reversed(declared(group))}


def require(group: str, name: str, purpose: str) -> "EntryPoint":
    """Raises MissingPackageError, whose message begins with `purpose`."""
    if name not in installed(group):
        raise MissingPackageError(purpose, PROVIDERS[group][name])
    return installed(group)[name]
