"""Jumps in localisation: the position on the map moves, and the robot does not."""

import cmath
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.sources.incidents.signs import joined, sign
from envqa.engine.stretches import union
from envqa.engine.world.entries import entries, stretches
from envqa.engine.world.positions import pose_in
from envqa.query.results import Incident, Stretch
from envqa.query.sources import IncidentKind
from envqa.records import Pose
from envqa.records.outlines.poses import LEAP, STRIDES
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.records.types import Shows

_DRIFT = 0.3  # of the way driven, which odometry may be out by
_UNBROKEN = 5 * SECOND  # over a longer pause, the robot may really have come so far
_SETTLING = 2 * SECOND


def is_localised(context: Context, span: Span) -> bool:
    pose = pose_in(context.timeline, span)
    return pose is not None and not (is_odometry(pose.frame_id) or is_geographic(pose.frame_id))


def jumps(context: Context, span: Span) -> Iterator[Incident]:
    times = _long_strides(context, span) if is_localised(context, span) else []
    spans = (replace(span, since=since, until=until) for since, until in times)
    return joined((leap for each in spans for leap in _leaps(context, each)), _SETTLING)


def _long_strides(context: Context, span: Span) -> list[Stretch]:
    """The only times that may have a leap, each from the odometry before it."""
    every = entries(STRIDES, context.timeline.pose_outline(STRIDES, span))
    odometry, on_maps = every["start"][every["frame"] == 0], np.flatnonzero(every["frame"])
    by_frame = every.take(on_maps[np.argsort(every["frame"][on_maps], kind="stable")])
    one, other = by_frame[:-1], by_frame[1:]
    is_long = np.hypot(other["x0"] - one["x1"], other["y0"] - one["y1"]) > 0.99 * LEAP
    is_long &= (one["frame"] == other["frame"]) & (one["run"] == other["run"])
    found: list[Stretch] = []
    for since, until in union(stretches(one["end"][is_long], other["start"][is_long] + 1)):
        reached = found[-1][1] - 1 if found else span.since
        if len(odometry) and odometry[0] < since:
            earlier = context.timeline.poses(replace(span, since=reached, until=since), newest_first=True)
            stamps = (each.stamp for each in earlier if is_odometry(each.frame_id) and not is_geographic(each.frame_id))
            since = next(stamps, reached or 0)
        found.append((since, until))
    return union(found)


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
        if abs(moved) <= LEAP:
            continue
        is_leap = pose.jumped and pose.stamp - before.stamp <= _UNBROKEN
        if then and odometry and then.run == pose.run and reset <= before.stamp:
            driven = _way(then, odometry)
            is_off = abs(moved - driven) > LEAP + _DRIFT * abs(driven) and abs(moved) > (1 + _DRIFT) * abs(driven)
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
