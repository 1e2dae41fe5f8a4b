"""The outline of the way that a robot drove."""

import math
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import astuple, replace

from envqa.records.outlines.kinds import Entry, Outline, token
from envqa.records.outlines.poses import Fix
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import SECOND
from envqa.records.types import Pose

MOVING = SECOND * 5 // 4  # a robot that moves has a pose at least this often
STRIDE = 1.0  # metres
CLIMB = 0.5
TRIPS = -1  # in place of an episode: the leg is the sum of whole trips, which holds unless another path overlaps it


class _Leg(Struct, gc=False):
    start: int
    run: int
    end: int
    sets_off: int
    settles: int
    frame: int
    source: int
    episode: int
    rank: int
    jumped: int
    count: int
    x0: float
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float
    flat: float  # its length, seen from above
    length: float
    low: float
    high: float


def rank_of(frame_id: str) -> int:
    """Odometry is smooth, and so measures a way best. GPS wanders."""
    return 2 if is_geographic(frame_id) else 0 if is_odometry(frame_id) else 1


def goes_on(last: Pose | Fix, pose: Pose | Fix) -> bool:
    """A simulator puts the robot anywhere for a new episode, while a real one just drives on."""
    if pose.episode == last.episode:
        return not pose.jumped
    is_next = pose.stamp - last.stamp <= MOVING and math.dist((pose.x, pose.y), (last.x, last.y)) <= STRIDE
    return is_next and pose.run == last.run != 0 and not pose.jumped


def _legs(fixes: Iterable[Fix]) -> Iterator[Entry]:
    """A leg is the poses of one frame, source, episode and run, with no jump after the first."""
    legs, latest = list[list[Fix]](), dict[str, list[Fix]]()
    for fix in fixes:
        leg = latest.get(fix.frame_id)
        if (
            leg
            and not fix.jumped
            and fix.episode == (one := leg[0]).episode
            and fix.run == one.run
            and fix.source == one.source
        ):
            leg.append(fix)
        else:
            legs.append(leg := [fix])
            latest[fix.frame_id] = leg
    return map(_leg, legs)


def _leg(fixes: list[Fix]) -> Entry:
    """Before it `sets_off` and after it `settles`, it is within half a stride of its ends."""
    first, last, points = fixes[0], fixes[-1], list(map(attrgetter("x", "y", "z"), fixes))
    length = flat = sum(map(math.dist, points, points[1:]))
    heights = [fix.z for fix in fixes]
    if min(heights) != max(heights):
        flat = sum(map(math.dist, level := [point[:2] for point in points], level[1:]))

    def leaves(order: range, otherwise: int) -> int:
        far = (at for at in order if not math.dist(points[at], points[order[0]]) < STRIDE / 2)
        return next((fixes[at].stamp for at in far), otherwise)

    times = last.stamp, leaves(range(len(fixes)), last.stamp + 1), leaves(range(len(fixes))[::-1], first.stamp - 1)
    names = *map(token, (first.frame_id, first.source, first.episode)), rank_of(first.frame_id)
    sizes = flat, length, min(heights), max(heights)
    return first.stamp, first.run, *times, *names, first.jumped, len(fixes), *points[0], *points[-1], *sizes


def _brief(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Of each trip that nothing before or after it has a part in, only the metres are kept, and those are added up."""
    legs, whole = _joined(_Leg(*entry) for entry in entries)  # type: ignore[arg-type]
    kept: list[_Leg] = []
    for trip in _overlapping(legs):
        best, last = all(id(leg) in whole for leg in trip) and _measure_of(trip), kept[-1] if kept else None
        if not best:
            kept += trip
        elif last and (last.episode, last.frame, last.source, last.run) == (TRIPS, best.frame, best.source, best.run):
            last.end, last.flat, last.length = best.end, last.flat + best.flat, last.flat + best.flat
        else:
            kept.append(replace(best, episode=TRIPS, length=best.flat))
    return map(astuple, kept)


def _joined(legs: Iterable[_Leg]) -> tuple[list[_Leg], set[int]]:
    """Those that only the end of a quarter had parted. With the ids of the legs that are certainly whole paths."""
    joined, latest, whole = list[_Leg](), dict[int, _Leg](), set[int]()
    for leg in legs:
        last = latest.get(leg.frame)
        if last and not leg.jumped and (last.source, last.episode, last.run) == (leg.source, leg.episode, leg.run):
            last.flat += leg.flat + math.dist((last.x1, last.y1), (leg.x0, leg.y0))
            last.length += leg.length + math.dist((last.x1, last.y1, last.z1), (leg.x0, leg.y0, leg.z0))
            last.end, last.settles, last.x1, last.y1, last.z1 = leg.end, leg.settles, leg.x1, leg.y1, leg.z1
            last.low, last.high, last.count = min(last.low, leg.low), max(last.high, leg.high), last.count + leg.count
            continue
        if last and (leg.jumped or (leg.episode != last.episode and leg.start - last.end > MOVING)):
            leg.jumped = True
            whole.update([id(last)] * last.jumped)
        joined.append(leg)
        latest[leg.frame] = leg
    return joined, whole


def _overlapping(legs: list[_Leg]) -> list[list[_Leg]]:
    groups, end = list[list[_Leg]](), 0
    for leg in legs:
        if not groups or leg.start >= end:
            groups.append([])
            end = leg.end
        groups[-1].append(leg)
        end = max(end, leg.end)
    return groups


def _measure_of(trip: list[_Leg]) -> _Leg | None:
    """The most trusted leg, if it is level and the others have no way of their own."""
    best = min(trip, key=attrgetter("rank"))
    is_all = all(
        leg.rank > best.rank
        and leg.run == best.run != 0
        and best.start < min(leg.sets_off, leg.end)
        and max(leg.settles, leg.start) < best.end
        for leg in trip
        if leg is not best
    )
    return best if is_all and best.flat and best.high - best.low <= CLIMB else None


_COLUMNS = _Leg.__struct_fields__
LEGS = Outline("legs", " ".join(_COLUMNS[:11]), " ".join(_COLUMNS[11:]), _legs, _brief)
