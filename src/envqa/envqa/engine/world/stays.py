"""The robot's stays in a period, from the outline of its poses."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from envqa.engine.world.entries import Array, distinct, entries, series
from envqa.engine.world.positions import pose_then
from envqa.records import Pose
from envqa.records.outlines.kinds import Entry, token
from envqa.records.outlines.poses import DRIFT, LEFT, LOST, STALE, STAYS, Fix, stays
from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Span, Timeline

_EARLIER = -1  # the number of the pose that was the latest as the period began
_PLACE = [name for name, _ in STAYS.columns].index("place")


class Stay(NamedTuple):
    start: int
    end: int  # END_OF_TIME if nothing ends it
    last_seen: int
    run: int
    first: int  # the numbers of its poses
    last: int


class Stays:
    """Of one lane. A stay lasts until a pose elsewhere, or until odometry shows that the robot drove off."""

    def __init__(self, timeline: Timeline, span: Span) -> None:
        self._timeline, self._span = timeline, span
        self._earlier = pose_then(timeline, span.episode, span.since - 1) if span.since else None
        self._before = [Fix.of(self._earlier, _EARLIER)] if self._earlier else []
        data = STAYS.of(self._before), timeline.pose_outline(STAYS, span)
        self._entries = self._without_doubt(entries(STAYS, b"".join(filter(None, data))))

    @cached_property
    def placed(self) -> set[int]:
        """The runs that have poses on a map."""
        return self._runs(self._entries["place"] >= 0)

    @property
    def named(self) -> set[int]:
        """The runs that have a stay in a place with a name."""
        return self._runs(self._entries["place"] > 0)

    @property
    def is_lost(self) -> bool:
        """It drove for a time without any pose on a map."""
        return bool((self._entries["place"] == LOST).any())

    def within(self, places: Collection[str] | None) -> list[Stay]:
        """In any of these, or else in any that has a name."""
        every = self._entries
        kept = np.flatnonzero(every["place"] != DRIFT)
        if not len(kept):
            return []
        place, group = every["place"][kept], _groups(every)[kept]
        is_same_run = np.append(group[1:] == group[:-1], False)
        firsts, lasts = series(is_same_run[:-1] & (place[1:] == place[:-1]))
        is_wanted = (place[firsts] > 0) & (np.isin(place[firsts], list(map(token, places))) if places else True)
        firsts, lasts = firsts[is_wanted], lasts[is_wanted]
        first, last, after = (every.take(kept.take(each, mode="clip")) for each in (firsts, lasts, lasts + 1))
        ends = np.where(is_same_run[lasts], np.where(after["place"] == LOST, after["end"], after["start"]), END_OF_TIME)
        columns = first["start"], ends, last["end"], first["run"], first["first"], last["last"]
        return list(map(Stay, *(each.tolist() for each in columns)))

    def poses(self, numbers: Collection[int]) -> dict[int, Pose]:
        return self._timeline.numbered_poses(numbers) | ({_EARLIER: self._earlier} if self._earlier else {})

    def _runs(self, which: Array) -> set[int]:
        runs = self._entries["run"][which]
        return set(runs[distinct(runs)].tolist())

    def _without_doubt(self, every: Array) -> Array:
        """Odometry between two quarters' stays mostly goes too short a way to matter. Otherwise it is read."""
        drifts = np.flatnonzero(every["place"] == DRIFT)
        if not len(drifts):
            return every
        group = _groups(every)
        firsts, lasts = series((np.diff(drifts) == 1) & (np.diff(group[drifts]) == 0))
        width, height = (
            np.maximum.reduceat(every[high][drifts], firsts) - np.minimum.reduceat(every[low][drifts], firsts)
            for low, high in (("left", "right"), ("bottom", "top"))
        )
        firsts, lasts = drifts[firsts], drifts[lasts]
        was_lost = (firsts > 0) & (every["place"][firsts - 1] == LOST) & (group[firsts - 1] == group[firsts])
        stay = firsts - 1 - was_lost
        has_stay = (stay >= 0) & (group[stay] == group[firsts])
        froms = np.where(has_stay, stay, firsts)
        since = np.where(has_stay, every["end"][froms], every["start"][froms])
        may_leave = ~was_lost & (np.hypot(width, height) > 0.99 * LEFT) & (every["end"][lasts] - since > STALE)
        doubtful = may_leave | (has_stay & (every["is_odometry"][froms] != 0))
        parts, at = list[bytes](), 0
        for first, last, is_stay in zip(*(each[doubtful].tolist() for each in (froms, lasts, has_stay)), strict=True):
            found = self._read(every[first], every[last], is_stay)
            parts += every[at : first + is_stay].tobytes(), STAYS.packed(found)
            at = last + 1
        return entries(STAYS, b"".join((*parts, every[at:].tobytes()))) if parts else every

    def _read(self, first: Array, last: Array, is_stay: bool) -> Iterator[Entry]:
        """From the last pose of a stay, or else from the first of a drift."""
        since = (int(first["end"]), int(first["last"])) if is_stay else (int(first["start"]), int(first["first"]))
        until, span = (int(last["end"]), int(last["last"])), self._span
        stored = self._timeline.fixes(replace(span, since=max(since[0], span.since or since[0]), until=until[0] + 1))
        fixes = (fix for fix in chain(self._before, stored) if since <= (fix.stamp, fix.serial) <= until)
        start = next(fixes)
        for entry in map(tuple, stays(chain([start], fixes), is_start=True, placed=start if is_stay else None)):
            yield entry
            if entry[_PLACE] == LOST and not first["is_odometry"]:
                return  # only a pose on the map can change that


def _groups(every: Array) -> Array:
    """Numbers each series of one run's entries."""
    return np.cumsum(np.diff(every["run"], prepend=every["run"][:1]) != 0)
