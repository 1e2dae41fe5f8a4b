"""What state things are in, through time."""

from envqa.engine.record import Record, is_later
from envqa.engine.windows import Instant, end_of
from envqa.english.lexicon.senses import Effect, Meaning, state_group
from envqa.english.parse.results import Condition
from envqa.records import Sighting, Step

LIQUIDS = state_group("water")
# A step that brings about one of these shows that the opposite held until then.
_OPPOSITES = {"open": "closed", "closed": "open", "on": "off", "off": "on", "broken": "intact", "sliced": "whole"}
_FOR_GOOD = ("broken", "sliced")


def state_of(record: Record, names: frozenset[str], group: tuple[str, ...], instant: Instant) -> Condition | None:
    """Which state of the group the thing is in."""
    actions = [
        a for a, s in record.senses.items() if s.state in group or (s.effect is Effect.FILL and group == LIQUIDS)
    ]
    changes = record.changes(names, actions, lambda meaning: meaning.subject in names) if actions else []
    step, sighting = record.last_done(changes, instant), record.last_sighting(names, instant)
    done = _done(step, record.meaning(step)) if step else None
    seen = _seen(sighting, group) if sighting and is_later(sighting, step) else None
    if done and step and sighting and done.states[0] in _FOR_GOOD and sighting.episode == step.episode:
        return done  # a whole one in view is another one
    if seen or done:
        return seen or done
    following, later = record.next_done(changes, instant), record.next_sighting(names, instant)
    seen = _seen(later, group) if later and (following is None or later.stamp < end_of(following)) else None
    if following is None or (seen and seen.states[0] != _result(record.meaning(following))):
        return seen
    meaning = record.meaning(following)
    before = _OPPOSITES.get(_result(meaning))
    return Condition(thing=meaning.subject, states=(before,), basis=(following,)) if before else seen


def _done(step: Step, meaning: Meaning) -> Condition:
    return Condition(thing=meaning.subject, states=(_result(meaning),), basis=(step,))


def _result(meaning: Meaning) -> str:
    return (meaning.target or "full") if meaning.effect is Effect.FILL else meaning.sense.state


def _seen(sighting: Sighting, group: tuple[str, ...]) -> Condition | None:
    states = tuple(state for state in sighting.states if state in group)
    return Condition(thing=sighting.type, states=states[:1], basis=(sighting,)) if states else None
