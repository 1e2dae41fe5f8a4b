"""Which signals a question's words name, and the source that reads them. The conventions of that choice are here."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from envqa.english.lexicon.signal_lexicon import chosen, unit_for
from envqa.english.parse.signals.frames import HAIR
from envqa.english.parse.signals.gauges import Gauge
from envqa.english.parse.tree import NotUnderstoodError
from envqa.query.base import Field
from envqa.query.measures import Records, Stat
from envqa.query.queries import Pick, Select
from envqa.query.results import Result
from envqa.query.scope import Scope
from envqa.query.sources import Signals, SignalSpells, Source
from envqa.records.outlines.readings import AT_REST
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Signal

if TYPE_CHECKING:
    from envqa.english.parse.binding.leaves import Leaves

Run = Callable[[Select], Result]

_MOST_RUNS = 50
SPEEDS = (Quantity.SPEED, Quantity.COMMANDED_SPEED)
TURNING = (Quantity.TURN_RATE, Quantity.COMMANDED_TURN_RATE, Quantity.ANGULAR_VELOCITY, Quantity.VELOCITY)
EITHER_WAY = (*TURNING, Quantity.EFFORT, Quantity.CURRENT, Quantity.ACCELERATION, Quantity.ROLL, Quantity.PITCH)


class GaugeBinder:
    def __init__(self, leaves: "Leaves", timeline: Timeline, run: Run) -> None:
        self._leaves, self._timeline, self._run = leaves, timeline, run

    def source(self, gauge: Gauge, base: Scope) -> SignalSpells:
        """Of a condition, or of the moment at which a number was at its highest or lowest."""
        if gauge.is_condition:
            return self.condition(gauge, base, None)
        stat = gauge.frame.stat or gauge.frame.leaning
        if stat not in ("min", "max"):
            raise NotUnderstoodError("I cannot tell which moment that is")
        readings = self.signals(gauge, base, stat)
        best = self._run(Select(readings, base, Stat("max" if stat == "max" else "min"))).value or 0.0
        bound = {"above": best - HAIR} if stat == "max" else {"below": best + HAIR}
        spells = SignalSpells(readings.names, size=readings.size, **bound)  # type: ignore[arg-type]
        self._leaves.words.verbs[spells, "peak"] = "highest" if stat == "max" else "lowest"
        return spells

    def chosen(self, gauge: Gauge, scope: Scope, *, of_all: bool) -> list[Signal]:
        """Run by run, since two bags may have the same signal under different names."""
        timeline, frame, found = self._timeline, gauge.frame, dict[Signal, None]()
        span = Span(since=scope.stamp("since"), until=scope.stamp("until"))
        runs = list(timeline.runs(span, newest_first=True, limit=_MOST_RUNS)) if gauge.fits[1:] else []
        runs = [run for run in runs if run.id == scope.episode] or runs
        heard = timeline.signals_of([run.run for run in runs]) if runs[1:] or scope.episode else []
        for there in dict.fromkeys(heard or [frozenset(timeline.signals())]):
            fits = [signal for signal in gauge.fits if signal in there]
            found |= dict.fromkeys(_of_motion(fits) if frame.activity else chosen(fits, frame.terms, of_all=of_all))
        return list(found)

    def names(self, gauge: Gauge, signals: list[Signal]) -> frozenset[str]:
        """Where there is no such signal, the words themselves, for which the engine then has none."""
        return frozenset(signal.name for signal in signals) or frozenset({gauge.frame.words or "speed"})

    def whenever(self, gauge: Gauge, scope: Scope) -> Source | None:
        if gauge.anchor and gauge.relation == "throughout" and not gauge.anchor.position:
            source = self._leaves.source(gauge.anchor, replace(scope, after=None, before=None, during=None))
            self._leaves.words.verbs[source, "whenever"] = as_told(gauge.anchor_words)
            return source if source.has(Field.END) else None
        if gauge.charging and not gauge.anchor:
            source = SignalSpells(self.names(gauge, list(gauge.charging)), values=frozenset({gauge.frame.flow == "in"}))
            self._leaves.words.verbs[source, "whenever"] = f"while {'not ' * (gauge.frame.flow != 'in')}charging"
            return source
        return None

    def signals(self, gauge: Gauge, scope: Scope, stat: str) -> Signals:
        frame = gauge.frame
        signals = self.chosen(gauge, scope, of_all=stat in ("min", "max") or frame.is_plural or frame.ask == "which")
        if frame.is_plural and gauge.fits and gauge.fits[0].quantity is Quantity.LATITUDE:
            signals += [s for s in gauge.fits if s.topic == signals[0].topic and s not in signals] if signals else []
        ways = EITHER_WAY if stat == "max" or frame.flow else (*TURNING, Quantity.EFFORT) if stat == "mean" else ()
        size = bool(signals) and all(signal.quantity in ways for signal in signals)
        if signals and (unit := frame.shown_in or frame.unit) and (own := unit_for(signals[0], unit)):
            self._leaves.words = replace(self._leaves.words, unit=own)
        return Signals(self.names(gauge, signals), size, self.whenever(gauge, scope))

    def condition(self, gauge: Gauge, scope: Scope, whenever: Source | None) -> SignalSpells:
        frame, signals = gauge.frame, self.chosen(gauge, scope, of_all=True)
        names, fields = self.names(gauge, signals), dict[str, Any]()
        if frame.activity:
            is_moving = (frame.activity == "moving") != frame.always
            fields = {"above" if is_moving else "below": AT_REST, "size": True}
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
        frame, readings = gauge.frame, Signals(self.names(gauge, signals))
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
        size = all(s.quantity in EITHER_WAY for s in signals) and min(above or 1, below or 1, reaches or 1) > 0
        if reaches is not None:
            first = self._run(Select(replace(readings, size=size), scope, Records(), Pick("first"))).value
            above, below = (above, reaches + HAIR) if (first or 0) > reaches else (reaches - HAIR, below)
        if frame.always:
            if (above is None) == (below is None):
                raise NotUnderstoodError("ask about one bound at a time")
            above, below = below, above
        self._leaves.words = replace(self._leaves.words, unit=unit)
        return {"above": above, "below": below, "size": size}


def as_told(words: str) -> str:
    swapped = {"you": "I", "it": "I", "your": "my", "its": "my"}
    return " ".join(swapped.get(word, word) for word in words.replace("the robot", "I").split()).replace(
        "I were", "I was"
    )


def _of_motion(fits: list[Signal]) -> list[Signal]:
    """The odometry's speed and turn rate; or else the joints; or else what was commanded."""
    if speeds := chosen([signal for signal in fits if signal.quantity is Quantity.SPEED], frozenset()):
        return speeds + [s for s in fits if s.quantity is Quantity.TURN_RATE and s.topic == speeds[0].topic]
    joints = [signal for signal in fits if signal.quantity is Quantity.VELOCITY]
    return joints or chosen([signal for signal in fits if signal.quantity in SPEEDS], frozenset())
