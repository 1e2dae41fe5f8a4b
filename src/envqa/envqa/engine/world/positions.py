"""Where the robot was, by its poses."""

import cmath
import math
from bisect import bisect_right
from dataclasses import replace

from msgspec import Struct

from envqa.query.results import Item
from envqa.records import Pose, Step
from envqa.records.outlines.poses import STALE, has_left
from envqa.records.points import is_geographic, is_odometry, position_name
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import INFERRED

_LOOKED_AT = 600  # over a minute of odometry; localisation that is any older than that has stopped


class Whereabouts(Struct, frozen=True, kw_only=True):
    thing: str  # empty for the robot
    places: tuple[str, ...]  # from the innermost outwards
    basis: tuple[Item, ...] = ()

    @property
    def step(self) -> Step:
        return next(item for item in self.basis if isinstance(item, Step))


def is_inferred(step: Step) -> bool:
    return step.source.startswith(INFERRED)


def pose_in(timeline: Timeline, span: Span, *, last: bool = True) -> Pose | None:
    """The last or the first: on the map if possible, and else by GPS."""
    nearest = farthest = None
    for pose in timeline.poses(span, newest_first=last, limit=_LOOKED_AT):
        if not is_odometry(pose.frame_id) or is_geographic(pose.frame_id):
            if last and nearest and farthest and has_left(pose, farthest, nearest):
                break
            return pose
        nearest, farthest = nearest or pose, pose
    episode = timeline.episode(nearest.episode) if nearest and nearest.episode and not nearest.place else None
    is_simulated = episode is not None and bool(episode.renderer or not episode.run)
    return None if is_simulated else nearest  # a simulator's steps say it better


def pose_during(timeline: Timeline, step: Step) -> Pose | None:
    """At its end or, where that was not recorded, at its start."""
    return pose_then(timeline, step.episode or None, step.end or step.start)


def pose_then(timeline: Timeline, episode: str | None, stamp: int) -> Pose | None:
    """Where a run left the robot says nothing of a moment after that run."""
    pose = pose_in(timeline, Span(episode=episode, until=stamp + 1))
    until = pose and timeline.part_of(pose.run).until
    return pose if not until or stamp < until else None


def whereabouts(pose: Pose) -> Whereabouts:
    return Whereabouts(thing="", places=(pose.place or position_name(pose.frame_id, pose.x, pose.y),), basis=(pose,))


def reckoned(timeline: Timeline, pose: Pose, stamp: int) -> Pose:
    """A localiser speaks only now and then. Odometry tells how the robot went on from its pose until that moment."""
    if is_odometry(pose.frame_id) or is_geographic(pose.frame_id) or pose.place or not pose.source:
        return pose
    span = Span(since=pose.stamp - 2 * SECOND, until=min(stamp, pose.stamp + STALE) + 2 * SECOND)
    track = [
        each
        for each in timeline.poses(span)
        if each.run == pose.run and is_odometry(each.frame_id) and not is_geographic(each.frame_id)
    ]
    if not track or track[0].stamp > pose.stamp or any(each.jumped for each in track[1:]):
        return pose
    (then, yaw), (now, _) = _between(track, pose.stamp), _between(track, stamp)
    way = (now - then) * cmath.rect(1, pose.yaw - yaw)
    return replace(pose, x=pose.x + way.real, y=pose.y + way.imag)


def _between(track: list[Pose], stamp: int) -> tuple[complex, float]:
    """The point and the yaw at a moment after the track's start."""
    at = bisect_right(track, stamp, key=lambda pose: pose.stamp)
    one, other = track[at - 1], track[min(at, len(track) - 1)]
    # A moving robot has a pose each second, so it stood for the rest of a longer pause.
    since = max(one.stamp, other.stamp - SECOND)
    share = max(stamp - since, 0) / (other.stamp - since) if other is not one else 0
    point = complex(one.x + share * (other.x - one.x), one.y + share * (other.y - one.y))
    return point, one.yaw + share * math.remainder(other.yaw - one.yaw, math.tau)
