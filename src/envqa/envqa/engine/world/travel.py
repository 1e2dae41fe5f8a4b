"""How far the robot went, by its poses."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise

from msgspec import structs

from envqa.engine.context import Context
from envqa.records import Pose
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span

_CLIMB = 0.5  # metres
_STRIDE = 1.0
_STRAY_GPS = 10.0
_MOVING = SECOND * 5 // 4  # a robot that moves has a pose at least this often
_NAMED = 0.02  # of the distance, that a source must have measured

_Point = tuple[int, float, float, float]


@dataclass
class _Path:
    first: Pose
    last: Pose
    points: list[_Point] = field(default_factory=list)

    @property
    def track(self) -> tuple[str, str]:
        return self.first.frame_id, self.last.source

    @property
    def preference(self) -> tuple[object, ...]:
        """Odometry is smooth, unless it is all zeros."""
        is_blank = bool(self.first.source) and not any(x or y for _, x, y, _ in self.points)
        return is_blank, is_geographic(self.first.frame_id), not is_odometry(self.first.frame_id), self.track

    def overlaps(self, other: "_Path") -> bool:
        is_same_run = self.first.episode == other.first.episode or self.first.run == other.first.run != 0
        return is_same_run and self.first.stamp < other.last.stamp and other.first.stamp < self.last.stamp

    def beyond(self, others: list["_Path"]) -> Iterator[list[_Point]]:
        """Its parts from before those began or after they ended, where it is more than noise."""
        times, least = iter(sorted((o.first.stamp, o.last.stamp) for o in others)), _STRIDE
        least = _STRAY_GPS if is_geographic(self.first.frame_id) else least
        stretch, passed = next(times, None), 0

        def side(point: _Point) -> int | None:
            nonlocal stretch, passed
            while stretch and stretch[1] <= point[0]:
                stretch, passed = next(times, None), passed + 1
            return None if stretch and stretch[0] < point[0] else passed

        for number, group in groupby(self.points, side):
            points = [] if number is None else list(group)
            if any(math.dist(point[1:], points[0][1:]) > least for point in points):
                yield points


def _length(points: list[_Point]) -> float:
    """A wheeled robot's bumps are no part of its way."""
    end = 4 if any(abs(point[3] - points[0][3]) > _CLIMB for point in points) else 3
    return sum(math.dist(one[1:end], other[1:end]) for one, other in pairwise(points))


def _goes_on(last: Pose, pose: Pose) -> bool:
    """A simulator puts the robot anywhere for a new episode, while a real one just drives on."""
    if pose.episode == last.episode:
        return not pose.jumped
    is_next = pose.stamp - last.stamp <= _MOVING and math.dist((pose.x, pose.y), (last.x, last.y)) <= _STRIDE
    return is_next and pose.run == last.run != 0 and not pose.jumped


class Travel:
    """Nothing is counted over a jump, and a path that two sources saw counts once."""

    def __init__(self) -> None:
        self.runs: dict[int, None] = {}
        self._metres: dict[str, float] = {}  # by source

    @property
    def metres(self) -> float | None:
        """None without two poses to join."""
        return sum(self._metres.values()) if self._metres else None

    @property
    def sources(self) -> tuple[str, ...]:
        least = _NAMED * (self.metres or 0)
        return tuple(name for name, metres in Counter(self._metres).most_common() if name and metres >= least)

    def add(self, poses: Iterable[Pose]) -> None:
        counted: dict[tuple[str, str], list[_Path]] = {}
        for path in sorted(self._paths(poses), key=lambda path: path.preference):
            others = (other for track, chosen in counted.items() if track != path.track for other in chosen)
            rivals, source = list(filter(path.overlaps, others)), path.last.source
            parts = [path.points] if not rivals else list(path.beyond(rivals)) if source else []
            if parts:
                counted.setdefault(path.track, []).append(path)
                self._metres[source] = self._metres.get(source, 0) + sum(map(_length, parts))

    def _paths(self, poses: Iterable[Pose]) -> list[_Path]:
        paths, latest = list[_Path](), dict[str, _Path]()
        for pose in poses:
            path = latest.get(pose.frame_id)
            if path is None or not _goes_on(path.last, pose):
                path = latest[pose.frame_id] = _Path(pose, pose)
            elif len(path.points) == 1:
                paths.append(path)
                self.runs[pose.run] = None
            path.last = pose
            path.points.append((pose.stamp, pose.x, pose.y, pose.z))
        return paths


def to_the_edges(context: Context, poses: Iterable[Pose], span: Span) -> Iterator[Pose]:
    """With where the robot was just as the span began and ended, since few poses are kept."""
    rest = iter(poses)
    if first := next(rest, None):
        since, until = (_at(context.of(first), span, stamp) for stamp in (span.since, span.until))
        yield from chain(since, [first], rest, until)


def _at(context: Context, span: Span, stamp: int | None) -> Iterator[Pose]:
    if not stamp:
        return
    before: dict[str, Pose] = {}
    around = structs.replace(span, since=stamp - _MOVING, until=min(stamp + _MOVING, END_OF_TIME))
    for pose in context.timeline.poses(around):
        if pose.stamp < stamp:
            before[pose.frame_id] = pose
        elif (last := before.pop(pose.frame_id, None)) and pose.source and _goes_on(last, pose):
            share = (stamp - last.stamp) / (pose.stamp - last.stamp)
            x, y, z = (a + (b - a) * share for a, b in ((last.x, pose.x), (last.y, pose.y), (last.z, pose.z)))
            yield replace(pose, stamp=stamp, x=x, y=y, z=z)
