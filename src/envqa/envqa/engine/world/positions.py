"""Where the robot was and how far it went, by its poses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from envqa.query.results import Item
from envqa.records import Pose, Step
from envqa.records.points import is_odometry, point_name
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import INFERRED

_LOOKED_AT = 600  # a minute of odometry; localisation that is any older than that has stopped
_CLIMB = 0.5  # metres
_STRIDE = 1.0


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
    """The last or the first, on the map if possible."""
    nearest = None
    for pose in timeline.poses(span, newest_first=last, limit=_LOOKED_AT):
        if not is_odometry(pose.frame_id):
            return pose
        nearest = nearest or pose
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
    return Whereabouts(thing="", places=(pose.place or point_name(pose.x, pose.y),), basis=(pose,))


@dataclass
class _Path:
    first: Pose
    last: Pose
    over_ground: float = 0.0
    through_air: float = 0.0
    height: float = 0.0  # the farthest that it came above or below its start

    @property
    def metres(self) -> float:
        """A wheeled robot's bumps are no part of its way."""
        return self.through_air if self.height > _CLIMB else self.over_ground

    def extend(self, pose: Pose) -> None:
        level = math.hypot(pose.x - self.last.x, pose.y - self.last.y)
        self.over_ground += level
        self.through_air += math.hypot(level, pose.z - self.last.z)
        self.height, self.last = max(self.height, abs(pose.z - self.first.z)), pose

    def overlaps(self, other: "_Path") -> bool:
        is_same_run = self.first.episode == other.first.episode or self.first.run == other.first.run != 0
        return is_same_run and self.first.stamp < other.last.stamp and other.first.stamp < self.last.stamp


def _goes_on(last: Pose, pose: Pose) -> bool:
    """A simulator puts the robot anywhere for a new episode, while a real one just drives on."""
    is_next = pose.stamp - last.stamp <= SECOND and math.dist((pose.x, pose.y), (last.x, last.y)) <= _STRIDE
    return pose.episode == last.episode or (is_next and pose.run == last.run != 0)


def metres_along(poses: Iterable[Pose], runs: dict[int, None]) -> float | None:
    """None without two poses to join. Nothing is counted over a jump, and a path that two frames saw counts once.

    The runs in which it was driven are added to `runs`.
    """
    paths: list[_Path] = []
    latest: dict[str, _Path] = {}
    for pose in poses:
        path = latest.get(pose.frame_id)
        if path is None or pose.jumped or not _goes_on(path.last, pose):
            latest[pose.frame_id] = _Path(pose, pose)
            continue
        if path.last is path.first:
            paths.append(path)
            runs[pose.run] = None
        path.extend(pose)
    counted: dict[str, list[_Path]] = {}
    for path in sorted(paths, key=lambda path: (not is_odometry(path.first.frame_id), path.first.frame_id)):
        others = (other for frame, chosen in counted.items() if frame != path.first.frame_id for other in chosen)
        if not any(map(path.overlaps, others)):
            counted.setdefault(path.first.frame_id, []).append(path)
    return sum(path.metres for chosen in counted.values() for path in chosen) if paths else None
