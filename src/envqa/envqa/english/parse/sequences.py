"""Several clauses in a row: "open the fridge, put the egg in, and then close the door"."""

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import DETERMINERS, GUARDED, Words, trimmed, word_set
from envqa.english.parse.clauses import read_event
from envqa.english.parse.complements import ASKED
from envqa.english.parse.phrases import read_thing
from envqa.english.parse.tree import THERE, Event, Link
from envqa.query.senses import Relation

_JOINTS = word_set(", and then")
# Bearing and pauses, which a person mentions on the way to a step, and a robot does not log.
_UNLOGGED = word_set("turn face look wait let allow step bend stand stop pause hold keep continue")
_OF_A_PAUSE = word_set("while seconds second minute minutes you then time until")
_PLAIN_VERBS = word_set("put place pick take get close turn remove wait heat cook chill rinse leave")
_FITTINGS = word_set("shelf tray rack plate it there what")
SEQUENCE_WORDS = _UNLOGGED


class Sequence(Struct, frozen=True):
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
        # In "put it in and take it out again", "again" counts nothing.
        events = _with_each_object(part[:-1] if found and part[-1] == "again" else part, lexicon)
        if _is_unlogged(part, events):
            aside.append(" ".join(part))
        elif events and all(event.verb or event.is_task for event in events):
            found += events
        else:
            return None
    if not found or any(event.outcomes != found[-1].outcomes or event.negated for event in found):
        return None  # how far "fail to" or "not" reaches would be a guess
    found[0] = replace(found[0], aside=(*found[0].aside, *aside))
    is_plain = len(parts) < 3 and not aside
    events = tuple(replace(_within(event, found), literal=event.literal and is_plain) for event in found)
    return Sequence(events, "then" in words)


def _within(event: Event, events: list[Event]) -> Event:
    """In "open the fridge and put the egg on the shelf", the shelf is the fridge's."""
    opened = [e.thing for e in events if e.thing and e.thing.names and e.verb and e.verb.family in ("open", "close")]
    goals = [link.thing.words for link in event.links if link.relation is Relation.TO]
    if opened and event.verb and event.verb.family == "put" and (not goals or not _FITTINGS.isdisjoint(goals)):
        links = tuple(link for link in event.links if link.thing not in (THERE, ASKED))
        return replace(event, links=(Link(Relation.TO, opened[0], "at"), *links))
    return event


def _clauses(words: Words, lexicon: Lexicon) -> list[Words]:
    parts, start = [], 0
    for at in range(2, len(words)):
        if _starts_a_clause(words, at, lexicon) and at > start + (words[start] == "you"):
            parts.append(trimmed(words[start:at], _JOINTS))
            start = at
    return [part for part in (*parts, words[start:]) if part] or [()]


def _starts_a_clause(words: Words, at: int, lexicon: Lexicon) -> bool:
    word, previous, following = words[at], words[at - 1], words[at + 1 : at + 2]
    has_object = following in (("the",), ("it",))
    if previous in _JOINTS:
        is_verb = word in lexicon.verbs.forms or word in _UNLOGGED or bool(lexicon.verbs.action_named(word))
        is_other = lexicon.nouns.knows((word,)) or word in ("left", "back", "located", "placed", "sitting", "laying")
        return is_verb and (has_object or not is_other)
    # Without punctuation: "did you open the fridge put the egg in".
    follows_a_thing = lexicon.nouns.knows((previous,)) and words[at - 2] in DETERMINERS
    may_end = follows_a_thing or previous in ("inside", "in", "on", "off", "up", "out", "door", "it", "seconds")
    may_start = word in _PLAIN_VERBS and (has_object or following in (("in",), ("up",)) or word == "wait")
    return words[0] == "you" and may_end and may_start


def _is_unlogged(words: Words, events: tuple[Event, ...]) -> bool:
    words = words[words[0] == "you" :]
    if not words or any(word in GUARDED - _OF_A_PAUSE for word in words):
        return False
    if words[0] == "turn" and not {"left", "right", "around"}.isdisjoint(words[1:2]):
        return True
    if events and events[0].verb and events[0].verb.family == "go":
        return not any(thing.known for thing in events[0].things)  # "walk forward"
    is_recorded = bool(events and events[0].verb and events[0].verb.actions and words[0] != "hold")
    is_motion = words[0] in ("walk", "go", "move", "head") and not events
    return is_motion or (words[0] in _UNLOGGED and not is_recorded and not {"on", "off"} & set(words[1:3]))


def _with_particle(event: Event, words: Words) -> Event:
    """A yes-or-no question leaves no gap, so in "did you put in the egg" the egg is what was put."""
    verb = event.verb.words if event.verb and event.verb.family == "put" else ""
    if verb in words and event.thing is None and event.links and words[words.index(verb) + 1] in ("in", "inside"):
        return replace(event, thing=event.links[0].thing, links=event.links[1:], literal=False)
    return event


def _with_each_object(words: Words, lexicon: Lexicon) -> tuple[Event, ...]:
    """ "Pick up the mug and the apple" is two events."""
    if event := read_event(words, lexicon):
        return (_with_particle(event, words),)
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
    rest = words[at + 1 :]
    if first.thing and rest and rest[0].isdecimal():  # "valves 1 and 2"
        rest = (f"{first.thing.words.rpartition(' ')[0]} {rest[0]}".strip(), *rest[1:])
    second = read_event((*first.verb.words.split(), *rest), lexicon)
    if second is None or second.thing is None:
        return ()
    return replace(first, links=second.links), replace(second, outcomes=first.outcomes, negated=first.negated)
