"""What a script tells the player as it runs. Scripts know nothing of clocks, ids or images."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from envqa.records.pddl import Deed


@dataclass(frozen=True, slots=True)
class Capture:
    """Take an image."""


@dataclass(frozen=True, slots=True)
class Began:
    deed: Deed


@dataclass(frozen=True, slots=True)
class Ended:
    """Ends the innermost open step."""

    failure: str = ""


@dataclass(frozen=True, slots=True)
class Targets:
    """The instances that the top-level step's arguments name."""

    object_ids: tuple[str, ...]


Cue = Capture | Began | Ended | Targets
Cues = Iterator[Cue]  # lazy: nothing happens in the simulator until it is iterated


class StepFailedError(Exception):
    """The message is the reason that is recorded."""


def with_image(act: Callable[[], object]) -> Cues:
    """One image follows, whether or not the act fails."""
    try:
        act()
    except StepFailedError:
        yield Capture()
        raise
    yield Capture()


def as_step(deed: Deed, cues: Cues) -> Cues:
    """Record the cues as a step. Its failure is raised again, for the enclosing step."""
    yield Began(deed)
    try:
        yield from cues
    except StepFailedError as failure:
        yield Ended(str(failure))
        raise
    yield Ended()
