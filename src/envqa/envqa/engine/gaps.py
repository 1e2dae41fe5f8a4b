"""A log is complete, except where records were forgotten or dropped."""

from msgspec.structs import replace

from envqa.query.results import Cause, Gap, Result
from envqa.records.timeline import Loss, SightingFilter, Span, StepFilter, Timeline


def with_gaps(timeline: Timeline, span: Span, kind: str, result: Result, *, needs_all: bool) -> Result:
    """Unknown where nothing is left of the span. Otherwise the gap is told, if the result rests on all of it."""
    if (loss := timeline.loss(span, kind)) is None:
        return result
    # Forgetting takes every kind of record, so any that is left shows that it took only a part.
    witnesses = (kind,) if loss is Loss.DROPPED else ("steps", "poses", "sightings", "notes")
    if not any(_has(timeline, witness, span) for witness in witnesses):
        return Result(cause=Cause.LOST, gaps=(Gap(kind, loss),))
    return replace(result, gaps=(Gap(kind, loss),)) if needs_all else result


def _has(timeline: Timeline, kind: str, span: Span) -> bool:
    match kind:
        case "steps":
            return timeline.has_steps(StepFilter(span=span))
        case "sightings":
            return any(timeline.sightings(SightingFilter(span=span), limit=1))
    return any((timeline.poses if kind == "poses" else timeline.notes)(span, limit=1))
