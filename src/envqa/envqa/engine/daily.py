"""Tables by the day that come from the outlines of a whole period, with no selection for each day."""

from typing import Any

from envqa.engine.selection import AnySelection
from envqa.engine.sources.signals import SignalSelection
from envqa.engine.stats import stat
from envqa.engine.windows import local_day, midnights
from envqa.engine.world.legs import Legs
from envqa.query.measures import Distance, Measure, Stat
from envqa.query.results import Column, UnknownError
from envqa.query.sources import Poses
from envqa.records.stamps import has_date

_Days = tuple[Column, dict[int, Any]]  # by each day's first stamp


def daily(selection: AnySelection, measure: Measure) -> tuple[tuple[Column, ...], list[tuple[Any, ...]]] | None:
    """The columns and the rows that measuring each day's records would give. None where it has to be done so."""
    parts = list(selection.parts()) if selection.is_whole else []
    if not parts or not all(part.is_whole for part in parts):
        return None
    found = None
    if isinstance(selection.source, Poses) and measure == Distance():
        found = _distances(parts)
    elif isinstance(selection, SignalSelection) and isinstance(measure, Stat) and measure.of in ("min", "max"):
        found = _extremes(selection, measure)
    if not found or all(value is None for value in found[1].values()):
        return None
    return (found[0],), [(local_day(day).isoformat(), value) for day, value in found[1].items()]


def _distances(parts: list[AnySelection]) -> _Days | None:
    days: dict[int, float | None] = {}
    for part in (part for part in parts if part.latest()):
        if not has_date(first := next(part.iterate(False, 1)).stamp):
            return None
        legs = Legs(part.context, part.window.of_stamps(with_edge=True), midnights(first, part.latest()[0].stamp))
        for day, metres in legs.by_day().items():
            days[day] = days.get(day) if metres is None else (days.get(day) or 0) + metres
    return Column("distance", "metres"), days


def _extremes(selection: SignalSelection, measure: Stat) -> _Days | None:
    traces = selection.traces()
    if len(traces) != 1 or traces[0].signal.kind != "number" or not selection.latest():
        return None
    if not has_date(first := next(selection.iterate()).stamp):
        return None
    edges, days = midnights(first, selection.latest()[0].stamp), dict[int, Any]()
    for at, value in enumerate(traces[0].extremes_between(edges, highest=measure.of == "max")):
        if value is not None:
            days[edges[at]] = value
        elif (part := selection.between(edges[at], edges[at + 1])).latest():
            try:
                days[edges[at]] = stat(part, measure, 1).value
            except UnknownError:
                days[edges[at]] = None
    return Column(traces[0].signal.name, "reading"), days
