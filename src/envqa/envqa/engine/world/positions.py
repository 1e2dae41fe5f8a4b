"""Where the robot was, by its poses."""

import math

from msgspec import Struct

from envqa.query.results import Item
from envqa.records import Pose, Step
from envqa.records.points import is_geographic, is_odometry, position_name
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import INFERRED

_LOOKED_AT = 600  # over a minute of odometry; localisation that is any older than that has stopped
_STALE = 5 * SECOND
_LEFT_METRES = 1.0
_LEFT_GPS_METRES = 15.0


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


def has_left(placed: Pose, first: Pose, last: Pose) -> bool:
    """Whether odometry, from `first` to `last`, shows that the robot drove on after its position was last known."""
    least = _LEFT_GPS_METRES if is_geographic(placed.frame_id) else _LEFT_METRES
    is_far = math.dist((first.x, first.y), (last.x, last.y)) > least
    return bool(last.source) and is_far and last.stamp - placed.stamp > _STALE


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
