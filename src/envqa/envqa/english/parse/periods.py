"""Taking the times out of a question, wherever they stand."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from envqa.english.lexicon.words import Words
from envqa.english.parse.moments import Moment, read_moment
from envqa.english.parse.tree import RECURRING, NotUnderstoodError, Period
from envqa.records.stamps import to_datetime

_LAST_STAMP = 2**63 - 1
_BOUND = re.compile(r"(since|after|before|until|by|between|from) ")
_RANGE = re.compile(r"(and|to|until|through) ")


@dataclass(frozen=True, slots=True)
class _Phrase:
    bound: str  # "since", "between" and so on; empty for a plain moment
    first: Moment
    second: Moment | None
    end: int


def take_period(words: Words, now: int) -> tuple[Words, Period | None]:
    """The other words, and the period that all the times in the question leave."""
    text = "".join(word.replace(" ", "_") + " " for word in words)
    rest: list[str] = []
    said, found, at = [], [], 0
    while at < len(text):
        phrase = _phrase(text, at, now)
        end = phrase.end if phrase else text.index(" ", at) + 1
        if phrase and (rest[-1:] in (["any"], ["each"], ["every"]) or rest[-2:] in (["on", "a"], ["in", "a"])):
            raise NotUnderstoodError(RECURRING)
        if phrase:
            found.append(phrase)
            said.append(text[at : end - 1])
        else:
            rest.append(text[at : end - 1].replace("_", " "))
        at = end
    if "ever" in rest and found and not any(phrase.first.days or phrase.first.stamps for phrase in found):
        raise NotUnderstoodError(RECURRING)
    try:
        return tuple(rest), _period(found, " ".join(said), now) if found else None
    except (ValueError, OverflowError):
        raise NotUnderstoodError(f'"{" ".join(said)}" is outside the calendar') from None


def _phrase(text: str, at: int, now: int) -> _Phrase | None:
    if (bound := _BOUND.match(text, at)) and (first := read_moment(text, bound.end(), now, expected=True)):
        joint = _RANGE.match(text, first[1]) if bound[1] in ("between", "from") else None
        if joint and (second := read_moment(text, joint.end(), now, expected=True)):
            return _Phrase("between", first[0], second[0], second[1])
        if bound[1] not in ("between", "from"):
            return _Phrase(bound[1], first[0], None, first[1])
    plain = read_moment(text, at, now)
    return _Phrase("", plain[0], None, plain[1]) if plain else None


def _period(found: list[_Phrase], words: str, now: int) -> Period:
    plain = Moment()
    for phrase in found:
        plain = plain if phrase.bound else plain.joined(phrase.first)
    since, until, point = plain.bounds(now) if plain != Moment() else (0, _LAST_STAMP, None)
    for phrase in found:
        if phrase.bound:
            first, last = _bounds(phrase, plain, now)
            since, until = max(since, first), min(until, last)
    since, until = (min(max(stamp, 0), _LAST_STAMP) for stamp in (since, until))
    if since >= until:
        raise NotUnderstoodError(f'"{words}" leaves no time at all')
    moments = [moment for phrase in found for moment in (phrase.first, phrase.second) if moment]
    if assumes_day := not any(moment.days or moment.stamps for moment in moments):
        words += _day_taken(found[0], now)
    point = point and min(max(point, 0), until)
    return Period(words, since, until if until < _LAST_STAMP else None, point, assumes_day)


def _day_taken(phrase: _Phrase, now: int) -> str:
    """A time of day with no day is the latest, and an answer must say which that is."""
    return " yesterday" if to_datetime(_start(phrase.first, now)).date() < to_datetime(now).date() else " today"


def _bounds(phrase: _Phrase, plain: Moment, now: int) -> tuple[int, int]:
    first = _completed(phrase.first, plain)
    if phrase.second:
        second = _completed(_completed(phrase.second, phrase.first), plain)
        first = _completed(_with_half_of(first, second), second)
        day = _day_of(first, now)  # "between 9 and 11", asked at ten o'clock, is today to its end
        return _start(_completed(first, day), now), _end(_completed(second, day), now)
    # "Before noon" is about one day, and "before Tuesday" about all the days before.
    since, until, _ = _day_of(first, now).bounds(now) if first.clock else (0, _LAST_STAMP, None)
    match phrase.bound:
        case "since":
            return _start(first, now), _LAST_STAMP
        case "after":
            return _end(first, now), until if first.days else _LAST_STAMP
        case "before":
            return since, _start(first, now)
    return since, _end(first, now)


def _day_of(moment: Moment, now: int) -> Moment:
    day = to_datetime(_start(moment, now)).date()
    return Moment(days=(day, day + timedelta(1)))


def _completed(moment: Moment, other: Moment) -> Moment:
    """A time of day takes its day, and its half of the day, from the rest of the question."""
    if moment.days or moment.stamps:
        return moment
    return replace(moment, days=other.days, hours=moment.hours or (other.hours if moment.clock else None))


def _with_half_of(first: Moment, second: Moment) -> Moment:
    """In "between 2 and 4 pm" both are pm, and in "between 11 and 1 pm" they are not."""
    if first.clock and second.clock and not first.clock.half and first.clock.hour % 12 <= second.clock.hour % 12:
        return replace(first, clock=replace(first.clock, half=second.clock.half))
    return first


def _start(moment: Moment, now: int) -> int:
    since, _, point = moment.bounds(now)
    return since if point is None else point


def _end(moment: Moment, now: int) -> int:
    _, until, point = moment.bounds(now)
    return until if point is None else point
