"""Which part of the reasoner answers which kind of query."""

from collections.abc import Callable

from envqa.engine import (
    conditions,
    gaps,
    goals,
    measures,
    occurrence,
    recounting,
    sight,
    stalls,
    tasks,
    troubles,
    world,
)
from envqa.engine.inquiry import Inquiry
from envqa.engine.record import Record
from envqa.engine.windows import UnanswerableError
from envqa.english.lexicon.senses import Senses
from envqa.english.parse.query import FAILED, Ask, Query
from envqa.english.parse.results import Result, Unknown
from envqa.records.timeline import Span, StepFilter, Timeline

_REASONERS: dict[Ask, Callable[[Inquiry], Result]] = {
    Ask.WHETHER: occurrence.whether,
    Ask.WHICH_HAPPENED: occurrence.which_happened,
    Ask.WHICH_FIRST: occurrence.which_in_order,
    Ask.WHICH_LATER: occurrence.which_in_order,
    Ask.WHICH_MORE: measures.compared,
    Ask.WHICH_LONGER: measures.compared,
    Ask.FIRST_TRY: measures.first_try,
    Ask.ROBOT_IS_AT: world.where_robot,
    Ask.BEFORE_OR_AFTER: occurrence.which_in_order,
    Ask.WHY: occurrence.why,
    Ask.STEPS: recounting.steps,
    Ask.WHAT: recounting.what,
    Ask.COUNT_THINGS: recounting.what,
    Ask.WHERE_DONE: recounting.where_done,
    Ask.COMMONEST: recounting.commonest,
    Ask.SUMMARY: recounting.summary,
    Ask.CURRENT: tasks.current,
    Ask.TASKS: tasks.tasks,
    Ask.COUNT_TASKS: tasks.tasks,
    Ask.WHEN: measures.when,
    Ask.WHEN_ENDED: measures.when,
    Ask.TIME_AGO: measures.ago,
    Ask.DAYS_AGO: measures.ago,
    Ask.COUNT: measures.count,
    Ask.COUNT_DAYS: measures.count_days,
    Ask.DURATION: measures.duration,
    Ask.LONGEST: measures.extreme,
    Ask.SHORTEST: measures.extreme,
    Ask.DISTANCE: measures.distance,
    Ask.DISTANCE_LEFT: goals.distance_left,
    Ask.DESTINATION: goals.destination,
    Ask.REACHED: goals.reached,
    Ask.PRESENT: sight.present,
    Ask.WHICH_PRESENT: sight.present,
    Ask.SEEN: sight.seen,
    Ask.WHEN_SEEN: sight.sighted,
    Ask.WHERE_SEEN: sight.sighted,
    Ask.COLOUR: sight.attribute,
    Ask.MATERIAL: sight.attribute,
    Ask.WHERE_IS: world.place_of,
    Ask.WHERE_ROBOT: world.where_robot,
    Ask.IS_AT: world.is_at,
    Ask.CONTENTS: world.contents,
    Ask.COUNT_PRESENT: world.count_present,
    Ask.HELD: world.held,
    Ask.IS_HELD: world.held,
    Ask.STATE: world.state,
    Ask.IS_STATE: world.state,
    Ask.WHICH_IN_STATE: conditions.which_in_state,
    Ask.TIME_IN_STATE: conditions.time_in_state,
    Ask.ROBOT_IS_IN_STATE: conditions.robot_in_state,
    Ask.LIQUID: world.state,
}


def needs_steps(query: Query) -> bool:
    """A log is taken as complete only if there is one."""
    is_about_sightings = _REASONERS[query.ask].__module__ in (conditions.__name__, sight.__name__, world.__name__)
    is_about_runs = query.event.is_task and query.ask in (Ask.TASKS, Ask.COUNT_TASKS)
    return query.ask in (Ask.HELD, Ask.IS_HELD) or not (
        is_about_sightings or is_about_runs or query.ask is Ask.DISTANCE
    )


def reason(query: Query, timeline: Timeline, senses: Senses, *, episode: str, now: int) -> Result:
    """`senses` gives the meaning of each action in the timeline. `episode` is an id, or empty for all of memory."""
    inquiry = Inquiry(query, Record(timeline, senses), episode, now)
    try:
        return gaps.allowing_for_gaps(inquiry, measures.unless_driven(inquiry, _from_the_records(inquiry)))
    except UnanswerableError as error:  # it names an episode or a time that cannot be placed
        return error.result


def _from_the_records(inquiry: Inquiry) -> Result:
    query, timeline = inquiry.query, inquiry.timeline
    try:
        if query.stuck:
            return stalls.stuck(inquiry)
        if query.levels and (lines := troubles.logged(inquiry)):
            return lines
        if needs_steps(query) and not timeline.has_steps(StepFilter(span=Span(episode=inquiry.base.episode))):
            errors = troubles.errors_in(inquiry, inquiry.base) if query.event.outcomes == FAILED else ()
            return Unknown(reason="No steps were recorded, so the log cannot tell.", readings=errors)
        return troubles.qualified(inquiry, _REASONERS[query.ask](inquiry))
    except UnanswerableError as error:
        return error.result
