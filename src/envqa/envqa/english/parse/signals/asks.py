"""Which measure a clause about a signal asks for, if its parts go together."""

from typing import Any

from envqa.english.parse.signals.gauges import Gauge
from envqa.english.parse.tree import (
    WHEN,
    WHEN_ENDED,
    WHERE,
    Event,
    Request,
)
from envqa.query.base import Field
from envqa.query.measures import Age, Count, Duration, Exists, Measure, Share, Stat, Values
from envqa.query.sources import Signals, SignalSpells, Steps
from envqa.records.types import Quantity

_MEASURES: dict[str, Measure] = {"whether": Exists(), "count": Count(), "when": WHEN, "where": WHERE, "ago": Age()}


def asked(gauge: Gauge) -> Request | None:
    frame = gauge.frame
    wanted = _of_spells(gauge) if gauge.is_condition else _of_readings(gauge)
    records = SignalSpells if gauge.is_condition else Signals
    event = Event(records=records, gauge=gauge, position=frame.position)
    pick: Any = frame.stat if frame.stat in ("longest", "shortest") else None
    return Request(wanted=wanted, events=(event,), pick=pick, every=True) if wanted else None


def _of_spells(gauge: Gauge) -> Measure | None:
    frame = gauge.frame
    if frame.stat in ("longest", "shortest"):
        return Duration() if frame.ask in ("", "long") else {"when": WHEN, "where": WHERE}.get(frame.ask)
    is_unclear = frame.negated and frame.ask == "whether" and not gauge.is_lost_fix
    if is_unclear or frame.change or (frame.stat and (frame.ask, frame.stat) != ("long", "mean")):
        return None
    if frame.negated and frame.edge and frame.ask != "when":
        return None
    if frame.activity and (frame.ask in ("count", "many") or (frame.ask in ("where", "when") and not frame.edge)):
        return None  # trips and stops are not every start and halt
    if frame.ask in ("long", "share", "which") and not frame.edge:
        if frame.ask == "long":
            return Duration("mean" if frame.stat else "sum")
        return Share(Steps()) if frame.ask == "share" else Values(Field.NAME)  # the binder fills in the share
    if frame.ask == "many" or frame.ask == "count":
        return None if frame.edge == "end" else Count()
    if frame.edge == "end" and frame.ask in ("where", "ago"):
        return None
    return WHEN_ENDED if (frame.ask, frame.edge) == ("when", "end") else _MEASURES.get(frame.ask)


def _of_readings(gauge: Gauge) -> Measure | None:
    frame = gauge.frame
    if frame.edge or frame.negated or frame.stat in ("longest", "shortest") or abs(frame.position or 1) > 1:
        return None
    if frame.change == "switch":
        return None if frame.stat else _MEASURES.get(frame.ask, Count())
    if (frame.change and frame.stat) or (frame.position and (frame.stat or frame.change)):
        return None
    if frame.ask in ("when", "where", "ago"):
        return _MEASURES[frame.ask] if frame.stat in ("min", "max") else None
    is_label = len(gauge.fits) == 1 and gauge.fits[0].quantity is Quantity.OTHER and not frame.stat  # "which floor"
    is_state = is_label or all(signal.kind == "state" for signal in gauge.fits)
    if frame.ask == "which" and not is_state:
        return Values(Field.NAME) if frame.stat and len(gauge.fits) > 1 else None
    return Stat() if frame.ask in ("", "many") or (frame.ask == "which" and is_state) else None
