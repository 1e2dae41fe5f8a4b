"""A `Select`: its records are picked, grouped and measured, and the rows sorted and cut."""

from collections.abc import Iterable
from itertools import islice, takewhile
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from envqa.engine.daily import daily
from envqa.engine.measures import ALL, MEASURES, column
from envqa.engine.scopes import scoped, within
from envqa.engine.selection import AnySelection, Selection
from envqa.engine.sources.incidents.alarms import alarm_actions
from envqa.engine.sources.silences import shown_by
from envqa.engine.stats import extremes, glitches_behind
from envqa.query.base import CALENDAR, Field
from envqa.query.measures import Count, Distance, Duration, Measure, Values
from envqa.query.queries import MOST_ROWS, Pick, Select
from envqa.query.results import Cause, Column, Result, UnknownError, single, start_of, truth
from envqa.query.scope import Weekday
from envqa.query.sources import UNFINISHED, Steps, Tasks
from envqa.records import Outcome
from envqa.records.stamps import SECOND
from envqa.records.timeline import Part


def selected(query: Select, whole: AnySelection) -> Result:
    whole = _without_alarms(query, whole)
    selection = picked(whole, query.pick) if query.pick else whole
    related = () if selection.latest() else _covered(query, whole)
    limit = query.limit or MOST_ROWS
    if query.group_by:
        result = _grouped(query, selection, query.group_by)
    else:
        result = _measured(query, selection, ALL if query.order else limit)
    if query.order:
        _require_numbers(result.values, selection)
        sign = -1 if query.order == "descending" else 1
        rows = sorted(result.rows, key=lambda row: (row[-1] is None, sign * (row[-1] or 0)))
        result = replace(result, rows=tuple(rows))
    if query.above is not None:
        if isinstance(result.value, str):
            raise UnknownError(Cause.NOT_A_NUMBER, *result.evidence)
        result = truth(result.value > query.above, evidence=result.evidence, parts=(result,))
    if query.pick and query.pick.count == len(result.rows) >= MOST_ROWS:
        result = replace(result, matched=whole.count())
    is_latest = query.pick == Pick("last") and not query.group_by and query.measure != Duration("each")
    return replace(
        result,
        rows=result.rows[:limit],
        evidence=result.evidence or selection.cited(),
        related=related or result.related,
        glitches=glitches_behind(query, whole, result),
        matched=len(whole.latest()) if is_latest else result.matched,
        unchecked=selection.unchecked(selection.latest()[0]) if selection.latest() else frozenset(),
    )


def _without_alarms(query: Select, whole: AnySelection) -> AnySelection:
    """The step of a collision or an emergency stop is no attempt, so it has no part in how attempts went."""
    source, matching = query.source, getattr(query.measure, "matching", None)
    is_of_outcomes = (
        query.group_by is Field.OUTCOME or query.measure == Values(Field.OUTCOME) or getattr(matching, "outcomes", None)
    )
    if not (is_of_outcomes and isinstance(source, Steps)) or not (alarms := alarm_actions(whole.context)):
        return whole
    is_named = source.ids or (source.actions and source.actions <= alarms)
    return whole if is_named else whole.passing(lambda step: step.action not in alarms)


def _require_numbers(values: Iterable[Any], selection: AnySelection) -> None:
    """A signal may turn out to be a state."""
    if any(isinstance(value, str) for value in values):
        raise UnknownError(Cause.NOT_A_NUMBER, *selection.latest()[:1])


def _measured(query: Select, selection: AnySelection, limit: int) -> Result:
    return MEASURES[type(query.measure)](selection, query.measure, limit)


def _covered(query: Select, whole: AnySelection) -> tuple[Any, ...]:
    """Finding none says something only if the record would have shown one, and where it was."""
    if whole.latest():
        return ()
    if misspelt := whole.context.misspelt(query.source):
        raise UnknownError(Cause.UNKNOWN_NAME, unchecked=misspelt)
    related = whole.require_coverage()
    if place := query.scope.place:
        if not whole.context.is_known(place):
            raise UnknownError(Cause.UNKNOWN_NAME, unchecked=place)
        anywhere = within(whole.context, query.source, whole.window)
        if unplaced := [record for record in anywhere.latest() if not anywhere.places_of(record)]:
            raise UnknownError(Cause.NO_PLACE, unplaced[0])
    return related


def picked(selection: AnySelection, pick: Pick) -> AnySelection:
    reach = pick.skip + pick.count
    if pick.end == "attempts":
        records = _attempts(selection)
    elif pick.end in ("highest", "lowest"):
        records = sorted(extremes(selection, reach, highest=pick.end == "highest")[pick.skip :], key=start_of)
    elif pick.end in ("longest", "shortest"):
        records = selection.extremes(reach, longest=pick.end == "longest")[pick.skip :]
        if selection.latest() and not records and not pick.skip:
            selection.holding(selection.latest()[:1]).unrecorded(Field.END)
        records.sort(key=lambda record: record.start)
    elif pick.end == "last":
        newest = selection.latest()[:reach] if reach <= 2 else list(selection.iterate(True, reach))
        records = newest[pick.skip :][::-1]
    else:
        records = list(selection.iterate(False, reach))[pick.skip :]
    part = selection.holding(records)
    part.is_picked = True
    return part


def _attempts(selection: AnySelection) -> list[Any]:
    """The latest, and those before it since the last success. A step's attempts are within one episode."""
    earlier, is_task = selection.iterate(True), isinstance(selection.source, Tasks)
    if (last := next(earlier, None)) is None:
        raise UnknownError(Cause.NEVER_HAPPENED, missing=selection.source)
    streak = takewhile(lambda s: s.outcome is not Outcome.SUCCEEDED and (is_task or s.episode == last.episode), earlier)
    return [last, *streak][::-1]


def _grouped(query: Select, selection: AnySelection, field: Field) -> Result:
    columns, rows = _rows(query, selection, field)
    if rows and all(row[0] is None for row in rows):
        return Selection.unrecorded(selection, field)  # what a source offers in its place has no groups
    if (query.across in ("least", "mean") or (field in (Field.ROBOT, Field.RUN) and not query.across)) and _is_a_sum(
        query.measure
    ):
        had = {row[0] for row in rows}
        rows += [(key, 0) for key in _possible(query, selection, field) if key not in had]
    if field in CALENDAR:
        rows.sort(
            key=lambda row: (row[0] is None, list(Weekday).index(row[0]) if isinstance(row[0], Weekday) else row[0])
        )
    if not query.across:
        return Result(columns=(column(field), *columns), rows=tuple(rows), matched=len(rows))
    numbers = {key: number for key, number in rows if key is not None and number is not None}
    _require_numbers(numbers.values(), selection)
    if query.across == "mean":
        if not numbers:
            raise UnknownError(Cause.NEVER_HAPPENED, missing=query.source)
        kind = "number" if columns[0].type == "count" else columns[0].type
        return single(columns[0].name, kind, fmean(numbers.values()), matched=len(numbers))
    best = (max if query.across == "most" else min)(numbers.values(), default=0)
    winners = tuple((best, key) for key, number in numbers.items() if number == best)
    recent = selection.iterate(True, MOST_ROWS if winners and field not in CALENDAR else 0)
    evidence = tuple(islice((r for r in recent if selection.value(r, field) == winners[0][1]), 1))
    return Result(columns=(*columns, column(field)), rows=winners, evidence=evidence, matched=len(winners))


def _is_a_sum(measure: Measure) -> bool:
    """Whether it makes 0 of no records."""
    if isinstance(measure, Count):
        return not (measure.distinct and measure.distinct.absent)
    return measure in (Distance(), Duration())


def _rows(query: Select, selection: AnySelection, field: Field) -> tuple[tuple[Column, ...], list[tuple[Any, ...]]]:
    """A group that cannot be measured has no value. If none can, the query has no answer."""
    if query.measure == Count():
        return (Column("count", "count"),), list(selection.tally(field).items())
    is_summed = isinstance(measure := query.measure, Duration) and measure.stat in ("sum", "mean")
    if is_summed and (totals := selection.totals(field)) and any(total.timed for total in totals.values()):
        seconds = (
            (key, t.duration / SECOND / (t.timed if measure == Duration("mean") else 1) if t.timed else None)
            for key, t in totals.items()
        )
        return (Column("duration", "seconds"),), list(seconds)
    if field is Field.DAY and (table := daily(selection, query.measure)):
        return table
    results: dict[Any, Result] = {}
    for key, group in selection.groups(field).items():
        try:
            results[key] = _measured(query, group, ALL)
        except UnknownError as error:
            results[key] = error.result
    if (known := next((result for result in results.values() if not result.cause), None)) is None:
        known = _measured(query, selection.holding(selection.latest()[:1]), 1)
    blank = ((None,) * len(known.columns),)
    return known.columns, [(key, *row) for key, r in results.items() for row in (blank if r.cause else r.rows)]


def _possible(query: Select, selection: AnySelection, field: Field) -> list[Any]:
    """Groups that count as 0 where they have no record: the source's own names, and times when any step was done."""
    source = query.source
    is_of_mishaps = isinstance(source, Steps) and source.outcomes and source.outcomes <= UNFINISHED and not query.pick
    if is_of_mishaps and field in (Field.ACTION, Field.OBJECT, Field.TARGET) and not source.names_of(field):
        return scoped(selection.context, replace(source, outcomes=None), query.scope, selection.window).distinct(field)
    if field is Field.ROBOT:
        watched = (robot for robot, lanes in selection.context.robots.items() if _is_covered(selection, Part(lanes)))
        return list(watched)
    if field is Field.RUN:
        timeline = selection.timeline
        runs = () if query.pick or selection.window.anchors else timeline.runs(selection.window.base)
        return [run.id for run in runs if run.id and _is_covered(selection, timeline.part_of(run.run))]
    if field is Field.PLACE:
        return sorted(query.scope.place or ())
    if field not in (*CALENDAR, Field.EPISODE, Field.TASK) or query.source.names_of(field) or query.pick:
        return sorted(query.source.names_of(field) or ())
    steps = within(selection.context, Steps(), selection.window)
    if weekdays := query.scope.weekdays:
        steps = steps.passing(lambda step: selection.value(step, Field.WEEKDAY) in weekdays)
    return steps.distinct(field)


def _is_covered(selection: AnySelection, part: Part) -> bool:
    """A robot or a run whose sources would not have shown it has not done nothing."""
    context, span = selection.context.within(part), selection.window.base
    heard = context.timeline.coverage(span, shown_by(context, selection.source))
    return any(stretch.loss is None for stretch in heard)
