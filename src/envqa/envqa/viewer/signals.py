"""Signals as plots, for `static/draw-plots.js`, and their values at a moment."""

from collections.abc import Iterator, Sequence
from typing import Any

from envqa.engine.world.glitches import Glitches
from envqa.engine.world.traces import Trace
from envqa.english.render.signals import glitch_sentence
from envqa.query.results import Glitch
from envqa.records import Run
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Signal
from envqa.report.paths import COLOURS
from envqa.report.plots import SPEEDS, Plotter
from envqa.report.words import NO_TODAY
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus
from envqa.viewer.parameters import Parameters

MOST_CHOSEN = 8
_USUAL = {"Speed": tuple(SPEEDS), "Battery": (Quantity.BATTERY,)}  # each robot has its own names for these
_GREY = COLOURS - 1


def choices(shown: Focus, runs: Sequence[Run]) -> list[str]:
    signals = [signal for run in runs[-COLOURS:] for signal in shown.records_of(run).signals()]
    usual = [name for name, quantities in _USUAL.items() if any(each.quantity in quantities for each in signals)]
    return list(dict.fromkeys([*usual, *sorted(signal.name for signal in signals)]))


def choice_of(signal: Signal) -> str:
    return "Battery" if signal.quantity is Quantity.BATTERY else signal.name


def plots(memory: Overview, given: Parameters) -> dict[str, Any]:
    """A figure for each choice, with a line or a band for each run."""
    shown, (since, until) = Focus.of(memory, given), given.window()
    runs, plotter = shown.runs(since, until, COLOURS + 1), Plotter(since, until - 1, given.number("columns", 1, 2000))
    if len(runs) > COLOURS or shown.reach(since, until) is not None:
        return {"figures": None}
    figures, glitches = dict[str, dict[str, Any]](), list[Glitch]()
    for name, run, own, signal in _chosen(shown, runs, given):
        if mending := _mending(name, own):
            glitches += mending.within(signal, Span(since=since, until=until))
        figure = figures.setdefault(name, {"title": name, "unit": signal.unit, "series": [], "bands": []})
        if signal.kind != "number":
            figure["bands"].append(plotter.band(own, signal) | {"label": run.id * (len(runs) > 1)})
        elif (series := plotter.series(own, signal, mending))["times"]:
            is_second = series["dashed"] and len(runs) == 1
            figure["series"].append(series | {"colour": _GREY if is_second else shown.colour_of(run)})
    return {"axis": plotter.axis(), "figures": list(figures.values()), "note": glitch_sentence(glitches, NO_TODAY)}


def readings(memory: Overview, given: Parameters) -> dict[str, Any]:
    """As a question would give them. A plot's points are thinned."""
    shown, stamp = Focus.of(memory, given), given.stamp("t")
    runs = shown.runs(stamp, stamp + 1, COLOURS)
    are_several = len(runs) > 1 or not (shown.episode or shown.robot or len(memory.lanes()) < 2)
    found = [
        {"title": name, "value": value, "unit": signal.unit, "whose": (run.robot or run.id) * are_several}
        | {"name": signal.name, "is_commanded": signal.quantity is Quantity.COMMANDED_SPEED}
        for name, run, own, signal in _chosen(shown, runs, given)
        if (value := value_at(own, signal, stamp, _mending(name, own), is_early=stamp < run.start + SECOND)) is not None
    ]
    return {"values": found}


def value_at(own: Timeline, signal: Signal, stamp: int, mending: Glitches | None, *, is_early: bool = False) -> object:
    """A run starts a little before its first reading, so that one stands in."""
    held = next(Trace(own, signal, Span(since=stamp, until=stamp + 1), mending=mending).held(newest_first=True), None)
    if held is None and is_early:
        held = next(Trace(own, signal, Span(since=stamp, until=stamp + SECOND), mending=mending).held(), None)
    return held and held.sample.value


def _mending(choice: str, own: Timeline) -> Glitches | None:
    """A signal that is chosen by its own name is shown as it was recorded."""
    return Glitches(own) if choice in _USUAL else None


def _chosen(shown: Focus, runs: Sequence[Run], given: Parameters) -> Iterator[tuple[str, Run, Timeline, Signal]]:
    owns = [(run, own, own.signals()) for run in runs if (own := shown.records_of(run))]
    for name in given.names("signals", MOST_CHOSEN):
        for run, own, signals in owns:
            firsts = (next((each for each in signals if each.quantity is kind), None) for kind in _USUAL.get(name, ()))
            for signal in [*filter(None, firsts)] or [each for each in signals if each.name == name]:
                yield name, run, own, signal
