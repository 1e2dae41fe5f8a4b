"""Each measure, as a function of a selection. One that cites nothing is given the selection's own evidence."""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.scopes import within
from envqa.engine.selection import MOST_CITED, SAMPLE_CITED, AnySelection
from envqa.engine.stats import stat
from envqa.engine.stretches import clipped, union
from envqa.engine.windows import local_day
from envqa.engine.world.goals import short_of_goal, span_of
from envqa.engine.world.holes import Holes
from envqa.engine.world.legs import Legs
from envqa.engine.world.positions import pose_in
from envqa.engine.world.travel import Travel, to_the_edges
from envqa.query import measures
from envqa.query.base import TIMES, Field
from envqa.query.results import Cause, Column, Result, UnknownError, listing, single, start_of, truth
from envqa.query.sources import LogLines, Poses, SignalSpells, Source, Steps, Tasks, Visits
from envqa.records import Outcome, Pose, Step
from envqa.records.points import is_odometry, point_of
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span

ALL = 2**40  # as a limit, which the store may multiply


def column(field: Field) -> Column:
    if field is Field.VALUE:
        return Column(field, "reading")
    return Column(field, "time" if field in TIMES else "count" if field is Field.HOUR else "text")


def _latest(selection: AnySelection) -> Any:
    """The record that the measure takes for granted."""
    if not selection.latest():
        raise UnknownError(Cause.NEVER_HAPPENED, missing=selection.source, related=selection.others())
    return selection.latest()[0]


def records(selection: AnySelection, _: measures.Records, limit: int) -> Result:
    found, fields = tuple(selection.iterate(False, limit)), selection.source.COLUMNS
    return Result(
        columns=tuple(map(column, fields)),
        rows=tuple(zip(*([selection.value(record, field) for record in found] for field in fields), strict=True)),
        evidence=found,
        related=selection.uncounted(),
        matched=selection.count() if len(found) == limit else len(found),
    )


def exists(selection: AnySelection, measure: measures.Exists, _: int) -> Result:
    latest = selection.latest()
    if measure == measures.Exists() and not (latest and isinstance(selection.source, LogLines)):
        return truth(True, evidence=(latest[0],), matched=len(latest)) if latest else selection.denial()
    count = selection.count() if latest else 0
    holds = measure.at_least <= count <= (count if measure.at_most is None else measure.at_most)
    return truth(holds, evidence=() if isinstance(selection.source, LogLines) else tuple(latest[:1]), matched=count)


def values(selection: AnySelection, measure: measures.Values, limit: int) -> Result:
    field = measure.field
    if field in TIMES:
        found = [selection.value(record, field) for record in selection.iterate(False, limit)]
        if None in found and (timed := selection.passing(lambda r: selection.value(r, field) is not None)).latest():
            return values(timed, measure, limit)  # so that those without one take up none of the limit
    else:
        found = selection.distinct(field)
    if not found and (field in (*TIMES, Field.REASON) or (selection.is_picked and field is not Field.OBJECT)):
        _latest(selection)
    known = [value for value in found if value is not None]
    if not found and (unsure := [s for s in selection.uncounted() if getattr(s, "outcome", None) is Outcome.UNKNOWN]):
        raise UnknownError(Cause.NO_OUTCOME, *unsure)
    if measure.absent:
        known = sorted(set(selection.source.names_of(field)) - set(known))
    elif found and not known:
        return selection.unrecorded(field)
    known = [value for value in known if str(value) not in (measure.besides or ())]
    matched = selection.count() if field in TIMES and len(found) == limit else len(known)
    result = listing(field, known, column(field).type, matched=matched, related=() if known else selection.uncounted())
    if field is Field.PLACE and len(selection.latest()) == 1 and (place := selection.locate(_latest(selection))):
        return replace(result, evidence=(_latest(selection), *(b for b in place.basis if isinstance(b, Pose))))
    if measure.besides:
        selection = selection.passing(lambda record: selection.value(record, field) in known)
    return replace(result, evidence=selection.cited())


def count(selection: AnySelection, measure: measures.Count, _: int) -> Result:
    if measure.distinct:
        listed = values(selection, measure.distinct, ALL) if selection.latest() or measure.distinct.absent else Result()
        return single("count", "count", len(listed.rows), evidence=listed.evidence)
    number = selection.count() if selection.latest() else 0
    is_many = number > MOST_CITED and isinstance(selection.source, Steps | Tasks)  # which spares reading so many
    cited = tuple(selection.iterate(True, SAMPLE_CITED))[::-1] if is_many else selection.cited()
    return single("count", "count", number, evidence=cited, related=selection.uncounted())


def _matching(selection: AnySelection, other: Source) -> AnySelection:
    last, window = _latest(selection), selection.window
    if isinstance(other, Steps):
        other = other if other.level else replace(other, level="any")
        window = window.narrowed(since=start_of(next(selection.iterate(False, 1))), until=start_of(last) + 1)
    return selection.passing(set(within(selection.context, other, window).iterate()).__contains__)


def _counts(selection: AnySelection, other: Source) -> tuple[int, int]:
    """How many match, and of how many."""
    if isinstance(other, Steps | Tasks) and other == type(other)(outcomes=other.outcomes) and _latest(selection):
        counts = Counter(selection.tally(Field.OUTCOME))
        return sum(counts[outcome] for outcome in other.outcomes or Outcome), counts.total()
    return _matching(selection, other).count(), selection.count()


def _overlap(selection: AnySelection, other: Source) -> int:
    """For how much of the selection's time the other's records lasted too."""
    context, lanes = selection.context, defaultdict[tuple[int, bool], list[tuple[int, int]]](list)
    for each in (selection, within(context, other, selection.window)):
        for record in each.iterate():
            lanes[context.lane_of(record.run), each is selection].append((record.start, record.end))
    inside = (
        stretch
        for lane in {lane for lane, _ in lanes}
        for theirs in [union(lanes[lane, False])]
        for own in lanes[lane, True]
        for stretch in clipped(theirs, *own)
    )
    return sum(until - since for since, until in inside)


def share(selection: AnySelection, measure: measures.Share, _: int) -> Result:
    if isinstance(selection.source, SignalSpells) and measure.weight == "duration":
        part, whole = _overlap(selection, measure.matching), selection.total().duration
    elif measure.weight == "count":
        part, whole = _counts(selection, measure.matching)
    else:
        part, whole = _matching(selection, measure.matching).total().duration, selection.total().duration
    return single("share", "percent", 100 * part / whole, matched=selection.count()) if whole else _untimed(selection)


def every(selection: AnySelection, measure: measures.Every, _: int) -> Result:
    part, whole = _counts(selection, measure.matching)
    is_of_outcomes = part < whole and Outcome.UNKNOWN not in (getattr(measure.matching, "outcomes", None) or Outcome)
    if is_of_outcomes and part + selection.tally(Field.OUTCOME).get(Outcome.UNKNOWN, 0) == whole:
        step = _latest(selection)
        if not (pose := whole == 1 and short_of_goal(selection.context.of(step), step)):
            raise UnknownError(Cause.NO_OUTCOME, *selection.cited())
        return truth(False, evidence=(step, pose))
    return truth(part == whole, matched=whole)


def duration(selection: AnySelection, measure: measures.Duration, limit: int) -> Result:
    if isinstance(selection.source, SignalSpells | Visits) and measure.stat == "sum" and not selection.latest():
        return single("duration", "seconds", 0.0)
    last = _latest(selection)
    selection = _up_to_now(selection)
    if measure.stat == "each":
        timed = selection.passing(lambda record: selection.length(record) is not None)
        found, fields = tuple(timed.iterate(False, limit)), (Field.START, Field.NAME)
        rows = tuple((*(timed.value(r, field) for field in fields), (timed.length(r) or 0) / SECOND) for r in found)
        columns = (*map(column, fields), Column("duration", "seconds"))
        matched = selection.total().timed
        return Result(columns=columns, rows=rows, evidence=found, matched=matched) if found else _untimed(selection)
    if measure.stat in ("min", "max"):
        selection = selection.holding(selection.extremes(1, longest=measure.stat == "max") or [last])
        last = _latest(selection)
    total = selection.total()
    if not total.timed:
        return _untimed(selection)
    seconds = total.duration / SECOND / (total.timed if measure.stat == "mean" else 1)
    return single("duration", "seconds", seconds, evidence=(last,), matched=total.timed)


def _up_to_now(selection: AnySelection) -> AnySelection:
    """Only a step that was picked is taken to be running still, since a crash leaves others open."""

    def ended(record: Any) -> Any:
        is_running = isinstance(record, Step) and record.outcome is Outcome.RUNNING and now >= record.start
        return dataclasses.replace(record, end=now) if is_running else record

    now = selection.window.now
    return selection.holding(list(map(ended, selection.iterate()))) if selection.is_picked else selection


def _untimed(selection: AnySelection) -> Result:
    return selection.holding(selection.latest()[:1]).unrecorded(Field.END)


def age(selection: AnySelection, measure: measures.Age, _: int) -> Result:
    last, now = _latest(selection), selection.window.now
    if (start := selection.value(last, Field.START)) is None:
        raise UnknownError(Cause.NO_CLOCK, last)
    if measure.unit == "days":
        return single("days", "count", (local_day(now) - local_day(start)).days, evidence=(last,))
    return single("age", "seconds", (now - start) / SECOND, evidence=(last,))


def distance(selection: AnySelection, _: measures.Distance, __: int) -> Result:
    """Nothing is counted across a forgotten period, nor between episodes or runs, where a pose may jump."""
    context, last, travel = selection.context, _latest(selection), Travel()
    paths: Iterable[Iterable[Pose]]
    if isinstance(selection.source, Poses):
        span, parts = (
            selection.window.of_stamps(with_edge=True),
            selection.parts() if selection.is_whole else [selection],
        )
        for part in (part for part in parts if part.is_whole and part.latest()):
            Legs(part.context, span).add_to(travel)
        paths = (path for part in parts if not part.is_whole for path in part.stretches())
        ends = (
            pose_in(context.of(last).timeline, span, last=way) if selection.is_whole else None for way in (False, True)
        )
        evidence = (*selection.window.anchors, *filter(None, ends)) or (last,)
    else:
        paths, evidence = _driven(_up_to_now(selection)), selection.cited()
    for path in chain.from_iterable(map(Holes(context).split, paths)):
        travel.add(path)
    if travel.metres is None:
        raise UnknownError(Cause.NO_POSES)
    runs = context.runs(travel.runs, selection.window.span) if len(travel.runs) > 1 else {}
    names = tuple(run.id for run in runs.values() if run)
    return single("distance", "metres", travel.metres, evidence=evidence, runs=names, sources=travel.sources)


def _driven(selection: AnySelection) -> Iterator[Iterator[Pose]]:
    """Records that overlap, as a step and its children do, share one span, so that no metre counts twice."""
    lanes = defaultdict[Context, list[Span]](list)
    for record in selection.iterate():
        spans, span = lanes[selection.context.of(record)], selection.span_of(record)
        if spans and spans[-1].episode == span.episode and (span.since or 0) < (until := spans[-1].until or 0):
            span = replace(spans.pop(), until=max(until, span.until or 0))
        spans.append(span)
    return (to_the_edges(lane, lane.timeline.poses(span), span) for lane, spans in lanes.items() for span in spans)


def distance_to_goal(selection: AnySelection, _: measures.DistanceToGoal, __: int) -> Result:
    step, until = _latest(selection), selection.window.span.until
    context = selection.context.of(step)
    span, target = span_of(context, step), point_of(context.meaning(step).destination)
    pose = pose_in(context.timeline, span if until is None else replace(span, until=min(until, span.until or until)))
    if target is None or pose is None or is_odometry(pose.frame_id):
        raise UnknownError(Cause.NO_COMMON_MAP, step)
    return single("distance", "metres", math.dist(target, (pose.x, pose.y)), evidence=(step, pose))


# Each takes a selection, the measure, and the most rows that are wanted.
MEASURES: dict[type[measures.Measure], Callable[[AnySelection, Any, int], Result]] = {
    measures.Stat: stat,
    measures.Records: records,
    measures.Exists: exists,
    measures.Values: values,
    measures.Count: count,
    measures.Share: share,
    measures.Every: every,
    measures.Duration: duration,
    measures.Age: age,
    measures.Distance: distance,
    measures.DistanceToGoal: distance_to_goal,
}
