"""An episode's events, and the moments and periods that they mark out."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from envqa.ithor.actions import Action
from envqa.ithor.room_state import RoomState
from envqa.ithor.wording import WORDINGS, gerund, is_sayable, name_of
from envqa.records.pddl import Deed, parse_step
from envqa_research.suites.env_qa.roles import VOCABULARY

_EVENT_ACTIONS = {
    action.lower(): action
    for action, wording in WORDINGS.items()
    if wording.gerund in VOCABULARY["action"] and action not in (Action.PUT, Action.TOGGLE)
}
# Steps that are not events, with the event that they would look like to somebody watching.
_LOOKALIKES = {Action.PUT.lower(): Action.MOVE, Action.TOGGLE.lower(): Action.TURN_ON}


class Event(NamedTuple):
    step: int  # the index of the room's state after it
    action: str
    names: tuple[str, ...]  # its arguments in English
    text: str  # "moving pot to counter top"


class Moment(NamedTuple):
    text: str
    state: int
    anchor: Event | None = None

    @property
    def follows_anchor(self) -> bool:
        return self.anchor is not None and self.anchor.step == self.state


class Period(NamedTuple):
    text: str
    steps: range


class Events:
    def __init__(self, states: Sequence[RoomState]) -> None:
        self._last = len(states) - 1
        self.by_step = {
            step: _event(step, Deed(state.action, state.args))
            for step, state in enumerate(states)
            if state.succeeded
            and state.action in _EVENT_ACTIONS.values()
            and is_sayable(Deed(state.action, state.args))
        }
        self._appearances = [set(_appearances(state)) for state in states]
        self.anchors = [event for event in self.by_step.values() if self.steps_like(event.text) == [event.step]]

    def steps_like(self, text: str) -> list[int]:
        """The steps in which somebody might see this event: as the step itself, a part of it, or its outcome."""
        return [step for step, texts in enumerate(self._appearances) if text in texts]

    def moments(self) -> list[Moment]:
        moments = [Moment("at the beginning of the video", 0), Moment("at the end of the video", self._last)]
        for event in self.anchors:
            moments.append(Moment(f"before {event.text}", event.step - 1, event))
            moments.append(Moment(f"after {event.text}", event.step, event))
        return moments

    def periods(self) -> list[Period]:
        periods = [Period("in the video", range(1, self._last + 1))]
        for event in self.anchors:
            periods.append(Period(f"before {event.text}", range(1, event.step)))
            periods.append(Period(f"after {event.text}", range(event.step + 1, self._last + 1)))
        for first, second in combinations(self.anchors, 2):
            periods.append(Period(f"after {first.text} and before {second.text}", range(first.step + 1, second.step)))
        return [period for period in periods if period.steps]


def _event(step: int, deed: Deed) -> Event:
    return Event(step, deed.action, tuple(map(name_of, deed.args)), gerund(deed, name_of))


def _appearances(state: RoomState) -> Iterator[str]:
    deeds = [parse_step(child) for child in state.child_steps]
    if state.succeeded:
        deeds.append(Deed(state.action, state.args))
        if state.action in (Action.THROW_TO_HIT, Action.THROW_TO_BREAK):
            deeds += [Deed(Action.THROW, state.args[:1]), Deed(Action.THROW_TO_HIT, state.args)]
        if state.action == Action.THROW_TO_BREAK:
            deeds.append(Deed(Action.BREAK, state.args[1:]))
    for action, args in deeds:
        deed = Deed((_EVENT_ACTIONS | _LOOKALIKES).get(action.lower(), ""), args)
        if is_sayable(deed):
            yield gerund(deed, name_of)
