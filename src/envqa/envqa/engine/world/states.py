"""What state things are in, through time."""

from typing import NamedTuple

from envqa.engine.context import Context, is_later
from envqa.engine.windows import Instant
from envqa.query.results import end_of
from envqa.query.senses import Effect, Meaning, Sense, state_group
from envqa.records import Sighting, Step
from envqa.records.timeline import StepFilter

FILLINGS = state_group("water")
# A step that brings about one of these shows that the opposite held until then.
_OPPOSITES = {"open": "closed", "closed": "open", "on": "off", "off": "on", "broken": "intact", "sliced": "whole"}
_FOR_GOOD = ("broken", "sliced")


class Condition(NamedTuple):
    thing: str
    state: str
    basis: Step | Sighting


def state_of(context: Context, names: frozenset[str], group: tuple[str, ...], instant: Instant) -> Condition | None:
    """Which state of the group the thing is in."""
    actions = [
        a for a, s in context.senses.items() if s.state in group or (s.effect is Effect.FILL and group == FILLINGS)
    ]
    deeds = context.about(names, actions, "subject")
    step, sighting = context.last_done(deeds, instant), context.last_sighting(names, instant)
    done = _done(step, context.meaning(step)) if step else None
    seen = _seen(sighting, group) if sighting and is_later(sighting, step) else None
    if done and step and sighting and done.state in _FOR_GOOD and sighting.episode == step.episode:
        return done  # a whole one in view is another one
    if seen or done:
        return seen or done
    following, later = context.next_done(deeds, instant), context.next_sighting(names, instant)
    seen = _seen(later, group) if later and (following is None or later.stamp < end_of(following)) else None
    if following is None or (seen and seen.state != _result(context.meaning(following))):
        return seen
    meaning = context.meaning(following)
    before = _OPPOSITES.get(_result(meaning))
    return Condition(meaning.subject, before, following) if before else seen


def _done(step: Step, meaning: Meaning) -> Condition:
    return Condition(meaning.subject, _result(meaning), step)


def _result(meaning: Meaning) -> str:
    return (meaning.target or "full") if meaning.effect is Effect.FILL else meaning.sense.state


def _seen(sighting: Sighting, group: tuple[str, ...]) -> Condition | None:
    states = tuple(state for state in sighting.states if state in group)
    return Condition(sighting.type, states[0], sighting) if states else None


def own_state(sense: Sense) -> str:
    """In which it leaves the robot. To drive off is to undock, whether or not that is logged."""
    return sense.state or "undocked" * (sense.effect is Effect.GO)


def changes(context: Context, names: frozenset[str] | None, state: str) -> StepFilter:
    """The steps that bring the state about, or end it. With no names, they are the robot's own."""
    senses, group = context.senses, state_group(state)
    wanted = group if any(sense.state in group for sense in senses.values()) else ()
    actions = frozenset(action for action, sense in senses.items() if state_after(sense, names) in wanted)
    return StepFilter(actions=actions) if names is None else context.about(names, actions, "subject")


def state_after(sense: Sense, names: frozenset[str] | None) -> str:
    return sense.state if names else own_state(sense)
