"""Runs: the bags, logs and stretches of live recording that a memory was made from."""

from collections.abc import Iterator
from typing import Any

from envqa.engine.selection import Selection
from envqa.engine.sources.incidents.alarms import alarms
from envqa.engine.sources.silences import has_steps
from envqa.query.base import Field
from envqa.query.results import Cause, Item, UnknownError, WholeRun
from envqa.query.senses import Category
from envqa.query.sources import IncidentKind, Runs
from envqa.records import Outcome, Run
from envqa.records.timeline import Span, StepFilter


class RunSelection(Selection[Runs, WholeRun]):
    """Each is one long step, as a task is. A period has those that overlap it."""

    def read(self, newest_first: bool, limit: int | None) -> Iterator[WholeRun]:
        source, window = self.source, self.window
        anchors = [anchor.run for anchor in (window.after, window.before) if anchor]
        for run in self.timeline.runs(window.of_stamps(with_edge=False), newest_first=newest_first):
            is_named = all(names is None or run.id in names for names in (source.names, source.ids))
            if run.id and is_named and run.run not in anchors:
                record = self._as_step(run)
                if record.outcome in (source.outcomes or Outcome):
                    yield record

    def _as_step(self, run: Run) -> WholeRun:
        span = Span(part=self.timeline.part_of(run.run))
        knocks = self.context.actions_of(Category.COLLISION)  # which "succeed", though nothing was achieved
        tried = self.context.senses.keys() - knocks if knocks else None
        last = self.context.last_step(StepFilter(span=span, actions=tried, top_level=True))
        outcome, reason = (last.outcome, last.reason) if last else (Outcome.UNKNOWN, "")
        mishaps = StepFilter(span=span, top_level=True, outcomes=[Outcome.FAILED])
        if failure := self.context.last_step(mishaps):
            outcome, reason = Outcome.FAILED, failure.reason
        elif outcome is Outcome.SUCCEEDED and any(
            alarms(self.context.within(span.part), IncidentKind.COLLISION, span, by_reasons=False)
        ):
            outcome, reason = Outcome.FAILED, IncidentKind.COLLISION
        return WholeRun(
            id=run.id,
            action=run.id,
            episode=run.id,
            start=run.start,
            end=run.end,
            outcome=outcome,
            reason=reason,
            run=run.run,
        )

    def require_coverage(self) -> tuple[Item, ...]:
        """Only steps say how a run went."""
        if self.source.outcomes and not has_steps(self.context, self.window):
            raise UnknownError(Cause.NO_STEPS)
        return ()

    def value(self, record: WholeRun, field: Field) -> Any:
        return super().value(record, Field.NAME if field is Field.TASK else field)

    def own_value(self, record: WholeRun, field: Field) -> Any:
        return {Field.OUTCOME: record.outcome, Field.REASON: record.reason}.get(field, record.action)
