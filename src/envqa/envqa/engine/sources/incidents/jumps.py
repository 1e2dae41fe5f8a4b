"""Jumps in localisation: the position on the map moves, and the robot does not."""

import cmath
from collections.abc import Iterator

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.sources.incidents.signs import joined, sign
from envqa.engine.world.positions import pose_in
from envqa.query.results import Incident
from envqa.query.sources import IncidentKind
from envqa.records import Pose
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.records.types import Shows

_LEAP = 0.6  # metres
_DRIFT = 0.3  # of the way driven, which odometry may be out by
_UNBROKEN = 5 * SECOND  # over a longer pause, the robot may really have come so far
_SETTLING = 2 * SECOND


def is_localised(context: Context, span: Span) -> bool:
    pose = pose_in(context.timeline, span)
    return pose is not None and not (is_odometry(pose.frame_id) or is_geographic(pose.frame_id))


def jumps(context: Context, span: Span) -> Iterator[Incident]:
    return joined(_leaps(context, span) if is_localised(context, span) else (), _SETTLING)


def _leaps(context: Context, span: Span) -> Iterator[Incident]:
    odometry: Pose | None = None
    last: dict[str, tuple[Pose, Pose | None]] = {}  # on each map, with the odometry of that moment
    reset = 0
    for pose in context.timeline.poses(span):
        if is_geographic(pose.frame_id):  # a fix wanders, and tells nothing of which way the robot faces
            continue
        if is_odometry(pose.frame_id):
            odometry, reset = pose, pose.stamp if pose.jumped else reset
            continue
        before, then = last.get(pose.frame_id, (None, None))
        last[pose.frame_id] = pose, odometry
        if before is None or (before.run, before.episode) != (pose.run, pose.episode):
            continue
        moved = _way(before, pose)
        if abs(moved) <= _LEAP:
            continue
        is_leap = pose.jumped and pose.stamp - before.stamp <= _UNBROKEN
        if then and odometry and then.run == pose.run and reset <= before.stamp:
            driven = _way(then, odometry)
            is_off = abs(moved - driven) > _LEAP + _DRIFT * abs(driven) and abs(moved) > (1 + _DRIFT) * abs(driven)
            is_leap |= is_off and _was_heard(context, odometry, before.stamp, pose.stamp)
            moved -= driven
        if is_leap:
            yield replace(sign(IncidentKind.LOCALISATION_JUMP, pose, about=pose.source), metres=round(abs(moved), 2))


def _way(start: Pose, end: Pose) -> complex:
    """As seen from the start, so that it is the same in every frame."""
    return complex(end.x - start.x, end.y - start.y) * cmath.exp(-1j * start.yaw)


def _was_heard(context: Context, odometry: Pose, since: int, until: int) -> bool:
    """Odometry keeps no poses while the robot stands, and none while it is silent."""
    found = context.timeline.coverage(Span(since=since, until=until + 1), [Shows.POSES])
    own = [each for each in found if each.source == odometry.source or not odometry.source]
    return not found or any(each.loss is None and each.start <= since and until <= each.end for each in own)
