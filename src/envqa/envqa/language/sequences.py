"""Several clauses in a row: "open the fridge, put the egg in, and then close the door"."""

from dataclasses import dataclass, replace

from envqa.language.clauses import read_event
from envqa.language.lexicon import Lexicon
from envqa.language.phrases import read_thing
from envqa.language.query import Event
from envqa.language.words import GUARDED, Words, trimmed, word_set

_JOINTS = word_set(", and then")
# Bearing and pauses, which a person mentions on the way to a step, and a robot does not log.
_UNLOGGED = word_set("turn face look wait let allow step bend stand back hold keep continue")
_OF_A_PAUSE = word_set("while seconds second minute minutes you then")
SEQUENCE_WORDS = _UNLOGGED


@dataclass(frozen=True, slots=True)
class Sequence:
    events: tuple[Event, ...]
    ordered: bool = False


def read_sequence(words: Words, lexicon: Lexicon) -> Sequence | None:
    parts = _clauses(trimmed(words), lexicon)
    if len(parts) == 1:
        events = _with_each_object(parts[0], lexicon)
        return Sequence(events) if events else None
    found: list[Event] = []
    aside = []
    for part in parts:
        events = _with_each_object(part, lexicon)
        if _is_unlogged(part, events):
            aside.append(" ".join(part))
        elif events and all(event.verb or event.is_task for event in events):
            found += events
        else:
            return None
    if not found or any(event.outcomes != found[-1].outcomes or event.negated for event in found):
        return None  # how far "fail to" or "not" reaches would be a guess
    found[0] = replace(found[0], aside=(*found[0].aside, *aside))
    return Sequence(
        tuple(replace(event, literal=event.literal and len(parts) < 3 and not aside) for event in found),
        "then" in words,
    )


def _clauses(words: Words, lexicon: Lexicon) -> list[Words]:
    parts, start = [], 0
    for at in range(2, len(words)):
        word = words[at]
        is_verb = word in lexicon.verbs.forms or word in _UNLOGGED or lexicon.verbs.action_named(word)
        is_noun = lexicon.nouns.knows((word,)) and words[at + 1 : at + 2] not in (("the",), ("it",))
        if words[at - 1] in _JOINTS and is_verb and not is_noun:
            parts.append(trimmed(words[start:at], _JOINTS))
            start = at
    return [part for part in (*parts, words[start:]) if part] or [()]


def _is_unlogged(words: Words, events: tuple[Event, ...]) -> bool:
    words = words[words[0] == "you" :]
    if not words or any(word in GUARDED - _OF_A_PAUSE for word in words):
        return False
    if events and events[0].verb and events[0].verb.family == "go":
        return not any(thing.known for thing in events[0].things)  # "walk forward"
    is_recorded = bool(events and events[0].verb and events[0].verb.actions and words[0] != "hold")
    is_motion = words[0] in ("walk", "go", "move", "head") and not events
    return is_motion or (words[0] in _UNLOGGED and not is_recorded and not {"on", "off"} & set(words[1:3]))


def _with_each_object(words: Words, lexicon: Lexicon) -> tuple[Event, ...]:
    """ "Pick up the mug and the apple" is two events."""
    if event := read_event(words, lexicon):
        return (event,)
    if "and" not in words:
        return ()
    at = words.index("and")
    first = read_event(words[:at], lexicon)
    if first is None or not first.verb or not first.things:
        return ()
    if first.links:
        place = read_thing(words[at + 1 + (words[at + 1 : at + 2] == tuple(first.links[-1].words.split())) :], lexicon)
        links = (*first.links[:-1], replace(first.links[-1], thing=place)) if place else ()
        return (first, replace(first, links=links)) if links else ()
    second = read_event((*first.verb.words.split(), *words[at + 1 :]), lexicon)
    if second is None or second.thing is None:
        return ()
    return replace(first, links=second.links), replace(second, outcomes=first.outcomes, negated=first.negated)
