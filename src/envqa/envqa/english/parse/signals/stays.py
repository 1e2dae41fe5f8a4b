"""Questions about being in a place, which the robot's poses answer."""

import re

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import ORDINALS, Words
from envqa.english.parse.roster import Roster
from envqa.english.parse.signals.frames import Text
from envqa.english.parse.tree import WHEN, WHEN_ENDED, Event, Request
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Exists, Measure, Values
from envqa.query.sources import Visits

_YOU = "you|it|we|(?:the )?robot"
_PLACES = r"(?:place|area|zone|room|location|region|station|spot|stop)s?"
_GOES = "go|went|gone|drive|drove|driven|get|got|come|came|move|moved"
_ENTERS = f"enter(?:s|ed)?|(?:{_GOES}) (?:into|in|inside)|visit(?:s|ed)?(?: to)?"
_PASSES = (
    r"(?:pass|passed|go|went|gone|drive|drove|driven|travel|travell?ed|move|moved|come|came|cut|fly|flew) "
    r"(?:through|thru|by|past|across|via|over)|pass(?:ed)?|cross(?:ed)?"
)
_REACHES = "get|got|go|went|gone|come|came|make it|made it|return|returned"
_ARRIVES = f"reach(?:ed)?|arrived?(?: at| in)?|(?:{_REACHES}) (?:back )?to|been to"
_LEAVES = "leave|left|exit(?:ed)?|depart(?:ed)?(?: from)?"
_STAYS = "spen[dt]|stay(?:ed)?|remain(?:ed)?|be|been|linger(?:ed)?|sit|sat"
_IS_IN = f"(?:(?:{_STAYS}) )?(?:in|at|inside|within)"
_FILLER = f"{_YOU}|did|was|were|have|has|been|ever|actually|really|even|total|overall|altogether|,"
_PADDING = "at all|at any (?:time|point)|in total|in order"
_ASKS: tuple[tuple[str, Measure], ...] = (
    ("how many times|how often|how many(?= visits)|number of(?: times)?", Count()),
    ("(?:for )?how long|how much time|how many (?:seconds|minutes)|(?:total )?time(?= spent| in| at)", Duration()),
    ("when|(?:at )?what time", WHEN),
)
WORDS = frozenset(re.findall("[a-z]{2,}", f"{_PLACES} {_ENTERS} {_PASSES} {_ARRIVES} {_LEAVES} {_IS_IN} spend spent"))
MAY_BE_A_STAY = re.compile(
    r"\b(pass|through|cross|enter|visit|spen[dt]|stay|leave|exit|(long|time|often|when|w(as|ere)|been)\b.* (in|at) \D)",
    re.IGNORECASE,
)
_CUES = WORDS - {"the", "it", "to", "of", "from"} | {"where"}


def _place(words: Words, lexicon: Lexicon) -> Thing | None:
    words = tuple(map(str.lower, words[words[:1] == ("the",) :]))
    for name in (words, words[:-1] if words[-1:] in (("area",), ("zone",), ("station",), ("room",)) else ()):
        if name and lexicon.nouns.knows(name) and (thing := lexicon.nouns.thing(name)).names:
            return thing
    return None


def place_in(clause: Words, lexicon: Lexicon, roster: Roster) -> Event | None:
    """ "In aisle 3", "while you were at the dock"."""
    text = Text(clause)
    text.take(f"(?:while|when|whilst)(?: (?:{_YOU}) (?:was|were))?")
    place = text.words[:1] in (("in",), ("at",), ("inside",), ("through",)) and _place(text.words[1:], lexicon)
    return Event(records=Visits, thing=place) if place and roster.has_poses else None


def stay_in(words: Words, lexicon: Lexicon, roster: Roster) -> tuple[Event, bool] | None:
    """ "You first entered the lab", and whether it is the leaving that is meant."""
    text = Text(words)
    position = _position(text)
    text.take(_YOU)
    verb = text.take(f"({_LEAVES})|{_ENTERS}|{_PASSES}")
    place = verb and _place(text.words, lexicon)
    if not (verb and place and roster.has_poses):
        return None
    return Event(records=Visits, thing=place, position=position), bool(verb[1])


def _position(text: Text) -> int | None:
    found = text.take(f"(?:(?:for )?(?:the|your|its) )?({'|'.join(ORDINALS)})(?: time)?")
    return ORDINALS[found[1]] if found else None


def stay_request(words: Words, lexicon: Lexicon, roster: Roster, last: Request | None) -> Request | None:
    """`last` is the question before, if this one may be short for it."""
    if last and last.event.records is Visits and last.event.thing and not last.group:
        if place := _place(words[words[:1] in (("in",), ("at",)) :], lexicon):
            return replace(last, events=(replace(last.event, thing=place),), otherwise=None, is_elliptic=True)
        text = Text(words)
        wanted = next((wanted for pattern, wanted in _ASKS if text.take(pattern)), None)
        if wanted and {"for", "was", "that", "in", "total"}.issuperset(text.words):
            return replace(last, wanted=wanted, otherwise=None, is_elliptic=True)
    if _CUES.isdisjoint(words):
        return None
    request = _of_one(Text(words), lexicon) or _of_all(Text(words), lexicon)
    return request if request and roster.has_poses else None


def _of_one(text: Text, lexicon: Lexicon) -> Request | None:
    is_whether = text.words[0] in ("did", "was", "were", "have", "has") and text.has(_YOU)
    wanted = next((wanted for pattern, wanted in _ASKS if text.take(pattern)), Exists() if is_whether else None)
    text.take(_PADDING)
    stat = text.take("on average|average|(?:the |your )?longest")
    position = _position(text)
    if stat or position:
        text.take("(?:the |your |its )?(?:stay|visit) (?:in|at|to)", "in")
    verb = text.take(f"({_LEAVES})|({_ARRIVES})|({_ENTERS}|{_PASSES})|{_IS_IN}")
    while text.take(f"{_FILLER}|for(?= $)|spen[dt]"):
        pass
    if not (wanted and verb and (place := _place(text.words, lexicon))):
        return None
    if isinstance(wanted, Duration):
        if verb.lastindex:
            return None
        wanted = Duration("sum" if not stat else "max" if "longest" in stat[0] else "mean")
    elif stat or (position and wanted != WHEN) or (verb[1] and wanted != WHEN):
        return None
    # A trip that was aimed at the place tells of arriving there better than a pose does.
    event = Event(records=Visits, thing=place, position=position, is_goal=bool(verb[2]))
    return Request(wanted=WHEN_ENDED if verb[1] else wanted, events=(event,), every=True)


def _of_all(text: Text, lexicon: Lexicon) -> Request | None:
    """ "Which rooms did you pass through?", "where did you spend most time?"."""
    kind, is_count = None, bool(text.has("how many"))
    head = text.take(
        "(?:in |through )?(?:which|what|list(?: all)?(?: the)?|how many) "
        f"(?:different |named )?(?:{_PLACES}|([a-z]+))|(where)"
    )
    each = not head and text.take(f"(?:in |at )?(?:each|every|per|by) (?:{_PLACES}|([a-z]+))")
    if not (found := head or each):
        return None
    if found[1] and ((kind := _place((found[1],), lexicon)) is None or len(kind.names) < 2):
        return None
    text.take(_PADDING)
    rank = text.take("(?:the )?(?:(most|least)(?: of (?:the|your|its))? time|(longest))")
    often = not rank and text.take("(?:the )?(most|least)(?: often)?")
    is_timed = text.take("how long|how much time|time")
    verb = text.take(f"{_ENTERS}|{_PASSES}|been (?:to|in)|{_IS_IN}|spen[dt]|stay(?:ed)?")
    while text.take(f"{_FILLER}|in|at|spen[dt]|that"):
        pass
    if text.words or (is_count and (rank or often)):
        return None
    request = Request(wanted=Values(Field.PLACE), events=(Event(records=Visits, thing=kind),), every=True)
    if best := rank or often:
        wanted = Duration() if rank else Count()
        return replace(request, wanted=wanted, group=Field.PLACE, across="least" if best[1] == "least" else "most")
    if each:
        return replace(request, wanted=Duration(), group=Field.PLACE) if is_timed else None
    if not verb or is_timed or found[0].startswith("where"):
        return None
    return replace(request, wanted=Count(Values(Field.PLACE))) if is_count else request
