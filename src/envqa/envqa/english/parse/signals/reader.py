"""A whole question about a signal: its main clause, and the times, runs, places and events that narrow it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon import signal_words
from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import GUARDED, ORDINALS, TIME_WORDS, Words, trimmed, word_set
from envqa.english.parse.adjuncts import take_times
from envqa.english.parse.logged_events import logged_event
from envqa.english.parse.references import Context
from envqa.english.parse.roster import Roster
from envqa.english.parse.signals import frames, stays, tokens
from envqa.english.parse.signals.asks import asked
from envqa.english.parse.signals.follow_ups import completed
from envqa.english.parse.signals.frames import Text, frame_of, with_ranges_spelled
from envqa.english.parse.signals.gauges import Gauge, gauge_of
from envqa.english.parse.signals.stays import MAY_BE_A_STAY, place_in, stay_in, stay_request
from envqa.english.parse.tree import (
    UNSCOPED,
    WHEN,
    WHEN_ENDED,
    Event,
    NotUnderstoodError,
    Period,
    Request,
    ScopePhrase,
)
from envqa.query.base import Field
from envqa.query.measures import Exists, Stat, Values
from envqa.query.sources import ATTEMPTED, Incidents, Runs, SignalSpells, Steps, Visits
from envqa.records.stamps import SECOND
from envqa.records.types import Quantity

Plain = Callable[[str], Request | None]  # the grammar of steps

_LONGEST = 300  # characters; the work of reading grows faster than the length
_RUN = "shift|run|recording|(?:ros)?bag|log|session"
_SHARE = "share|percentage|percent|fraction|proportion"
_TASK = "mission|job|task|flight|patrol|round|test|trial"
_CLAUSES = word_set("when while whilst during before after since until at in on just right inside through for as")
_GROUPS = {"run": Field.RUN, "shift": Field.RUN, "recording": Field.RUN, "bag": Field.RUN, "day": Field.DAY}
_GROUPS |= {"hour": Field.HOUR, "task": Field.TASK, "episode": Field.EPISODE}
_IS_LASTING = re.compile(
    r"^[a-z]{3,}ing\b|\b(?:was|were) (?:not )?(?:[a-z]{3,}ing|in|on|at|above|below|under|over|open|up)\b"
)
_HITS = re.compile(r"^you (?:hit|struck|(?:bumped|crashed|ran|drove) into|collided with) (?:the|a|an|that) [a-z ]+$")
_BEGINS = re.compile(
    r"\b(start|started|began|begin|set (off|out)|left|leave|departed|sent|hit|collid\w+|crash\w*|bump\w*)\b"
)
_WORDS = frames.WORDS.union(tokens.WORDS, stays.WORDS, signal_words.WORDS, GUARDED, TIME_WORDS, ORDINALS, _CLAUSES)


class _Narrowing(Struct, frozen=True):
    scope: ScopePhrase
    anchor: Event | None = None
    relation: str = ""  # as a gauge's; or "when", which is a moment or a while, as the question needs
    words: str = ""


class SignalReader:
    def __init__(self, lexicon: Lexicon, roster: Roster, now: int, context: Context, plain: Plain) -> None:
        self._lexicon, self._roster, self._now, self._context, self._plain = lexicon, roster, now, context, plain
        self._signals, self.has_any = roster.signals, bool(roster.signals.entries)

    @property
    def has_poses(self) -> bool:
        return self._roster.has_poses

    def knows(self, word: str) -> bool:
        is_term = word in self._signals.words or self._signals.terms.issuperset(signal_words.terms_of((word,)))
        return is_term or word in _WORDS or signal_words.stem(word) in signal_words.WORDS

    def names_one(self, word: str) -> bool:
        """Or a quantity, even with a slip."""
        terms = signal_words.terms_of(self._words(word) if self.has_any else (word,))
        return bool(terms) and all(term in self._signals.terms or term in signal_words.MEASURABLE for term in terms)

    def may_read(self, text: str) -> bool:
        """Most questions to a memory without signals need not be looked at."""
        last = self._context.request
        is_of_a_stay = last and last.event.records is Visits
        return bool(self.has_any or is_of_a_stay or (MAY_BE_A_STAY.search(text) and self._roster.has_poses))

    def is_a_deed(self, words: str) -> bool:
        """As "heat" is, to a robot that heats things."""
        return bool(words) and self._lexicon.verbs.is_recorded(tuple(words.split()))

    def ranked(self, text: str) -> tuple[Request, bool] | None:
        """Of "were you the fastest": the number by which robots are ranked, and whether the greatest wins."""
        text = re.sub(r"^(?:do|did|are|were) you(?: have| get| go)?\b", "", text)
        degree = re.search(r"\b(?:the )?(?:(most|more|longest|longer)|least|less)\b", text)
        amount = degree and text.replace(degree[0], "")
        for question in (f"how much {amount}", f"how long {amount}") if amount and self.has_any else ():
            request = self.request(question, "", widely=False)
            gauge = request and request.event.gauge
            if degree and request and gauge and request.is_aggregate and (gauge.frame.change or gauge.is_condition):
                return request, bool(degree[1])
        request = self.request(text, "", widely=False) if self.has_any else None
        stat = request.event.gauge.frame.stat if request and request.event.gauge else ""
        return (request, stat == "max") if request and stat in ("min", "max") and request.is_aggregate else None

    def request(self, text: str, episode: str, *, widely: bool) -> Request | None:
        with suppress(NotUnderstoodError):  # over a time, of which the other grammar tells
            return self._request(text, episode, widely=widely) if len(text) < _LONGEST else None
        return None

    def _request(self, text: str, episode: str, *, widely: bool) -> Request | None:
        (words, scope, group), read = self._parts(text, episode), cache(partial(self._main, widely=widely))
        for main, narrowing in self._splits(words, scope, lambda main: bool(read(main))):
            request = read(main)
            if request and (request := self._narrowed(request, narrowing, group)):
                return request
        return None

    def anchored(self, text: str, episode: str) -> Request | None:
        """Any other question, at a time that a signal tells: "where were you when the battery fell below 20%?"."""
        words = self._words(text) if self.has_any and len(text) < _LONGEST else ()
        for main, clause in _cuts(words):
            found = re.fullmatch(r"(?:(?:just|right) )?(when|while|before|after|since) (.+)", " ".join(clause))
            if found and (event := self._condition(tuple(found[2].split()))) and (plain := self._plain(_said(main))):
                side = {"before": "before", "after": "after", "since": "after"}.get(found[1], "during")
                if getattr(plain.scope, side) is None and not plain.second:
                    scope = replace(plain.scope, adjacent=clause[0] in ("just", "right"), **{side: event})
                    return replace(plain, scope=replace(scope, episode=episode, open_ended=not scope.adjacent))
        return None

    def _words(self, text: str) -> Words:
        lexicon = self._lexicon

        def is_known(word: str) -> bool:
            return self.knows(word) or word in lexicon.nouns.words or word in lexicon.verbs.forms

        return with_ranges_spelled(tokens.tokens(text, is_known, lambda: _WORDS | self._signals.words))

    def _parts(self, typed: str, episode: str) -> tuple[Words, ScopePhrase, tuple[Field, bool] | None]:
        """Without what may stand anywhere. The group comes with whether one of its members is asked for."""
        text, scope = Text(self._words(typed)), ScopePhrase(episode=episode)
        whole = f"{_RUN}|{_TASK}" if self._roster.has_only_runs else _RUN
        the_run = f"(?:the|this|your|its|that) (?:whole |entire |full )?(?:{whole})"
        text.take(f"(?:how much|(?:what )?(?:{_SHARE})) of {the_run}", "share of time in the run")
        into = self._time_into(text, the_run, episode)
        found = text.take(
            rf"(?:(?:(?:by|in|towards?) the|at(?: the)?) (?:very )?(start|beginning|outset|end|finish)"
            rf"(?: of (?:{the_run}|(?=the day )))?"
            rf"(?! of)|(?:at )?(?:{_RUN}) (start|end)|when {the_run} (started|began|ended|finished|stopped|starts|ends)"
            r"|(initially|at first|to begin with)"
            r"|(?:(?<=you )|(?<=it )|(?<=robot ))(start|end|finish)(?: out| off| up)? with)"
        )
        if found:
            is_end = found[found.lastindex or 0].startswith(("end", "finish", "stop"))
            scope = replace(scope, edge="end" if is_end else "beginning")
        is_of_the_run = text.take(f"(?:in|during|over|for|of|on|across|throughout|from) {the_run}|this (?:{_RUN})")
        if (is_of_the_run or (found and re.search(whole, found[0]))) and len(self._roster.runs) > 1 and not episode:
            scope = replace(scope, during=Event(records=Runs, position=-1))
        text.take(
            "(?<!since )(?<!before )(?<!after )(?<!until )then(?= $)|at (?:that|the) (?:time|point|moment)(?= $)",
            "when that",
        )
        group = None
        if found := text.take(
            f"(?:(?:per|by|(?:for |in |on )?each)|(?:in |on |during )?(which)) ({'|'.join(_GROUPS)})"
        ):
            group = _GROUPS[found[2]], bool(found[1])
            text = Text(("what",) * bool(found[1]) + text.words)
        if text.has("average|mean"):
            text.take("(?:moving|driving|cruising|travel) speed", "speed while moving")
        words, period = take_times(text.words, self._now)
        if period and into:
            raise NotUnderstoodError("it names two times that do not go together")
        return trimmed(words), replace(scope, period=period or into), group

    def _time_into(self, text: Text, the_run: str, episode: str) -> Period | None:
        """ "Five minutes in", "in the last minute of the run"."""
        length = r"(\d+(?:\.\d+)? )?(s|secs?|seconds?|mins?|minutes?|hours?)"
        ways = (
            ("point", rf"(?:at |after )?(?=\d){length} (?:into {the_run}|in(?= $))"),
            ("first", f"(?:in|during|over|for) the first {length}(?: of {the_run})?"),
            ("last", f"(?:in|during|over|for) the (?:last|final) {length} of {the_run}"),
        )
        for way, pattern in ways:
            if text.has(pattern) and (extent := self._roster.extent(episode)) and (found := text.take(pattern)):
                size = round(float(found[1] or 1) * {"s": 1, "m": 60, "h": 3600}[found[2][0]] * SECOND) or 1000
                (start, end), words = extent, found[0].strip()
                if way == "point":
                    return Period(words, start + size, start + size + SECOND, start + size)
                return Period(words, start, start + size) if way == "first" else Period(words, end - size, end + SECOND)
        return None

    def _splits(
        self, words: Words, scope: ScopePhrase, is_main: Callable[[Words], bool], depth: int = 2
    ) -> Iterator[tuple[Words, _Narrowing]]:
        if is_main(words):
            yield words, _Narrowing(scope)
        for main, clause in _cuts(words) if depth else ():
            for core, inner in self._splits(main, scope, is_main, depth - 1):
                if narrowing := self._narrowing(clause, inner):
                    yield core, narrowing

    def _main(self, words: Words, *, widely: bool) -> Request | None:
        last = self._context.request
        is_short = words[:1] == ("and",) or words[:2] in (("what", "about"), ("how", "about"))
        words = words[words[:1] == ("and",) :]
        words = words[2:] if words[:2] in (("what", "about"), ("how", "about")) else words
        if stay := stay_request(words, self._lexicon, self._roster, last if is_short or len(words) < 5 else None):
            return stay
        old = last.event.gauge if last else None
        if old and is_short and words and words[0][0].isdigit():  # "and 5 km/h?"
            words = ("below" if old.frame.above is None else "above", *words) if old.frame.has_bounds else words
        if (frame := frame_of(words)) is None:
            return None
        for each, is_elliptic in completed(frame, old, words, is_short=is_short):
            gauge = gauge_of(each, self._signals, self._roster.states, widely=widely and not is_elliptic)
            if gauge and (request := asked(gauge)):
                if not (is_elliptic and last and old):
                    return request
                gauge = replace(gauge, anchor=old.anchor, relation=old.relation, anchor_words=old.anchor_words)
                event = replace(request.event, gauge=gauge)
                return replace(request, events=(event,), scope=last.scope, robots=last.robots, is_elliptic=True)
        return None

    def _narrowed(self, request: Request, narrowing: _Narrowing, group: tuple[Field, bool] | None) -> Request | None:
        new, gauge = narrowing.scope, request.event.gauge
        is_new = narrowing.anchor or replace(new, episode="") != UNSCOPED
        if request.is_elliptic and not (is_new or new.episode or group):
            return None if request == replace(self._context.request or request, is_elliptic=True) else request
        if (old := request.scope.period) and not new.period and not old.point:
            new = replace(new, period=old)
        request = replace(request, scope=replace(new, episode=new.episode or request.scope.episode))
        if gauge is None:  # a stay
            if narrowing.anchor and narrowing.relation in ("before", "after"):
                return replace(request, scope=replace(request.scope, **{narrowing.relation: narrowing.anchor}))
            if narrowing.anchor and narrowing.anchor.records is Incidents and request.wanted == Exists():
                return replace(request, scope=replace(request.scope, during=narrowing.anchor))
            if group and not group[1] and request.is_aggregate and not (request.group or narrowing.anchor or new.edge):
                return replace(request, group=group[0])
            return None if narrowing.anchor or group or new.edge else request
        if is_new:
            relation = _relation(narrowing, gauge, request.wanted)
            gauge = replace(gauge, anchor=narrowing.anchor, relation=relation, anchor_words=narrowing.words)
            request = replace(request, events=(replace(request.event, gauge=gauge),))
        if not group:
            return request
        if request.group or not request.is_aggregate or (group[1] and gauge.frame.stat not in ("min", "max")):
            return None
        if group[0] is Field.HOUR and gauge.frame.change:
            return None  # "drain per hour" is a rate
        across: Any = ("least" if gauge.frame.stat == "min" else "most") if group[1] else None
        return replace(request, group=group[0], across=across)

    def _narrowing(self, clause: Words, outer: _Narrowing) -> _Narrowing | None:
        said = re.sub(r"\b(?:it|the robot|we)\b( was\b)?", lambda m: "you were" if m[1] else "you", _said(clause))
        said = re.sub(r"^(?:at|in) the (?:time|moment|point|instant)( of| when| that)?\b", _as_when, said)
        said = re.sub(r"^on (?:the|your|its) way (?:back )?to\b", "while going to", said)
        said = re.sub(r"^(?:whilst|as)\b", "while", re.sub(r"^right\b", "just", said))
        edge = re.fullmatch(r"(?:at|by) the (start|beginning|end) of (.+)", said)
        found = re.fullmatch(r"((?:just )?(?:before|after)|when|while|during|since|until|at|in|on|for) (.+)", said)
        if place := place_in(clause, self._lexicon, self._roster):
            return None if outer.anchor else _Narrowing(outer.scope, place, "throughout", _said(clause))
        if not found:
            return None
        link, rest = ("start" if edge[1] != "end" else "end", edge[2]) if edge else (found[1], found[2])
        own = clause[len(clause) - len(rest.split()) :] if "you" not in rest else tuple(rest.split())
        stay = stay_in(own, self._lexicon, self._roster)
        event = self._condition(own) if link != "for" and not stay else None
        event, is_end = stay or ((event, False) if event else self._event(link, rest))
        if event is None and _HITS.match(rest):  # no record says what was hit
            (event, is_end), clause = self._event(link, "you hit something"), (link, "you", "collided")
        if link != "for" and (event is None or self._is_unlogged(event)):
            event = self._condition(own, widely=True) or self._logged(link, rest) or event
        if event is None:
            return None
        is_ended = is_end or bool(event.gauge and event.gauge.frame.edge == "end")
        side = {"before": "before", "until": "before", "after": "after", "since": "after"}.get(link)
        is_picked = event.is_task and link not in ("start", "end", "when", "at") and not link.startswith("just")
        if side or is_picked:
            side = side or "during"
            is_free = getattr(outer.scope, side) is None
            return replace(outer, scope=replace(outer.scope, **{side: event})) if is_free else None
        if (link == "when" and not _IS_LASTING.search(rest)) or link == "at":
            is_done = event.records is Steps and not _BEGINS.search(rest) and event.outcomes != ATTEMPTED
            link = "end" if is_ended or is_done else "start"
        relation = link.removeprefix("just ") if link not in ("while", "during", "in", "on", "for") else "throughout"
        return (
            None
            if outer.anchor
            else _Narrowing(outer.scope, event, relation, _said(clause).replace("when that", "then"))
        )

    def _condition(self, words: Words, *, widely: bool = False) -> Event | None:
        frame = frame_of(("when", *words))
        if frame is None or frame.ask != "when":
            return None
        gauge = gauge_of(frame, self._signals, self._roster.states, widely=widely)
        is_sound = gauge and gauge.fits and (gauge.is_condition or frame.stat in ("min", "max"))
        return Event(records=SignalSpells, gauge=gauge, position=frame.position) if is_sound else None

    def _is_unlogged(self, event: Event) -> bool:
        is_strange = event.verb is not None and not (event.verb.actions or event.verb.implying)
        has_no_steps = not self._lexicon.verbs.senses
        return (event.is_task and has_no_steps) or (event.records is Steps and (is_strange or has_no_steps))

    def _logged(self, link: str, words: str) -> Event | None:
        """A line of the log is a moment, and no stretch of time."""
        is_a_moment = link.endswith(("when", "before", "after", "since"))
        search = logged_event(f"when did {words}", self._roster) if is_a_moment else None
        request = search and self._plain(search.question)
        return search.applied(request).event if search and request else None

    def _event(self, link: str, words: str) -> tuple[Event | None, bool]:
        """By the grammar of steps, and whether its end is meant."""
        lead = "in" if link in ("in", "on", "for") else "during"
        request = self._plain(f"how far did you drive {lead} {words}")
        if request and not request.events and (event := request.scope.during) and _is_founded(event):
            return event, False
        for question in () if lead == "in" else (f"when did {words}", f"when was {words}"):
            request = self._plain(question)
            is_one = request and request.wanted in (WHEN, WHEN_ENDED) and len(request.events) == 1
            if request and is_one and not request.scope.anchors and _is_founded(request.event):
                return request.event, request.wanted == WHEN_ENDED
        return None, False


def _as_when(match: re.Match[str]) -> str:
    return "at" if match[1] == " of" else "when"


def _said(words: Words) -> str:
    return " ".join(words).lower()


def _is_founded(event: Event) -> bool:
    return not event.aside and all(thing.known and not thing.aside for thing in event.things)


def _cuts(words: Words) -> Iterator[tuple[Words, Words]]:
    for at in range(len(words) - 1):
        if words[at] in _CLAUSES and (at or words[0] != "when") and words[at - 1 : at] not in (("just",), ("right",)):
            yield trimmed(words[:at]), words[at:]
        if at > 1 and words[0] in _CLAUSES and (words[at - 1] == "," or words[at] in ("what", "how")):
            yield words[at:], trimmed(words[:at])


def _relation(narrowing: _Narrowing, gauge: Gauge, wanted: object) -> str:
    """A value is asked of a moment, and the highest or a length of time of a while."""
    frame, is_near = gauge.frame, all(signal.quantity is Quantity.RANGE for signal in gauge.fits)
    is_of_a_moment = wanted == Exists() or (isinstance(wanted, Stat | Values) and not frame.change and not frame.ask)
    if not is_of_a_moment or (frame.stat and not is_near) or frame.always:
        return narrowing.relation if narrowing.relation in ("before", "after", "") else "throughout"
    return "throughout" if narrowing.relation == "when" else narrowing.relation
