"""A signal's lowest, highest, mean, first and last value, and its change."""

from statistics import fmean

from envqa.engine.merged import MergedSelection
from envqa.engine.selection import AnySelection
from envqa.engine.sources.signals import SignalSelection
from envqa.query.measures import Stat
from envqa.query.results import Cause, Result, Sample, UnknownError, single


def stat(selection: AnySelection, measure: Stat, _: int) -> Result:
    if not selection.latest():
        raise UnknownError(Cause.NOT_RECORDED)
    last: Sample = selection.latest()[0]
    if measure.of in ("first", "last"):
        found = last if measure.of == "last" else next(selection.iterate(False, 1))
        kind = {"flag": "truth", "state": "text"}.get(found.signal.kind, "reading")
        return single(found.signal.name, kind, found.value, evidence=(found,))  # type: ignore[arg-type]
    if last.signal.kind == "state":
        raise UnknownError(Cause.NOT_RECORDED, last)
    if measure.of == "change":
        first = next(
            each for each in selection.iterate() if each.signal == last.signal and _is_beside(selection, each, last)
        )
        return single(last.signal.name, "reading", float(last.value) - float(first.value), evidence=(first, last))
    if measure.of == "mean":
        return single(last.signal.name, "reading", _mean(selection), evidence=(last,))
    sign = -1 if measure.of == "min" else 1
    best = max(selection.iterate(), key=lambda each: abs(each.value) if measure.of == "peak" else sign * each.value)
    return single(best.signal.name, "reading", float(best.value), evidence=(best,))


def _is_beside(selection: AnySelection, one: Sample, other: Sample) -> bool:
    return selection.context.lane_of(one.run) == selection.context.lane_of(other.run)


def _mean(selection: AnySelection) -> float:
    """Over time. Where readings were chosen one by one, as by their place, each counts until the next."""
    parts = selection.parts() if isinstance(selection, MergedSelection) else [selection]
    means: list[tuple[float, int]] = []
    for part in parts:
        if isinstance(part, SignalSelection) and part.is_whole:
            means += filter(None, (trace.mean() for trace in part.traces()))
            continue
        for stretch in part.stretches():
            previous: dict[object, Sample] = {}
            for sample in stretch:
                if (earlier := previous.get(sample.signal)) and earlier.run == sample.run:
                    means.append((float(earlier.value), sample.stamp - earlier.stamp))
                previous[sample.signal] = sample
    if length := sum(weight for _, weight in means):
        return sum(mean * weight for mean, weight in means) / length
    return fmean(float(sample.value) for sample in selection.iterate())
