"""Signals over a stretch of time, as the JSON that `viewer/static/draw-plots.js` draws."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from envqa.engine.world.glitches import Glitches
from envqa.engine.world.traces import Held, Trace
from envqa.english.render.phrasing import capital
from envqa.records.stamps import SECOND, has_date, to_datetime
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Signal
from envqa.report.incidents import Entry
from envqa.report.subject import Share

SPEEDS = {Quantity.SPEED: "measured", Quantity.COMMANDED_SPEED: "commanded"}
_MOST_PLOTS, _MOST_BANDS, _MOST_STATES = 6, 8, 12
_SLIVER = SECOND // 2  # between two readings, this is no gap
_HOUR = 3600 * SECOND

Reading = tuple[int, float | None]  # None ends a line


@dataclass(frozen=True)
class Plotter:
    """Thins signals to so many columns. Times become seconds after the `origin`."""

    since: int
    until: int
    columns: int

    def axis(self) -> dict[str, Any]:
        zones = [[self.seconds(stamp), offset] for stamp, offset in _zones(self.since, self.until)]
        ends = {"start": self.seconds(self.since), "end": self.seconds(self.until)}
        return {"origin": self.since // SECOND, **ends, "zones": zones}

    def seconds(self, stamp: int) -> float:
        return round((stamp - self.since // SECOND * SECOND) / SECOND, 3)

    def series(self, run: Timeline, signal: Signal, mending: Glitches | None) -> dict[str, Any]:
        kept = list(thinned(_readings(self._held(run, signal, mending)), self._column))
        return {
            "label": f"{SPEEDS[signal.quantity]} ({signal.name})" if signal.quantity in SPEEDS else signal.name,
            "dashed": signal.quantity is Quantity.COMMANDED_SPEED,
            "times": [self.seconds(stamp) for stamp, _ in kept],
            "values": [None if value is None else float(f"{value:.5g}") for _, value in kept],
        }

    def band(self, run: Timeline, signal: Signal) -> dict[str, Any]:
        spells = _spells(self._held(run, signal), self._column)
        return {"label": signal.name, "spells": [[self.seconds(a), self.seconds(b), state] for a, b, state in spells]}

    @property
    def _column(self) -> int:
        return max((self.until - self.since) // self.columns, 1)

    def _held(self, run: Timeline, signal: Signal, mending: Glitches | None = None) -> Iterator[Held]:
        return Trace(run, signal, Span(since=self.since, until=self.until + 1), mending=mending).held()


def plots_json(
    share: Share, signals: Iterable[Signal], times: tuple[int, int], marked: Sequence[Entry], columns: int
) -> dict[str, Any] | None:
    """The speeds, and then these signals."""
    since, until = max(times[0], share.start), min(times[1], share.end)
    if until <= since:
        return None
    plotter, glitches = Plotter(since, until, columns), share.engine.context.glitches
    others = [signal for signal in dict.fromkeys(signals) if signal.quantity not in SPEEDS]
    groups = [list(filter(None, map(share.signal, SPEEDS))), *([each] for each in others if each.kind == "number")]
    plots = [
        {"title": _title(group[0]), "unit": group[0].unit, "series": drawn}
        for group in groups[:_MOST_PLOTS]
        if (drawn := [series for each in group if (series := plotter.series(share.own, each, glitches))["times"]])
    ]
    states = [each for each in others if each.kind != "number"][:_MOST_BANDS]
    bands = [band for signal in states if (band := plotter.band(share.own, signal))["spells"]]
    marks = [
        {"number": each.number, "grave": each.is_grave, "start": plotter.seconds(start), "end": plotter.seconds(end)}
        for each in marked
        if (start := each.incident.start) <= until and (end := each.incident.end) >= since
    ]
    return {**plotter.axis(), "plots": plots, "bands": bands, "marks": marks} if plots or bands else None


def _title(signal: Signal) -> str:
    return "Speed" if signal.quantity in SPEEDS else capital(signal.quantity.replace("_", " ")) or signal.name


def _zones(since: int, until: int) -> Iterator[tuple[int, float]]:
    """The local zone's offset in seconds, from each moment at which it changes. A clock without a date has none."""
    stamps = range(since - since % _HOUR, until + 1, _HOUR) if has_date(since) else ()
    for offset, (first, *_) in groupby(stamps, lambda stamp: to_datetime(stamp).utcoffset()):
        yield first, offset.total_seconds() if offset else 0


def _readings(held: Iterable[Held]) -> Iterator[Reading]:
    """Each is drawn as holding until the next, so only the last before a break needs an end."""
    last: tuple[int, float] | None = None
    for sample, since, until in held:
        value = float(sample.value)
        is_broken = last is not None and (since - last[0] > _SLIVER or not math.isfinite(value))
        if last and is_broken:
            yield last[0] - SECOND // 1000, last[1]
            yield last[0], None
        last = (max(until, since + SECOND // 500), value) if math.isfinite(value) else None
        if last:
            yield since, value
    if last:
        yield last


def thinned(readings: Iterable[Reading], column: int) -> Iterator[Reading]:
    """Of each column, the first, the lowest, the highest and the last reading, and a break where it had any."""
    for _, group in groupby(readings, lambda reading: reading[0] // column):
        found = list(group)
        numbers = [(value, at) for at, (_, value) in enumerate(found) if value is not None]
        kept = {0, len(found) - 1, *((min(numbers)[1], max(numbers)[1]) if numbers else ())}
        is_broken = False
        for at, reading in enumerate(found):
            if reading[1] is None:
                yield from [reading] * (not is_broken)
                is_broken = True
            elif at in kept:
                yield reading
                is_broken = False


def _spells(held: Iterable[Held], column: int) -> list[tuple[int, int, bool | str]]:
    """A column has each state once, however often it flickered, so that a brief one is never lost."""
    spells: list[tuple[int, int, bool | str]] = []
    latest: dict[bool | str, int] = {}
    for sample, since, until in held:
        state = sample.value if isinstance(sample.value, bool) else str(sample.value)[:60]
        if sample.signal.quantity is Quantity.HEALTH:  # whose message may hold a number that keeps changing
            state = str(state).partition(":")[0]
        if state not in latest and len(latest) >= _MOST_STATES:
            state = "(another)"
        at = latest.get(state)
        if at is not None and since - spells[at][1] <= (_SLIVER if at == len(spells) - 1 else column):
            spells[at] = spells[at][0], until, state
        else:
            latest[state] = len(spells)
            spells.append((since, until, state))
    return spells
