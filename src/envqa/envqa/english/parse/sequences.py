"""Several clauses in a row: "open the fridge, put the egg in, and then close the door"."""

import re
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import DETERMINERS, GUARDED, Words, starts_with, trimmed, word_set
from envqa.english.parse.clauses import read_event
from envqa.english.parse.complements import ASKED
from envqa.english.parse.phrases import is_spatial, preposition_at, read_thing
from envqa.english.parse.tree import THERE, Event, Link
from envqa.ithor.actions import action_named
from envqa.query.senses import Relation

_JOINTS = word_set(", and then")
# Bearing and pauses, which a person mentions on the way to a step, and a robot does not log.
_UNLOGGED = word_set("turn face look wait let allow step bend stand stop pause hold keep continue")
_OF_A_PAUSE = word_set("while seconds second minute minutes you then time until")
_PLAIN_VERBS = word_set("put place pick take get close turn remove wait heat cook chill rinse leave")
_FITTINGS = word_set("shelf tray rack plate drawer bin it there what")
_SIDES = word_set("left right edge corner side middle center centre wall")
_OPENS_A_DESCRIPTION = word_set("that which where so the , closer farthest furthest")
_OF_A_PLACE = word_set("between next you")
_INTO = word_set("in on into onto inside")
_OF_A_POSE = word_set("left back located placed sitting laying standing")
_PUTS = word_set("put place")
_PURPOSE = re.compile(
    r" (?:to|(?:and |, )let it) (cook|heat|warm|chill|cool)(?: it)?(?: up| down| off)?(?= ,| and| then| for|$)"
)
_WAIT = re.compile(
    r" for \d+ (?:second|minute)s?\b| after that$| (?:when|once|after|until) (?:(?:it|the \S+) (?:is|has) (?:been )?)?"
    r"(?:done|finished|cold|cool|cooled|chilled|hot|heated|cooked|warm|clean)(?: (?:cook|heat|cool|chill)ing)?$"
)
SEQUENCE_WORDS = _UNLOGGED


class Sequence(Struct, frozen=True):
    events: tuple[Event, ...]
    ordered: bool = False


def read_sequence(words: Words, lexicon: Lexicon) -> Sequence | None:
    parts = _clauses(_with_purpose_as_a_clause(_in_and_out(trimmed(words))), lexicon)
    if len(parts) == 1:
        events = _with_each_object(parts[0], lexicon) or _described(parts[0], lexicon)
        return Sequence(events) if events else None
    found: list[Event] = []
    aside, waits, unread = list[str](), list[str](), list[str]()
    for part in parts:
        # In "put it in and take it out again", "again" counts nothing.
        plain, wait = _without_wait(part[:-1] if found and part[-1] == "again" else part)
        plain = trimmed(plain, _JOINTS)
        events = (_with_each_object(plain, lexicon) or _described(plain, lexicon)) if plain else ()
        waits += wait
        if _is_unlogged(plain, events) or _is_of_the_water(events):
            aside.append(" ".join(plain))
        elif events and all(event.verb or event.is_task for event in events):
            found += events
        elif (GUARDED - _OF_A_PAUSE).isdisjoint(plain):
            unread.append(" ".join(plain))
        else:
            return None
    # One garbled clause does not undo a chore that the others spell out. The answer names it as unchecked.
    if (unread and not len(unread) == 1 < len(found)) or ((unread or waits) and not all(map(_is_household, found))):
        return None
    aside += (*waits, *unread)
    if not found or any(event.outcomes != found[-1].outcomes or event.negated for event in found):
        return None  # how far "fail to" or "not" reaches would be a guess
    found[0] = replace(found[0], aside=(*found[0].aside, *aside))
    is_plain = len(parts) < 3 and not aside
    events = tuple(replace(_within(event, found), literal=event.literal and is_plain) for event in found)
    return Sequence(events, "then" in words)


def _is_household(event: Event) -> bool:
    return bool(event.verb and any(map(action_named, event.verb.actions)))


def _in_and_out(words: Words) -> Words:
    """ "Put in and out the egg" is to put it in and take it out."""
    for at in range(len(words)):
        if starts_with(words, ("put", "in", "and", "out"), at):
            rest = words[at + 4 :]
            thing = tuple(takewhile(lambda word: word not in _JOINTS, rest))
            return (*words[:at], "put", *thing, "in", "and", "take", "out", *rest)
    return words


def _with_purpose_as_a_clause(words: Words) -> Words:
    """To put an egg in "to cook" is to put it in and cook it."""
    text = _PURPOSE.sub(r" , \1 it", _spaced(words)) if _PUTS & set(words) else ""
    return _unspaced(text) or words


def _without_wait(words: Words) -> tuple[Words, list[str]]:
    """Among other clauses, "for 5 seconds" and "once it is cold" tell how a chore goes, and are not what is asked."""
    text = _spaced(words)
    return _unspaced(_WAIT.sub("", text)), [" ".join(_unspaced(wait)) for wait in _WAIT.findall(text)]


def _spaced(words: Words) -> str:
    """A name of several words stays one word."""
    return "".join(f" {word.replace(' ', '~')}" for word in words)


def _unspaced(text: str) -> Words:
    return tuple(word.replace("~", " ") for word in text.split())


def _is_of_the_water(events: tuple[Event, ...]) -> bool:
    """A sink fills and drains by the way, where no step records that."""
    verb, thing = (events[0].verb, events[0].thing) if len(events) == 1 else (None, None)
    is_unrecorded = verb and not verb.actions and verb.family in ("fill", "empty")
    return bool(is_unrecorded and thing and thing.words in ("sink", "water"))


def _described(words: Words, lexicon: Lexicon) -> tuple[Event, ...]:
    """A household step that is whole before a description of where, which is set aside however it is worded."""
    for at in range(len(words) - 2, 1, -1):
        tail = words[at:]
        if not ((preposition_at(words, at) or tail[0] in _OPENS_A_DESCRIPTION) and _says_where(tail, lexicon)):
            continue
        event = read_event(words[:at], lexicon)
        if not (event and event.verb and event.thing and _is_household(event)):
            continue
        has_goal = any(link.relation is Relation.TO for link in event.links)
        lacks_goal = event.verb.family in ("put", "move", "throw", "fill") and not has_goal
        if all(thing.known for thing in event.things) and not (lacks_goal and _names_a_goal(tail, lexicon)):
            return (replace(event, aside=(*event.aside, " ".join(tail)), literal=False),)
    return ()


def _says_where(words: Words, lexicon: Lexicon) -> bool:
    for at, word in enumerate(words):
        if word in GUARDED - _OF_A_PLACE and not is_spatial(words, at):
            return False
        if at and words[at - 1] in _JOINTS and _starts_a_clause(words, at, lexicon):
            return False
    return any(lexicon.nouns.knows((word,)) or word in _SIDES for word in words)


def _names_a_goal(words: Words, lexicon: Lexicon) -> bool:
    return not _INTO.isdisjoint(words) and any(lexicon.nouns.knows((word,)) for word in words)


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
        is_other = lexicon.nouns.knows((word,)) or word in _OF_A_POSE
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
