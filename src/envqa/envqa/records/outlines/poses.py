"""Two outlines of poses: the stays in places, and the strides that may be jumps."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from envqa.records.outlines.kinds import Entry, Outline, token
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import SECOND
from envqa.records.types import Pose

LEAP = 0.6  # metres
LEFT = 1.0
STALE = 5 * SECOND
_LEFT_GPS = 15.0

# In place of a stay's place: the robot drove off without a position, or odometry came that may show that.
LOST, DRIFT = -1, -2

_is_odometry = lru_cache(maxsize=256)(is_odometry)


class Fix(Struct, gc=False):
    """A pose with its number in the memory. It is many times quicker to make."""

    serial: int
    stamp: int
    x: float
    y: float
    z: float
    frame_id: str
    episode: str
    place: str
    jumped: bool
    run: int
    source: str

    @classmethod
    def of(cls, pose: Pose, serial: int = -1) -> "Fix":
        return cls(serial, *(getattr(pose, name) for name in cls.__struct_fields__[1:]))


def has_left(placed: Pose | Fix, first: Pose | Fix, last: Pose | Fix) -> bool:
    """Whether odometry, from `first` to `last`, shows that the robot drove on after its position was last known."""
    if not last.source or last.stamp - placed.stamp <= STALE:
        return False
    return math.dist((first.x, first.y), (last.x, last.y)) > (_LEFT_GPS if is_geographic(placed.frame_id) else LEFT)


def stays(fixes: Iterable[Fix], *, is_start: bool = False, placed: Fix | None = None) -> Iterator[Entry]:
    """Each is in one place, or in none. Odometry counts only with a place, or after a pose of its frame that had one.

    What odometry at either end means depends on other quarters, so it is a `DRIFT`, unless this `is_start` of all.
    `placed` is one of the poses that is known to count.
    """
    for _, of_run in groupby(fixes, attrgetter("run")):
        first = last = set_off = None
        drift: list[Fix] = []
        is_lost = False
        for fix in of_run:
            if fix.place or not _is_odometry(fix.frame_id) or (last and fix.frame_id == last.frame_id) or fix is placed:
                if drift and not last:
                    yield _drift(drift)
                if first and last and fix.place != first.place:
                    yield _stay(first, last)
                    first = None
                first, last, set_off, drift, is_lost = first or fix, fix, None, [], False
                continue
            drift.append(fix)
            set_off = set_off if set_off and set_off.frame_id == fix.frame_id else fix
            if (last or is_start) and not is_lost and has_left(last or set_off, set_off, fix):
                if first and last:
                    yield _stay(first, last)
                first, is_lost, left = None, True, max(set_off.stamp, last.stamp + 1 if last else 0)
                yield set_off.stamp, fix.run, left, 0, 0, LOST, 0, 0, 0, 0, 0
        if first and last:
            yield _stay(first, last)
        if drift:
            yield _drift(drift)


def _stay(first: Fix, last: Fix) -> Entry:
    kind = token(first.place), _is_odometry(last.frame_id)
    return first.stamp, first.run, last.stamp, first.serial, last.serial, *kind, 0, 0, 0, 0


def _drift(fixes: list[Fix]) -> Entry:
    first, last, xs, ys = fixes[0], fixes[-1], [fix.x for fix in fixes], [fix.y for fix in fixes]
    box = min(xs), min(ys), max(xs), max(ys)
    return first.stamp, first.run, last.stamp, first.serial, last.serial, DRIFT, 0, *box


def _strides(fixes: Iterable[Fix]) -> Iterator[Entry]:
    """Poses on one map between which there is no leap. All of the odometry has the frame 0, and GPS has no entry."""
    found, latest = list[list[Fix]](), dict[str, list[Fix]]()
    for fix in fixes:
        if not (frame := "" if _is_odometry(fix.frame_id) else fix.frame_id) and is_geographic(fix.frame_id):
            continue
        ends = latest.get(frame)
        if (
            ends
            and (last := ends[1]).run == fix.run
            and not (frame and math.hypot(fix.x - last.x, fix.y - last.y) > LEAP)
        ):
            ends[1] = fix
        else:
            found.append(ends := [fix, fix])
            latest[frame] = ends
    for first, last in found:
        frame_token = 0 if _is_odometry(first.frame_id) else token(first.frame_id)
        yield first.stamp, first.run, last.stamp, frame_token, first.x, first.y, last.x, last.y


STAYS = Outline("stays", "start run end first last place is_odometry", "left bottom right top", stays)
STRIDES = Outline("strides", "start run end frame", "x0 y0 x1 y1", _strides)
