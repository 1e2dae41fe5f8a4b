"""Episodes as runs of their tasks."""

from dataclasses import replace

from envqa.engine.record import Record
from envqa.engine.windows import Window, local_day
from envqa.english.parse.query import ATTEMPTED, DONE, Event
from envqa.records import Step
from envqa.records.pddl import Deed
from envqa.records.timeline import RunFilter, Span, Total


class Runs:
    """The runs of a task within a window. It answers as Matches does, so that tasks can be asked about as steps can."""

    def __init__(self, record: Record, event: Event, window: Window, *, is_claim: bool = False) -> None:
        self._timeline, self.event = record.timeline, event
        # Lists, counts and times are of all the runs that were taken on. "Did you" asks that one ended well.
        self._outcomes = ATTEMPTED if event.outcomes == DONE and not (is_claim or event.ended_well) else event.outcomes
        span = Span(episode=event.step.episode) if event.step else window.span
        self._where = RunFilter(
            span=replace(span, until=window.before.start) if window.before and not event.step else span,
            tasks=event.tasks or None,
            outcomes=None if self._outcomes == ATTEMPTED or event.step else self._outcomes,
            besides=[step.episode for step in (window.after, window.before) if step],
        )

    def steps(self, *, newest_first: bool = False, limit: int | None = None) -> list[Step]:
        return list(self._timeline.task_runs(self._where, newest_first=newest_first, limit=limit))

    def chosen(self) -> Step | None:
        position = self.event.position or -1
        runs = self.steps(newest_first=position < 0, limit=abs(position))
        return runs[-1] if len(runs) == abs(position) else None

    def count(self) -> int:
        return sum(counts.values()) if (counts := self._task_counts()) else self.total().count

    def total(self) -> Total:
        return self._timeline.run_total(self._where)

    def count_days(self) -> int:
        return len({local_day(run.start) for run in self.steps()})

    def deed_counts(self) -> dict[Deed, int]:
        return {Deed(task): count for task, count in self.action_counts().items()}

    def action_counts(self) -> dict[str, int]:
        counts = self._task_counts()
        return counts if counts and "" not in counts else self._timeline.run_counts(self._where)

    def extreme(self, *, longest: bool) -> Step | None:
        return self._timeline.extreme_run(self._where, longest=longest)

    def episodes(self) -> list[str]:
        return [run.episode for run in self.steps()]

    def other_attempts(self, limit: int = 3) -> tuple[Step, ...]:
        latest = self._timeline.task_runs(replace(self._where, outcomes=None), newest_first=True, limit=limit)
        return tuple(run for run in latest if run.outcome not in self._outcomes)

    def unchecked(self, step: Step) -> tuple[str, ...]:
        return ()

    def _task_counts(self) -> dict[str, int] | None:
        """The quick way, where it will do."""
        is_plain = self._where.outcomes is None and not self._where.besides
        return self._timeline.task_counts(self._where.span, self._where.tasks) if is_plain else None
