"""A question about signals or stays becomes a query. The conventions by which a signal is chosen are applied here."""

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from envqa.english.lexicon.signal_lexicon import chosen, unit_for
from envqa.english.parse.signals.gauges import Gauge
from envqa.english.parse.tree import WHEN, WHEN_ENDED, Event, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Age, Count, Duration, Exists, Records, Share, Stat, Values
from envqa.query.queries import MOST_ROWS, Pick, Query, Select
from envqa.query.results import Item, Result, Spell, end_of, start_of
from envqa.query.scope import Anchor, Scope
from envqa.query.sources import DONE, Incidents, Signals, SignalSpells, Source, Steps, Visits
from envqa.records import Pose
from envqa.records.stamps import SECOND, has_date, to_iso
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Signal

if TYPE_CHECKING:
    from envqa.english.parse.binding.leaves import Leaves

Run = Callable[[Select], Result]

MOVING = 0.03  # m/s or rad/s, which is above the noise of odometry at rest
_MOST_RUNS = 50
_HAIR = 1e-4  # makes a bound inclusive, also of a number that was sent in single precision
_MICROSECOND = 1000  # the finest time that a query has
_BEFORE_IMPACT = SECOND // 4  # by the time that a bump is reported, the robot has slowed
_SPEEDS = (Quantity.SPEED, Quantity.COMMANDED_SPEED)
_TURNING = (Quantity.TURN_RATE, Quantity.COMMANDED_TURN_RATE, Quantity.ANGULAR_VELOCITY, Quantity.VELOCITY)
_EITHER_WAY = (*_TURNING, Quantity.EFFORT, Quantity.CURRENT, Quantity.ACCELERATION, Quantity.ROLL, Quantity.PITCH)


class SignalBinder:
    def __init__(self, leaves: "Leaves", timeline: Timeline, run: Run) -> None:
        self._leaves, self._timeline, self._run = leaves, timeline, run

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
        return self._readings(request, gauge, scope)

    def bounded(self, query: Query, request: Request) -> Select:
        """Whether its number is above the amount that was said."""
        if not isinstance(query, Select) or query.shape != "number":
            raise NotUnderstoodError("I cannot tell what that amount is of")
        total = replace(query, above=request.above)
        if not request.is_sum_unsaid or query.pick:
            return total
        longest = replace(total, pick=Pick("longest"))
        if self._run(longest).value:
            return longest
        if self._run(total).value:
            raise NotUnderstoodError('it was so only in total; add "in total" or "at a stretch"')
        return total

    def stay(self, request: Request) -> Select | None:
        """None where the steps tell it better."""
        leaves, event, wanted = self._leaves, request.event, request.wanted
        scope, period = leaves.scope(request.scope), request.scope.period
        source = Visits(leaves.names(event.thing) if event.thing else None)
        if request.otherwise:
            if event.is_goal and leaves.latest(Steps(trips=True, to=source.places, level="any"), scope):
                return None
            found = self._run(Select(source, scope, Exists()))
            arrivals = Steps(trips=True, to=source.places, outcomes=DONE, level="any")
            if found.cause or (found.is_denial and leaves.latest(arrivals, scope)):
                return None
        if period and period.point and wanted == Exists():
            scope = leaves.at(scope, period, period.point)
        position = event.position or (-1 if wanted in (WHEN, WHEN_ENDED) else None)
        leaves.assumes_latest = bool(position and not event.position)
        if position and wanted == WHEN_ENDED:
            position = self._departure(source, scope, position)
        group = request.group if isinstance(request.group, Field) else None
        return Select(source, scope, wanted, (position and _pick(position)) or None, group, request.across)  # type: ignore[arg-type]

    def _departure(self, source: Visits, scope: Scope, position: int) -> int:
        """Of a visit that the robot was seen to end, unlike one on which the record or the scope ends."""
        for at in (position, -2) if position == -1 else (position,):
            found = self._run(Select(source, scope, Records(), _pick(at)))
            if not found.rows and at == position:
                return at
            if found.rows and self._has_left(found.evidence[0], scope):
                return at
        raise NotUnderstoodError("my record ends before I left")

    def _has_left(self, visit: Item, scope: Scope) -> bool:
        """Odometry names no place, so only a pose like the visit's own can tell."""
        assert isinstance(visit, Spell)
        last = visit.shown_by[-1]
        assert isinstance(last, Pose)
        poses = self._timeline.poses(Span(episode=scope.episode, since=last.stamp, until=visit.end + _MICROSECOND))
        return any(pose.place != visit.name and (pose.place or pose.frame_id == last.frame_id) for pose in poses)

    def source(self, gauge: Gauge, base: Scope) -> SignalSpells:
        """Of a condition, or of the moment at which a number was at its highest or lowest."""
        if gauge.is_condition:
            return self._condition(gauge, base, None)
        stat = gauge.frame.stat or gauge.frame.leaning
        if stat not in ("min", "max"):
            raise NotUnderstoodError("I cannot tell which moment that is")
        readings = self._signals(gauge, base, stat)
        best = self._run(Select(readings, base, Stat("max" if stat == "max" else "min"))).value or 0.0
        bound = {"above": best - _HAIR} if stat == "max" else {"below": best + _HAIR}
        spells = SignalSpells(readings.names, size=readings.size, **bound)  # type: ignore[arg-type]
        self._leaves.words.verbs[spells, "peak"] = "highest" if stat == "max" else "lowest"
        return spells

    def _chosen(self, gauge: Gauge, scope: Scope, *, of_all: bool) -> list[Signal]:
        """Run by run, since two bags may have the same signal under different names."""
        timeline, frame, found = self._timeline, gauge.frame, dict[Signal, None]()
        span = Span(since=scope.stamp("since"), until=scope.stamp("until"))
        runs = list(timeline.runs(span, newest_first=True, limit=_MOST_RUNS)) if gauge.fits[1:] else []
        runs = [run for run in runs if run.id == scope.episode] or runs
        parts = [timeline.within(timeline.part_of(run.run)) for run in runs] if runs[1:] or scope.episode else []
        for there in dict.fromkeys(frozenset(part.signals()) for part in parts or [timeline]):
            fits = [signal for signal in gauge.fits if signal in there]
            found |= dict.fromkeys(_of_motion(fits) if frame.activity else chosen(fits, frame.terms, of_all=of_all))
        return list(found)

    def _names(self, gauge: Gauge, signals: list[Signal]) -> frozenset[str]:
        """Where there is no such signal, the words themselves, for which the engine then has none."""
        return frozenset(signal.name for signal in signals) or frozenset({gauge.frame.words or "speed"})

    def _whenever(self, gauge: Gauge, scope: Scope) -> Source | None:
        if gauge.anchor and gauge.relation == "throughout" and not gauge.anchor.position:
            source = self._leaves.source(gauge.anchor, replace(scope, after=None, before=None, during=None))
            self._leaves.words.verbs[source, "whenever"] = as_told(gauge.anchor_words)
            return source if source.has(Field.END) else None
        if gauge.charging and not gauge.anchor:
            source = SignalSpells(
                self._names(gauge, list(gauge.charging)), values=frozenset({gauge.frame.flow == "in"})
            )
            self._leaves.words.verbs[source, "whenever"] = f"while {'not ' * (gauge.frame.flow != 'in')}charging"
            return source
        return None

    def _signals(self, gauge: Gauge, scope: Scope, stat: str) -> Signals:
        frame = gauge.frame
        signals = self._chosen(gauge, scope, of_all=stat in ("min", "max") or frame.is_plural or frame.ask == "which")
        if frame.is_plural and gauge.fits and gauge.fits[0].quantity is Quantity.LATITUDE:
            signals += [s for s in gauge.fits if s.topic == signals[0].topic and s not in signals] if signals else []
        ways = _EITHER_WAY if stat == "max" or frame.flow else (*_TURNING, Quantity.EFFORT) if stat == "mean" else ()
        size = bool(signals) and all(signal.quantity in ways for signal in signals)
        if signals and (unit := frame.shown_in or frame.unit) and (own := unit_for(signals[0], unit)):
            self._leaves.words = replace(self._leaves.words, unit=own)
        return Signals(self._names(gauge, signals), size, self._whenever(gauge, scope))

    def _condition(self, gauge: Gauge, scope: Scope, whenever: Source | None) -> SignalSpells:
        frame, signals = gauge.frame, self._chosen(gauge, scope, of_all=True)
        names, fields = self._names(gauge, signals), dict[str, Any]()
        if frame.activity:
            is_moving = (frame.activity == "moving") != frame.always
            fields = {"above" if is_moving else "below": MOVING, "size": True}
            fields["together"] = ("any" if is_moving else "all") if len(names) > 1 else None
            source = SignalSpells(names, whenever=whenever, **fields)
            self._leaves.words.verbs[source] = "moving" if is_moving else "standing still"
            return source
        if gauge.values:
            fields = {"values": frozenset(not value for value in gauge.values) if frame.always else gauge.values}
        elif signals:
            fields = self._bounds(gauge, signals, scope)
        if frame.always and not (frame.has_bounds or all(isinstance(value, bool) for value in gauge.values or ())):
            raise NotUnderstoodError("ask how long it was so, or which states it was in")
        together: Any = "any" if len(names) > 1 and frame.ask != "which" else None
        return SignalSpells(names, whenever=whenever, together=together, **fields)

    def _bounds(self, gauge: Gauge, signals: list[Signal], scope: Scope) -> dict[str, Any]:
        frame, readings = gauge.frame, Signals(self._names(gauge, signals))
        units = {unit_for(signal, frame.unit) if frame.unit else signal.unit for signal in signals}
        if len(units) > 1:
            raise NotUnderstoodError(f"that could be {' or '.join(sorted(readings.names)[:6])}")
        unit = unit_for(signals[0], frame.unit) if frame.unit else None
        above, below, reaches = (
            value if value is None or unit is None else value * unit.scale + unit.offset
            for value in (frame.above, frame.below, frame.reaches)
        )
        if unit and unit.symbol == "%" and not signals[0].unit:
            highest = self._run(Select(readings, Scope(), Stat("max"))).value
            if highest is not None and highest <= 1:
                raise NotUnderstoodError(f"{signals[0].name} may not be in percent; give the bare number")
        size = all(s.quantity in _EITHER_WAY for s in signals) and min(above or 1, below or 1, reaches or 1) > 0
        if reaches is not None:
            first = self._run(Select(replace(readings, size=size), scope, Records(), Pick("first"))).value
            above, below = (above, reaches + _HAIR) if (first or 0) > reaches else (reaches - _HAIR, below)
        if frame.always:
            if (above is None) == (below is None):
                raise NotUnderstoodError("ask about one bound at a time")
            above, below = below, above
        self._leaves.words = replace(self._leaves.words, unit=unit)
        return {"above": above, "below": below, "size": size}

    def _readings(self, request: Request, gauge: Gauge, scope: Scope) -> Select:
        frame, wanted, edge, period = gauge.frame, request.wanted, request.scope.edge, request.scope.period
        is_near = all(signal.quantity is Quantity.RANGE for signal in gauge.fits)
        is_momentary = bool(gauge.relation not in ("", "throughout") or (period and period.point) or edge)
        is_momentary &= not frame.change and (not frame.stat or is_near)
        stat = self._stat(request, gauge, is_momentary=is_momentary)
        source = self._signals(gauge, scope, frame.stat or frame.leaning if is_near else stat)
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
        names, position = self._names(gauge, self._chosen(gauge, scope, of_all=False)), request.event.position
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
        is_of_a_while = gauge.anchor or quantities & {*_SPEEDS, *_EITHER_WAY}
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
        source = self._condition(replace(gauge, frame=said), scope, self._whenever(gauge, scope))
        whole = SignalSpells(source.names, whenever=source.whenever, together=source.together and "any")
        is_whether = wanted == Exists() and not frame.always
        scope = self._anchored(request, gauge, scope, is_momentary=is_momentary)
        edge = phrase.edge or ("end" if (frame.is_present and not phrase.period) or frame.edge == "end" else None)
        if is_kept and wanted == Exists():
            if source.above is not None and source.below is not None:
                source = replace(source, above=source.above - _HAIR, below=source.below + _HAIR)
            source = replace(source, together=source.together and "all")
            return Select(whole, scope, Share(source, "duration"), above=100 - _HAIR)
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
        pick_ = Pick(request.pick) if request.pick else _pick(position) if position else None
        group = request.group if isinstance(request.group, Field) else None
        return Select(source, scope, wanted, pick_, group, request.across)  # type: ignore[arg-type]

    def _at_reading(self, source: SignalSpells, scope: Scope, reading: Item) -> Scope:
        """Just after it, unless the record ends with it."""
        after = self._at(scope, reading, start_of(reading) + _MICROSECOND, "")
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
            position = self._departure(source, scope, position)
        found = self._run(Select(source, replace(scope, place=place), Records(), _pick(position)))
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
        is_motion = all(signal.quantity in (*_SPEEDS, *_TURNING) for signal in gauge.fits)
        lead = _BEFORE_IMPACT if relation == "start" and is_mishap and is_motion else -_MICROSECOND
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


def as_told(words: str) -> str:
    swapped = {"you": "I", "it": "I", "your": "my", "its": "my"}
    return " ".join(swapped.get(word, word) for word in words.replace("the robot", "I").split()).replace(
        "I were", "I was"
    )


def usual_position(event: Event) -> int:
    """A threshold is crossed when it first is."""
    return 1 if event.gauge and not (event.gauge.values or event.gauge.frame.activity) else -1


def _pick(position: int) -> Pick:
    return Pick("first" if position > 0 else "last", 1, abs(position) - 1)


def _asks_for_a_name(gauge: Gauge) -> bool:
    """ "The hottest motor", unlike "the closest obstacle"."""
    return gauge.frame.is_superlative and len(gauge.frame.terms) > 1 and "range" not in gauge.frame.terms


def _of_motion(fits: list[Signal]) -> list[Signal]:
    """The odometry's speed and turn rate; or else the joints; or else what was commanded."""
    if speeds := chosen([signal for signal in fits if signal.quantity is Quantity.SPEED], frozenset()):
        return speeds + [s for s in fits if s.quantity is Quantity.TURN_RATE and s.topic == speeds[0].topic]
    joints = [signal for signal in fits if signal.quantity is Quantity.VELOCITY]
    return joints or chosen([signal for signal in fits if signal.quantity in _SPEEDS], frozenset())
