"""When `auto` goes on from the log to the camera. That is told by the query and its result, and by no word."""

from envqa.answering.base import Turn
from envqa.query.measures import Exists, Records
from envqa.query.queries import AROUND, Aspect, PerRobot, Query, Select, State, Verify, parts_of, sources_of
from envqa.query.sources import RUNNING, Sightings, Steps, Tasks
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline


def cameras_due(turn: Turn, timeline: Timeline) -> tuple[str, ...]:
    """A model replies to anything, so none is handed a question that was not read, or that a frame could not answer."""
    if turn.reading is None or (result := turn.result) is None or isinstance(turn.reading.query, PerRobot):
        return ()
    query = turn.reading.query
    if isinstance(query, Verify):
        return ("perceived",)
    is_negative = not result.rows or result.is_denial
    if not is_negative or _is_of_the_present(query):
        return ()
    episode = timeline.episode(turn.question.episode or "latest")
    span = Span(episode=episode.id if episode else None)
    is_of_contents = isinstance(query, State) and query.aspect is Aspect.CONTENTS and bool(query.subject)
    # A log without sightings finds nothing on any table that the robot itself put nothing on.
    is_blind = is_of_contents and not any(timeline.sightings(SightingFilter(), limit=1))
    is_unlogged = not timeline.has_steps(StepFilter(span=span))
    has_just_begun = is_unlogged and episode and episode.end is None and timeline.has_steps(StepFilter())
    if has_just_begun and all(isinstance(source, Steps) for source in sources_of(query)) and not is_about_sight(query):
        return ()  # a robot that logs its steps has yet to take one
    if not (result.cause or is_blind or (not result.rows and is_unlogged)):
        return ()
    is_aided = not is_unlogged and any(timeline.sightings(SightingFilter(span=span), limit=1))
    fits = {
        "perceived": not is_aided,
        "t5": _is_of_deeds_or_things(query) and bool(turn.request),
        "vlm": is_about_sight(query) or (_is_of_steps(query) and bool(timeline.signals())),  # a gripper's marks grasps
    }
    return tuple(name for name in fits if fits[name])


def is_about_sight(query: Query) -> bool:
    if isinstance(query, State):
        return bool(query.subject) or query.aspect in AROUND
    return any(isinstance(source, Sightings) for source in sources_of(query))


def _is_of_steps(query: Query) -> bool:
    return isinstance(query, State) or (isinstance(query, Select) and isinstance(query.source, Steps))


def _is_of_the_present(query: Query) -> bool:
    """Frames show what was done, and not what is still under way."""
    return any(isinstance(source, Steps | Tasks) and source.outcomes == RUNNING for source in sources_of(query))


def _is_of_deeds_or_things(query: Query) -> bool:
    """Whether, which, and in what order: DeChant's questions."""
    return all(isinstance(part, Select) and part.measure in (Exists(), Records()) for part in parts_of(query))
