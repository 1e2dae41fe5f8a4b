"""A question about a signal's readings, spells or changes becomes a query."""

from itertools import pairwise

from msgspec.structs import replace

from envqa.english.parse.binding.gauges import EITHER_WAY, SPEEDS, TURNING, as_told
from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.binding.picks import pick_at, usual_position
from envqa.english.parse.binding.stays import StayBinder
from envqa.english.parse.signals.frames import HAIR
from envqa.english.parse.signals.gauges import Gauge
from envqa.english.parse.tree import WHEN, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Age, Count, Duration, Exists, Records, Share, Stat, Values
from envqa.query.queries import MOST_ROWS, Pick, Select
from envqa.query.results import Item, end_of, start_of
from envqa.query.scope import Anchor, Scope
from envqa.query.sources import BEFORE_IMPACT, Incidents, Signals, SignalSpells, Visits
from envqa.records.stamps import MICROSECOND, SECOND, has_date, to_iso
from envqa.records.timeline import Timeline
from envqa.records.types import Quantity


class SignalBinder:
    def __init__(self, leaves: Leaves, timeline: Timeline) -> None:
        self._leaves, self._gauges, self._timeline, self._run = leaves, leaves.gauges, timeline, leaves.run

    def select(self, request: Request, now: int) -> Select:
        event, gauge = request.event, request.event.gauge
        assert gauge
        if event.verb or event.things or request.second:
            raise NotUnderstoodError("I cannot tell what is asked about that signal; ask in full")
        scope = self._leaves.scope(request.scope)
        scope = replace(scope, now=to_iso(now)) if isinstance(request.wanted, Age) else scope
        if gauge.is_condition and gauge.fits:
            return self._spells(request, gauge, scope)
        if gauge.frame.change == "switch" and gauge.fits:
            return self._switches(request, gauge, scope)
        select = self._readings(request, gauge, scope)
        # Without a fit, the query only draws "no such signal". It must not find one that happens to have that name.
        if not gauge.fits and not self._run(select).cause:
            raise NotUnderstoodError(f'my signal "{gauge.frame.words}" is not known to measure that')
        return select

    def _readings(self, request: Request, gauge: Gauge, scope: Scope) -> Select:
        frame, wanted, edge, period = gauge.frame, request.wanted, request.scope.edge, request.scope.period
        is_near = all(signal.quantity is Quantity.RANGE for signal in gauge.fits)
        is_momentary = bool(gauge.relation not in ("", "throughout") or (period and period.point) or edge)
        is_momentary &= not frame.change and (not frame.stat or is_near)
        stat = self._stat(request, gauge, is_momentary=is_momentary)
        source = self._gauges.signals(gauge, scope, frame.stat or frame.leaning if is_near else stat)
        scope = self._anchored(request, gauge, scope, is_momentary=is_momentary) if gauge.fits else scope
        if edge and (frame.stat or frame.change) and not is_near:
            raise NotUnderstoodError("nothing says how much of the time its start or its end is")
        if stat in ("min", "max") and gauge.fits:
            if wanted == Values(Field.NAME) or (
                _asks_for_a_name(gauge) and len(source.names) > 1 and not request.group
            ):
                return Select(source, scope, Stat(stat), None, Field.NAME, "most" if stat == "max" else "least")  # type: ignore[arg-type]
            if not isinstance(wanted, Stat):
                return Select(source, scope, wanted, Pick("highest" if stat == "max" else "lowest"))  # type: ignore[arg-type]
        if frame.change in ("up", "down") and stat == "change" and not (gauge.anchor or (period and period.until)):
            stat = "rise" if frame.change == "up" else "fall"
            if self._run(Select(source, scope, Stat(stat))).matched > 1:  # type: ignore[arg-type]
                raise NotUnderstoodError("it went up and down several times; name the two times")
        is_untimed = not (is_momentary or frame.position or frame.leaning or request.scope.anchors or gauge.anchor)
        if stat == "last" and is_untimed and frame.is_active and frame.ask in ("which", "many") and gauge.fits:
            # A tally ends at its highest. The last reading of "people in view" or "floor" says nothing of the others.
            last, highest = (self._run(Select(source, scope, Stat(of))).value for of in ("last", "max"))
            if last != highest:
                raise NotUnderstoodError(f"{min(source.names)} went up and down; ask for its highest, or name a time")
        if stat == "all":
            return Select(source, scope, Values(Field.VALUE))
        is_each = frame.is_plural and len(source.names) > 1 and not (request.group or frame.is_superlative)
        is_each &= stat not in ("min", "max") or "each" in frame.hints
        group = Field.NAME if is_each else request.group if isinstance(request.group, Field) else None
        return Select(source, scope, Stat(stat), None, group, request.across)  # type: ignore[arg-type]

    def _switches(self, request: Request, gauge: Gauge, scope: Scope) -> Select:
        """The first reading is how it began, and no change."""
        names, position = (
            self._gauges.names(gauge, self._gauges.chosen(gauge, scope, of_all=False)),
            request.event.position,
        )
        first = self._run(Select(Signals(names), scope, Records(), Pick("first", MOST_ROWS))).values
        if len(names) > 1 or gauge.anchor or len(first) == MOST_ROWS or any(a == b for a, b in pairwise(first)):
            raise NotUnderstoodError("I cannot tell its changes apart; ask which states it was in")
        is_last = position == -1 and len(first) > 1
        pick = Pick("last") if is_last else Pick("first", 1 if position else MOST_ROWS, 1)
        self._leaves.words.verbs[Signals(names), "switch"] = "changed"
        return Select(Signals(names), scope, request.wanted, pick)  # type: ignore[arg-type]

    def _stat(self, request: Request, gauge: Gauge, *, is_momentary: bool) -> str:
        frame, scope, quantities = gauge.frame, request.scope, {signal.quantity for signal in gauge.fits}
        if frame.change:
            if quantities == {Quantity.BATTERY}:
                return {"down": "fall", "up": "rise"}.get(frame.change, frame.change)
            return frame.change if frame.change in ("fall", "rise") else "change"
        is_near = quantities == {Quantity.RANGE} and len(gauge.fits) > 1 and "min" in (frame.stat, frame.leaning)
        if (frame.stat and not (is_momentary and scope.edge)) or (is_near and is_momentary and not scope.edge):
            return frame.stat or "min"
        if scope.edge or frame.position:
            return "first" if scope.edge == "beginning" or frame.position == 1 else "last"
        if is_momentary or frame.is_present:
            return "last"
        is_of_labels = frame.ask == "which" and frame.is_plural and len(gauge.fits) == 1  # "which floors"
        if (all(signal.kind == "state" for signal in gauge.fits) and gauge.fits) or is_of_labels:
            return "first" if scope.after and not scope.before else "last" if scope.before else "all"
        if (scope.after is None) != (scope.before is None) and frame.leaning in ("", "last"):
            return "first" if scope.after else "last"
        is_of_a_while = gauge.anchor or quantities & {*SPEEDS, *EITHER_WAY}
        return frame.leaning or ("mean" if is_of_a_while and all(s.kind == "number" for s in gauge.fits) else "last")

    def _spells(self, request: Request, gauge: Gauge, scope: Scope) -> Select:
        frame, wanted, phrase = gauge.frame, request.wanted, request.scope
        is_point = phrase.period and phrase.period.point and not (frame.is_active and not frame.activity)
        is_momentary = bool(gauge.relation not in ("", "throughout") or is_point) and not frame.always
        is_momentary &= wanted == Exists() or (wanted == Duration() and bool(is_point))
        is_of_a_while = (gauge.anchor or (phrase.period and phrase.period.assumes_day)) and not is_momentary
        if frame.activity == "still" and wanted == Exists() and is_of_a_while and not frame.is_ever:
            frame = replace(frame, always=True)  # "were you parked between two and three"
        is_of_health = (
            gauge.values == frozenset({"ok"}) and wanted == Exists() and not (frame.is_ever or frame.is_present)
        )
        if is_of_health and not (is_momentary or phrase.edge):
            frame = replace(frame, always=True)  # "was the motor ok"
        is_a_band = frame.above is not None and frame.below is not None
        is_kept = frame.always and (is_a_band or any(not isinstance(value, bool) for value in gauge.values or ()))
        said = replace(frame, always=False) if is_kept else frame
        source = self._gauges.condition(replace(gauge, frame=said), scope, self._gauges.whenever(gauge, scope))
        whole = SignalSpells(source.names, whenever=source.whenever, together=source.together and "any")
        is_whether = wanted == Exists() and not frame.always
        scope = self._anchored(request, gauge, scope, is_momentary=is_momentary)
        edge = phrase.edge or ("end" if (frame.is_present and not phrase.period) or frame.edge == "end" else None)
        if is_kept and wanted == Exists():
            if source.above is not None and source.below is not None:
                source = replace(source, above=source.above - HAIR, below=source.below + HAIR)
            source = replace(source, together=source.together and "all")
            return Select(whole, scope, Share(source, "duration"), above=100 - HAIR)
        if frame.always and wanted == Exists():
            return Select(source, scope, Exists(0, 0))
        if frame.always or (phrase.edge and not is_whether):
            raise NotUnderstoodError("I know its words, but not how they go together")
        if is_whether and edge and not is_momentary:
            pick = Pick("last" if edge == "end" else "first")
            found = self._run(Select(Signals(source.names), scope, Records(), pick)).evidence
            scope = self._at_reading(source, scope, found[0]) if found else scope
        if is_whether and frame.edge == "end":
            if not self._leaves.latest(source, replace(scope, at=None)) or is_momentary:
                raise NotUnderstoodError("I cannot tell when that began; ask when or how long it lasted")
            return Select(source, scope, Exists(0, 0))
        if isinstance(wanted, Share):
            return Select(whole, scope, Share(source, "duration"))
        if wanted == Count() and False in (gauge.values or ()) and self._began_so(source, scope, 1):
            raise NotUnderstoodError("it was so from the start; ask how often it was on")
        is_of_a_change = is_whether and frame.is_active and not frame.negated and gauge.values == frozenset({False})
        if is_of_a_change and scope == Scope() and self._began_so(source, scope, 1) != self._began_so(source, scope, 2):
            raise NotUnderstoodError("it was so only from the start, so I saw no such change")
        position = request.event.position
        if position and isinstance(wanted, Exists):
            raise NotUnderstoodError("ask when that first or last happened")
        if not (position or request.pick) and (isinstance(wanted, Values | Age) and wanted != Values(Field.NAME)):
            position = 1 if frame.has_bounds and not isinstance(wanted, Age) else -1
            self._leaves.assumes_latest = position == -1
        if position and position > 0 and wanted == WHEN and frame.is_change:
            position += self._began_so(source, scope, 2)
        pick_ = Pick(request.pick) if request.pick else pick_at(position) if position else None
        group = request.group if isinstance(request.group, Field) else None
        return Select(source, scope, wanted, pick_, group, request.across)  # type: ignore[arg-type]

    def _at_reading(self, source: SignalSpells, scope: Scope, reading: Item) -> Scope:
        """Just after it, unless the record ends with it."""
        after = self._at(scope, reading, start_of(reading) + MICROSECOND, "")
        is_beyond = self._run(Select(source, after, Exists())).cause
        return self._at(scope, reading, start_of(reading), "") if is_beyond else after

    def _began_so(self, source: SignalSpells, scope: Scope, at_least: int) -> bool:
        """Whether there are so many spells, of which the first was under way as the record began."""
        spells = self._run(Select(source, scope, Records(), Pick("first", 2))).evidence
        first = self._run(Select(Signals(source.names), scope, Records(), Pick("first"))).evidence
        return len(spells) >= at_least and start_of(spells[0]) <= start_of(first[0])

    def _anchored(self, request: Request, gauge: Gauge, scope: Scope, *, is_momentary: bool) -> Scope:
        leaves, period, anchor, relation = self._leaves, request.scope.period, gauge.anchor, gauge.relation
        if anchor is None:
            return leaves.at(scope, period, period.point) if is_momentary and period and period.point else scope
        source = leaves.source(anchor, leaves.base(request.scope))
        if relation == "throughout" and not anchor.position and source.has(Field.END):
            return scope
        place, position = leaves.placed(anchor, Scope()).place, anchor.position or usual_position(anchor)
        if isinstance(source, Visits) and relation in ("end", "after"):
            position = StayBinder(leaves, self._timeline).departure(source, scope, position)
        found = self._run(Select(source, replace(scope, place=place), Records(), pick_at(position)))
        if not is_momentary or found.cause or not found.rows:
            side = relation if relation in ("before", "after") else "during"
            return replace(scope, **{side: Anchor(source, position, place)})
        item = found.evidence[0]
        if relation in ("end", "after") and found.rows[0][1] is None and source.has(Field.END):
            raise NotUnderstoodError("that did not end within my record")
        stamp = end_of(item) if relation in ("end", "after") else start_of(item)
        is_mishap = (
            isinstance(source, Incidents)
            or anchor.says("collide", "hit", "bump")
            or bool(anchor.gauge and anchor.gauge.values)
        )
        is_motion = all(signal.quantity in (*SPEEDS, *TURNING) for signal in gauge.fits)
        lead = BEFORE_IMPACT if relation == "start" and is_mishap and is_motion else -MICROSECOND
        stamp += {"before": -SECOND, "after": SECOND}.get(relation, -lead)
        leaves.assumes_latest = False
        several = " (the latest of several times)" * (found.matched > 1 and not anchor.position and position == -1)
        return self._at(scope, item, stamp, gauge.anchor_words + several)

    def _at(self, scope: Scope, item: Item, stamp: int, words: str) -> Scope:
        """A time without a date holds only within its own run."""
        run = None if has_date(stamp) or scope.episode else self._timeline.run(item.run)
        scope = replace(scope, since=None, until=None, after=None, before=None, during=None, at=to_iso(stamp))
        self._leaves.words.periods[None, None, scope.at] = as_told(words)
        return replace(scope, episode=run.id) if run and run.id and len(self._timeline.lanes()) > 1 else scope


def _asks_for_a_name(gauge: Gauge) -> bool:
    """ "The hottest motor", unlike "the closest obstacle"."""
    return gauge.frame.is_superlative and len(gauge.frame.terms) > 1 and "range" not in gauge.frame.terms
