"""Episodes as runs of their tasks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from envqa.language.query import ATTEMPTED, DONE, Event
from envqa.language.results import TaskRun
from envqa.reasoning.record import Record
from envqa.reasoning.windows import Window, end_of
from envqa.records import Episode, Outcome, Step
from envqa.records.pddl import Deed
from envqa.records.stamps import has_clock
from envqa.records.timeline import Span, StepFilter, Tally, Timeline


def run_of(episode: Episode, timeline: Timeline) -> TaskRun:
    """It lasts from its first step's start to its last step's end, and went as its last step went."""
    where = StepFilter(span=Span(episode=episode.id), top_level=True)
    first, last = (next(timeline.steps(where, newest_first=way, limit=1), None) for way in (False, True))
    return TaskRun(
        id=episode.id,
        action=episode.task or episode.label or episode.id,
        episode=episode.id,
        start=first.start if first else episode.start,
        end=(None if last.outcome is Outcome.RUNNING else end_of(last)) if last else episode.end,
        outcome=last.outcome if last else Outcome.RUNNING if episode.end is None else Outcome.SUCCEEDED,
        reason=last.reason if last else "",
    )


class Runs:
    """The runs of a task within a window. It answers as Matches does, so that tasks can be asked about as steps can."""

    def __init__(self, record: Record, event: Event, window: Window, *, is_claim: bool = False) -> None:
        self._timeline, self._window, self.event = record.timeline, window, event
        # Lists, counts and times are of all the runs that were taken on. "Did you" asks that one ended well.
        self._outcomes = ATTEMPTED if event.outcomes == DONE and not (is_claim or event.ended_well) else event.outcomes

    def steps(self, *, newest_first: bool = False, limit: int | None = None) -> list[Step]:
        runs = (run for run in self._runs(newest_first) if run.outcome in self._outcomes or self.event.step)
        return list(islice(runs, limit))

    def chosen(self) -> Step | None:
        position = self.event.position or -1
        runs = self.steps(newest_first=position < 0, limit=abs(position))
        return runs[-1] if len(runs) == abs(position) else None

    def count(self) -> int:
        if self._outcomes == ATTEMPTED and not (self.event.step or self._window.after or self._window.before):
            return sum(self._timeline.task_counts(self._window.span, self.event.tasks or None).values())
        return len(self.steps())

    def tally(self) -> list[Tally]:
        tallies = []
        for run in self.steps():
            is_timed = run.end is not None and has_clock(run.start)
            tallies.append(Tally(Deed(run.action), run.outcome, 1, is_timed, (end_of(run) - run.start) * is_timed))
        return tallies

    def episodes(self) -> list[str]:
        return [run.episode for run in self.steps()]

    def other_attempts(self, limit: int = 3) -> tuple[Step, ...]:
        return tuple(run for run in islice(self._runs(True), limit) if run.outcome not in self._outcomes)

    def unchecked(self, step: Step) -> tuple[str, ...]:
        return ()

    def _runs(self, newest_first: bool) -> Iterator[TaskRun]:
        window = self._window
        span = Span(episode=self.event.step.episode) if self.event.step else window.span
        if window.before and not self.event.step:
            span = replace(span, until=window.before.start)
        anchors = {step.episode for step in (window.after, window.before) if step}
        episodes = self._timeline.runs(span, self.event.tasks or None, newest_first=newest_first)
        return (run_of(episode, self._timeline) for episode in episodes if episode.id not in anchors)
