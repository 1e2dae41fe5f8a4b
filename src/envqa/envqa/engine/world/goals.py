"""What the poses tell of a goal whose outcome was not recorded."""

import math

from envqa.engine.context import Context
from envqa.engine.world.positions import is_inferred
from envqa.query.senses import Effect
from envqa.records import Pose, Step
from envqa.records.points import ARRIVED_METRES, is_odometry, point_of
from envqa.records.timeline import Span, StepFilter


def short_of_goal(context: Context, step: Step) -> Pose | None:
    """Where a goal without an outcome left the robot, provided that its poses show that it never came there."""
    meaning = context.meaning(step)
    target, last = point_of(meaning.target), None
    if meaning.effect is not Effect.GO or not (target or (step.action == "navigate" and meaning.target)):
        return None  # only those names come from the same map as a pose's
    for pose in context.timeline.poses(span_of(context, step)):
        if pose.place == meaning.target or (
            target and not is_odometry(pose.frame_id) and math.dist(target, (pose.x, pose.y)) <= ARRIVED_METRES
        ):
            return None
        last = last if is_odometry(pose.frame_id) else pose
    return last if is_inferred(step) else None


def span_of(context: Context, step: Step) -> Span:
    """Without an end, it lasts until the next of its kind."""
    following = next(context.timeline.steps(StepFilter(actions=[step.action], after=step), limit=1), None)
    end = step.end or (following.start if following else None)
    return Span(episode=step.episode or None, since=step.start, until=end and end + 1)
