"""Which signals mattered to an incident."""

import math
from collections.abc import Iterable

from envqa.engine.world.traces import Trace
from envqa.query.results import Item, Sample
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import Span
from envqa.records.types import Quantity, Signal
from envqa.report.incidents import Entry

_USUAL = 300 * SECOND  # what a number did for so long before is what it usually does
_LEAST_USUAL = 15 * SECOND
_MOST_NUMBERS = 2
# These are always plotted, or only repeat that the robot moved.
_OF_DRIVING = frozenset({
    Quantity.SPEED, Quantity.COMMANDED_SPEED, Quantity.BATTERY, Quantity.TURN_RATE, Quantity.COMMANDED_TURN_RATE,
    Quantity.LATITUDE, Quantity.LONGITUDE, Quantity.ALTITUDE, Quantity.POSITION, Quantity.VELOCITY,
    Quantity.ANGULAR_VELOCITY,
})  # fmt: skip


def notable_signals(entry: Entry, told: Iterable[Item]) -> list[Signal]:
    """Those that show it or are in its timeline, a diagnostic's own numbers, and those that left their usual range."""
    if not has_clock(entry.incident.start):
        return []
    cited = [item.signal for item in (*entry.incident.shown_by, *told) if isinstance(item, Sample)]
    numbers = [each for each in entry.share.signals if each.kind == "number" and each.quantity not in _OF_DRIVING]
    own = [each for each in numbers if each.part and each.part == entry.incident.about]
    surprises = {signal: surprise for signal in numbers if (surprise := _surprise(entry, signal)) > 1}
    # One for each topic, since the axes of an IMU all tell of the same jolt.
    by_topic = {(signal.topic, signal.quantity): signal for signal in sorted(surprises, key=surprises.__getitem__)}
    unusual = sorted(by_topic.values(), key=surprises.__getitem__, reverse=True)
    return list(dict.fromkeys([*cited, *own[:_MOST_NUMBERS], *unusual[:_MOST_NUMBERS]]))


def _surprise(entry: Entry, signal: Signal) -> float:
    """How far it went beyond its usual range, in widths of that range."""
    since, until = entry.around
    if since - entry.share.run.start < _LEAST_USUAL:
        return 0
    usual, then = (_values(entry, signal, *times) for times in ((max(since - _USUAL, 0), since), (since, until)))
    if not (usual and then):
        return 0
    low, high = min(usual), max(usual)
    width = max(high - low, 0.05 * max(abs(low), abs(high)), 0.01)  # so that a constant's first wobble is no news
    return max(max(then) - high, low - min(then)) / width


def _values(entry: Entry, signal: Signal, since: int, until: int) -> list[float]:
    held = Trace(entry.share.own, signal, Span(since=since, until=until)).held()
    return [value for each in held if math.isfinite(value := float(each.sample.value))]
