"""A log is complete, except where records were forgotten or dropped."""

from dataclasses import replace

from envqa.engine.inquiry import Inquiry
from envqa.english.parse.query import Ask, Query
from envqa.english.parse.results import Count, Distance, Logged, Names, Result, Steps, Summary, Unknown, Verdict
from envqa.records.timeline import Loss, SightingFilter, Span, StepFilter, Timeline

_CAUSES = {Loss.FORGOTTEN: "was forgotten", Loss.DROPPED: "was dropped to keep within the disk budget"}
_OF_SIGHT = (Ask.PRESENT, Ask.WHICH_PRESENT, Ask.SEEN, Ask.WHEN_SEEN, Ask.WHERE_SEEN)
_OF_ONE_MOMENT = (
    Ask.CURRENT,
    Ask.DAYS_AGO,
    Ask.DISTANCE_LEFT,
    Ask.HELD,
    Ask.IS_AT,
    Ask.IS_HELD,
    Ask.IS_STATE,
    Ask.REACHED,
    Ask.ROBOT_IS_AT,
    Ask.ROBOT_IS_IN_STATE,
)


def allowing_for_gaps(inquiry: Inquiry, result: Result) -> Result:
    """`unknown` where nothing is left of the time that was asked about, and a caveat where a part is gone."""
    if isinstance(result, Verdict) and result.holds and result.count is None:
        return result
    timeline, span, kind = inquiry.timeline, inquiry.base, _kind_needed(inquiry.query, result)
    loss = timeline.loss(span, kind)
    if loss is None:
        return result
    # Forgetting takes every kind of record, so any that is left shows that it took only a part.
    witnesses = (kind,) if loss is Loss.DROPPED else ("steps", "poses", "sightings", "notes")
    if not any(_has(timeline, witness, span) for witness in witnesses):
        return Unknown(reason=f"My record of that time {_CAUSES[loss]}, so I cannot tell.")
    if _needs_all(inquiry.query, result):
        return replace(result, caveat=f"Part of my record {_CAUSES[loss]}, and this leaves it out.")
    return result


def _kind_needed(query: Query, result: Result) -> str:
    if isinstance(result, Logged) or (query.levels and isinstance(result, Unknown)):
        return "notes"
    if query.ask is Ask.DISTANCE or (query.ask is Ask.WHERE_ROBOT and not result.steps):
        return "poses"
    return "sightings" if query.ask in _OF_SIGHT and not result.steps else "steps"


def _has(timeline: Timeline, kind: str, span: Span) -> bool:
    match kind:
        case "steps":
            return timeline.has_steps(StepFilter(span=span))
        case "sightings":
            return any(timeline.sightings(SightingFilter(span=span), limit=1))
    return any((timeline.poses if kind == "poses" else timeline.notes)(span, limit=1))


def _needs_all(query: Query, result: Result) -> bool:
    """A denial, a count, a list or a first time does. The latest step of its kind, or a state, does not."""
    if query.ask in _OF_ONE_MOMENT:
        return False
    if isinstance(result, Verdict | Count | Distance | Logged | Summary):
        return True
    if isinstance(result, Unknown):
        return result.missing is not None
    if isinstance(result, Steps | Names) and (query.scope.period or not result.basis):
        return True
    return bool(query.every or query.total or (query.event.position or query.position or 0) > 0)
