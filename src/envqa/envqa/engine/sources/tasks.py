"""Episodes as runs of their tasks."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.calendar import totals_by, value_at
from envqa.engine.context import Context
from envqa.engine.selection import Selection
from envqa.engine.sources.silences import has_steps
from envqa.engine.windows import Window, as_step
from envqa.query.base import CALENDAR, Field
from envqa.query.results import Cause, Item, Result, UnknownError
from envqa.query.senses import Category
from envqa.query.sources import ATTEMPTED, IncidentKind, Tasks
from envqa.records import Outcome
from envqa.records.stamps import has_date
from envqa.records.timeline import Span, StepFilter, TaskFilter, Total
from envqa.records.types import TaskRun

_OTHERS_TOLD = 3


class TaskSelection(Selection[Tasks, TaskRun]):
    def __init__(self, context: Context, source: Tasks, window: Window) -> None:
        super().__init__(context, source, window)
        outcomes = None if source.outcomes == ATTEMPTED else source.outcomes
        if outcomes:
            self.require_coverage()
        around = as_step(window.during)
        self._knocks = context.actions_of(Category.COLLISION)
        if self._knocks:  # the timeline's own outcomes and totals take a collision for a success
            wanted, outcomes = outcomes or Outcome, None
            self._tests = (lambda run: run.outcome in wanted,)
        self._where = TaskFilter(
            span=Span(episode=around.episode) if around else window.of_stamps(with_edge=False),
            tasks=source.names,
            outcomes=outcomes,
            ids=source.ids,
            besides=[getattr(anchor, "episode", "") for anchor in (window.after, window.before) if anchor],
        )

    def read(self, newest_first: bool, limit: int | None) -> Iterator[TaskRun]:
        return map(self._judged, self.timeline.task_runs(self._where, newest_first=newest_first, limit=limit))

    def _judged(self, run: TaskRun) -> TaskRun:
        """One that ended in a collision did not succeed."""
        is_in_doubt = self._knocks and run.outcome is Outcome.SUCCEEDED
        last = is_in_doubt and self.context.last_step(StepFilter(span=Span(episode=run.id), top_level=True))
        has_crashed = last and last.action in self._knocks
        return dataclasses.replace(run, outcome=Outcome.FAILED, reason=IncidentKind.COLLISION) if has_crashed else run

    def value(self, record: TaskRun, field: Field) -> Any:
        return super().value(record, Field.NAME if field is Field.TASK else field)

    def own_value(self, record: TaskRun, field: Field) -> Any:
        return {Field.OUTCOME: record.outcome, Field.REASON: record.reason}.get(field, record.action)

    def under_way(self, stamp: int) -> Self:
        """At present, an episode that is still open counts, even between two steps."""
        run = next(self.iterate(True, 1), None)
        episode = run and stamp >= self.window.now and self.timeline.episode(run.id)
        return self.holding([run]) if run and episode and episode.end is None else super().under_way(stamp)

    def count(self) -> int:
        return self.total().count if self.is_whole else super().count()

    def total(self) -> Total:
        return self.timeline.task_total(self._where) if self.is_whole else super().total()

    def totals(self, field: Field) -> dict[Any, Total] | None:
        if self.is_whole and field in (Field.OUTCOME, Field.NAME, Field.TASK):
            tallies = self.timeline.task_tally(self._where)
            found = Total.by(tallies, lambda each: each.outcome if field is Field.OUTCOME else each.deed.action)
            return None if "" in found else found  # a run without a task goes by its label or its id
        if field is Field.ROBOT:
            return self._of_its_robot()
        return self._by_calendar(field) if self.is_whole and field in CALENDAR else None

    def _by_calendar(self, field: Field) -> dict[Any, Total] | None:
        first, last = (
            next(self.timeline.episodes_in(self._where.span, newest_first=way), None) for way in (False, True)
        )
        if not (first and last and has_date(first.start)):
            return None
        found = totals_by(self.timeline, self._where, field, first.start, last.start)
        for start, run in self.timeline.late_tasks(self._where):  # each goes by its first step
            length = self.length(run)
            for value, sign in ((value_at(start, field), -1), (self.value(run, field), 1)):
                change = Total(sign, sign * (length is not None), sign * (length or 0))
                found[value] = Total.of([found.get(value, Total(0, 0, 0)), change])
        return {value: total for value, total in found.items() if total.count}

    def distinct(self, field: Field) -> list[Any]:
        """The totals do not keep the order of the days and hours into which tasks reach."""
        return (
            list(dict.fromkeys(self.value(run, field) for run in self.iterate()))
            if field in CALENDAR
            else super().distinct(field)
        )

    def extremes(self, count: int, *, longest: bool) -> list[TaskRun]:
        if not self.is_whole or count > 1:
            return super().extremes(count, longest=longest)
        return list(filter(None, [self.timeline.extreme_task(self._where, longest=longest)]))

    def tally(self, field: Field) -> dict[Any, int]:
        if not (self.is_whole and field in (Field.NAME, Field.TASK)):
            return super().tally(field)
        if (totals := self.totals(field)) is None:
            return self.timeline.task_run_counts(self._where)
        return {task: total.count for task, total in totals.items()}

    def require_coverage(self) -> tuple[Item, ...]:
        """Only steps say how a task went, unless it has not ended."""
        if not has_steps(self.context, self.window):
            first = next(self.timeline.episodes_in(self.window.base), None)
            if first is None or first.end is not None:
                raise UnknownError(Cause.NO_STEPS)
        return ()

    def denial(self) -> Result:
        if unsure := [run for run in self.others() if getattr(run, "outcome", None) is Outcome.UNKNOWN]:
            raise UnknownError(Cause.NO_OUTCOME, *unsure)
        return super().denial()

    def others(self) -> tuple[Item, ...]:
        latest = self.timeline.task_runs(replace(self._where, outcomes=None), newest_first=True, limit=_OTHERS_TOLD)
        runs = map(self._judged, latest)
        tests = self._tests[bool(self._knocks) :]
        return tuple(r for r in runs if r.outcome not in (self.source.outcomes or Outcome) and all(t(r) for t in tests))
