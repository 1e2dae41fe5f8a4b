"""Which part of the reasoner answers which kind of query."""

from collections.abc import Callable

from envqa.language.query import Ask, Query
from envqa.language.results import Result
from envqa.language.senses import Senses
from envqa.reasoning import measures, occurrence, recounting, sight, world
from envqa.reasoning.inquiry import Inquiry
from envqa.reasoning.record import Record
from envqa.reasoning.windows import UnanswerableError
from envqa.records.timeline import Timeline

_REASONERS: dict[Ask, Callable[[Inquiry], Result]] = {
    Ask.WHETHER: occurrence.whether,
    Ask.WHICH_HAPPENED: occurrence.which_happened,
    Ask.WHICH_FIRST: occurrence.which_in_order,
    Ask.WHICH_LATER: occurrence.which_in_order,
    Ask.WHICH_MORE: measures.compared,
    Ask.WHICH_LONGER: measures.compared,
    Ask.FIRST_TRY: measures.first_try,
    Ask.ROBOT_IS_AT: world.where_robot,
    Ask.WHY: occurrence.why,
    Ask.STEPS: recounting.steps,
    Ask.WHAT: recounting.what,
    Ask.COUNT_THINGS: recounting.what,
    Ask.WHERE_DONE: recounting.where_done,
    Ask.COMMONEST: recounting.commonest,
    Ask.SUMMARY: recounting.summary,
    Ask.CURRENT: recounting.current,
    Ask.TASKS: recounting.tasks,
    Ask.COUNT_TASKS: recounting.tasks,
    Ask.WHEN: measures.when,
    Ask.WHEN_ENDED: measures.when,
    Ask.TIME_AGO: measures.ago,
    Ask.DAYS_AGO: measures.ago,
    Ask.COUNT: measures.count,
    Ask.DURATION: measures.duration,
    Ask.LONGEST: measures.extreme,
    Ask.SHORTEST: measures.extreme,
    Ask.DISTANCE: measures.distance,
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
    Ask.LIQUID: world.state,
}


def reason(query: Query, timeline: Timeline, senses: Senses, *, episode: str, now: int) -> Result:
    """`senses` gives the meaning of each action in the timeline. `episode` is an id, or empty for all of memory."""
    try:
        return _REASONERS[query.ask](Inquiry(query, Record(timeline, senses), episode, now))
    except UnanswerableError as error:
        return error.result
