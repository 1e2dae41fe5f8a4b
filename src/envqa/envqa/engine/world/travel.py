"""How far the robot went, by its poses."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise

from msgspec import structs

from envqa.engine.context import Context
from envqa.query.results import Stretch
from envqa.records import Pose
from envqa.records.outlines.legs import CLIMB, MOVING, STRIDE, goes_on, rank_of
from envqa.records.points import is_geographic
from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Span

_STRAY_GPS = 10.0  # metres
_NAMED = 0.02  # of the distance, that a source must have measured

Point = tuple[int, float, float, float]


@dataclass
class _Path:
    first: Pose
    last: Pose
    points: list[Point] = field(default_factory=list)

    @property
    def track(self) -> tuple[str, str]:
        return self.first.frame_id, self.last.source

    @property
    def preference(self) -> tuple[object, ...]:
        is_blank = bool(self.first.source) and not any(x or y for _, x, y, _ in self.points)
        return preference(*self.track, is_blank=is_blank)

    def overlaps(self, other: "_Path") -> bool:
        is_same_run = self.first.episode == other.first.episode or self.first.run == other.first.run != 0
        return is_same_run and self.first.stamp < other.last.stamp and other.first.stamp < self.last.stamp


def preference(frame_id: str, source: str, *, is_blank: bool) -> tuple[bool, int, str, str]:
    """A source that gives only zeros comes last."""
    return is_blank, rank_of(frame_id), frame_id, source


def beyond(frame_id: str, path: Iterable[Point], rivals: Iterable[Stretch]) -> Iterator[list[Point]]:
    """Its parts from before those began or after they ended, where it is more than noise."""
    times, least = iter(sorted(rivals)), _STRAY_GPS if is_geographic(frame_id) else STRIDE
    stretch, passed = next(times, None), 0

    def side(point: Point) -> int | None:
        nonlocal stretch, passed
        while stretch and stretch[1] <= point[0]:
            stretch, passed = next(times, None), passed + 1
        return None if stretch and stretch[0] < point[0] else passed

    for number, group in groupby(path, side):
        points = [] if number is None else list(group)
        if any(math.dist(point[1:], points[0][1:]) > least for point in points):
            yield points


def length_of(points: list[Point]) -> float:
    """A wheeled robot's bumps are no part of its way."""
    end = 4 if any(abs(point[3] - points[0][3]) > CLIMB for point in points) else 3
    return sum(math.dist(one[1:end], other[1:end]) for one, other in pairwise(points))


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

    def count(self, source: str, metres: float) -> None:
        self._metres[source] = self._metres.get(source, 0) + metres

    def add(self, poses: Iterable[Pose]) -> None:
        counted: dict[tuple[str, str], list[_Path]] = {}
        for path in sorted(self._paths(poses), key=lambda path: path.preference):
            others = (other for track, chosen in counted.items() if track != path.track for other in chosen)
            rivals, source = [(o.first.stamp, o.last.stamp) for o in filter(path.overlaps, others)], path.last.source
            parts = (
                [path.points]
                if not rivals
                else list(beyond(path.first.frame_id, path.points, rivals))
                if source
                else []
            )
            if parts:
                counted.setdefault(path.track, []).append(path)
                self.count(source, sum(map(length_of, parts)))

    def _paths(self, poses: Iterable[Pose]) -> list[_Path]:
        paths, latest = list[_Path](), dict[str, _Path]()
        for pose in poses:
            path = latest.get(pose.frame_id)
            if path is None or not goes_on(path.last, pose):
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
        since, until = (poses_at(context.of(first), span, stamp) for stamp in (span.since, span.until))
        yield from chain(since, [first], rest, until)


def poses_at(context: Context, span: Span, stamp: int | None) -> Iterator[Pose]:
    if not stamp:
        return
    before: dict[str, Pose] = {}
    around = structs.replace(span, since=stamp - MOVING, until=min(stamp + MOVING, END_OF_TIME))
    for pose in context.timeline.poses(around):
        if pose.stamp < stamp:
            before[pose.frame_id] = pose
        elif (last := before.pop(pose.frame_id, None)) and pose.source and goes_on(last, pose):
            share = (stamp - last.stamp) / (pose.stamp - last.stamp)
            x, y, z = (a + (b - a) * share for a, b in ((last.x, pose.x), (last.y, pose.y), (last.z, pose.z)))
            yield replace(pose, stamp=stamp, x=x, y=y, z=z)
