"""Where the robot was going, and whether it got there."""

import math
from dataclasses import replace

from envqa.engine.inquiry import Inquiry
from envqa.engine.positions import is_inferred, pose_in
from envqa.engine.windows import UnanswerableError, Window
from envqa.english.lexicon.senses import Effect
from envqa.english.parse.query import ATTEMPTED, RUNNING, Event
from envqa.english.parse.results import Distance, Names, Result, Unknown, Verdict, Whereabouts
from envqa.records import Outcome, Pose, Step
from envqa.records.points import ARRIVED_METRES, is_odometry, point_of
from envqa.records.timeline import Span, StepFilter

NO_OUTCOME = "How it ended was not recorded."


def _the_goal(inquiry: Inquiry) -> Step:
    """The latest attempt to go anywhere, however it ended. For a robot that goes nowhere, its latest goal."""
    event, period = replace(inquiry.query.event, outcomes=ATTEMPTED), inquiry.query.scope.period
    step = inquiry.matches(event).chosen()
    if period and period.since and (period.point or not step):
        until_then = Window.of(Span(episode=inquiry.base.episode, until=(period.point or period.since) + 1))
        earlier = inquiry.matches(event, until_then).chosen()
        step = earlier if earlier and (earlier.end is None or earlier.end > period.since) else step
    if step is None and not inquiry.record.actions_with(Effect.GO):
        step = inquiry.matches(Event(outcomes=ATTEMPTED, position=event.position)).chosen()
        step = step if step and is_inferred(step) else None
    if step is None:
        raise UnanswerableError(Unknown(reason="I have no record of a goal."))
    return step


def destination(inquiry: Inquiry) -> Result:
    step = _the_goal(inquiry)
    if inquiry.query.event.outcomes == RUNNING and step.outcome not in (Outcome.RUNNING, Outcome.UNKNOWN):
        return Names(names=(), attempts=(step,))
    target = inquiry.record.meaning(step).destination
    if not target:
        return Unknown(reason="Its destination was not recorded.", basis=(step,))
    return Whereabouts(thing="", places=(target,), basis=(step,))


def reached(inquiry: Inquiry) -> Result:
    step = _the_goal(inquiry)
    if step.outcome is not Outcome.UNKNOWN:
        return Verdict(holds=step.outcome is Outcome.SUCCEEDED, basis=(step,))
    pose = short_of_goal(inquiry, step)
    return Verdict(holds=False, basis=(step,), readings=(pose,)) if pose else Unknown(reason=NO_OUTCOME, basis=(step,))


def distance_left(inquiry: Inquiry) -> Result:
    step = _the_goal(inquiry)
    target = point_of(inquiry.record.meaning(step).destination)
    pose = pose_in(inquiry.timeline, inquiry.instant.past if inquiry.instant.stamp else span_of(inquiry, step))
    if target is None or pose is None or is_odometry(pose.frame_id):
        return Unknown(reason="That needs the goal's coordinates and mine, on one map.", basis=(step,))
    return Distance(metres=math.dist(target, (pose.x, pose.y)), basis=(step,), readings=(pose,))


def short_of_goal(inquiry: Inquiry, step: Step) -> Pose | None:
    """Where a goal without an outcome left the robot, provided that its poses show that it never came there."""
    meaning = inquiry.record.meaning(step)
    target, last = point_of(meaning.target), None
    if meaning.effect is not Effect.GO or not (target or (step.action == "navigate" and meaning.target)):
        return None  # only those names come from the same map as a pose's
    for pose in inquiry.timeline.poses(span_of(inquiry, step)):
        if pose.place == meaning.target or (
            target and not is_odometry(pose.frame_id) and math.dist(target, (pose.x, pose.y)) <= ARRIVED_METRES
        ):
            return None
        last = last if is_odometry(pose.frame_id) else pose
    return last if is_inferred(step) else None


def span_of(inquiry: Inquiry, step: Step) -> Span:
    """Without an end, it lasts until the next of its kind."""
    following = next(inquiry.timeline.steps(StepFilter(actions=[step.action], after=step), limit=1), None)
    end = step.end or (following.start if following else None)
    return Span(episode=step.episode or None, since=step.start, until=end and end + 1)
