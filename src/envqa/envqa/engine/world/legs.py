"""How far the robot went in a period, from the outline of its poses. It is `Travel`'s rule, for all paths at once."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.stretches import union, without
from envqa.engine.world.entries import Array, distinct, entries, series, stretches
from envqa.engine.world.travel import Point, Travel, beyond, length_of, poses_at, preference
from envqa.query.results import Stretch
from envqa.records.outlines.kinds import token
from envqa.records.outlines.legs import CLIMB, LEGS, MOVING, STRIDE, TRIPS
from envqa.records.outlines.poses import Fix
from envqa.records.timeline import Span
from envqa.records.types import Loss


class _Paths(NamedTuple):
    """An array for each field. A path has two poses at least, and the episode and the run of its first."""

    start: Array
    end: Array
    sets_off: Array
    settles: Array
    episode: Array
    run: Array
    metres: Array

    def only(self, which: Array) -> "_Paths":
        return _Paths(*(each[which] for each in self))

    def is_of(self, which: Array | slice, episode: Array, run: Array) -> Array:
        same: Array = (self.episode[which] == episode) | ((self.run[which] == run) & (run != 0))
        return same


class _Track(NamedTuple):
    frame_id: str
    source: str
    paths: _Paths  # in order, and apart


def _overlaps_trips(paths: _Paths, others: _Paths) -> bool:
    trips = others.episode == TRIPS
    firsts = np.searchsorted(paths.end, others.start[trips], "right")
    return bool((firsts < np.searchsorted(paths.start, others.end[trips])).any())


class Legs:
    """Of one lane. Nothing is counted across a forgotten period."""

    def __init__(self, context: Context, span: Span, days: Sequence[int] = ()) -> None:
        """With the edges of `days`, nothing is counted from one day into the next, nor out to the span's edges."""
        self._timeline, self._span, self._days = context.timeline, span, np.array(days)
        self._before, self._after = (
            [] if days else list(map(Fix.of, poses_at(context, span, stamp))) for stamp in (span.since, span.until)
        )
        cuts = sorted({*days, *self._holes()})
        self._runs: list[int] = []
        for briefly in (True, False):
            stored = self._timeline.pose_outline(LEGS, span, cuts, briefly=briefly)
            self._legs = entries(LEGS, b"".join(filter(None, (LEGS.of(self._before), stored, LEGS.of(self._after)))))
            tracks = self._tracks(cuts) if len(self._legs) else []
            if not any(_overlaps_trips(one.paths, other.paths) for one, other in permutations(tracks, 2)):
                break
        self._counted: list[_Track] = []
        for track in tracks:
            if len((paths := self._unrivalled(track)).start):
                self._counted.append(track._replace(paths=paths))

    def add_to(self, travel: Travel) -> None:
        travel.runs.update(dict.fromkeys(self._runs))
        for _, source, paths in self._counted:
            travel.count(source, float(paths.metres.sum()))

    def by_day(self) -> dict[int, float | None]:
        """By the start of each day that has a pose. None without two poses to join."""

        def days_of(stamps: Array, weights: Array | None = None) -> Array:
            return np.bincount(np.searchsorted(self._days, stamps, "right") - 1, weights, len(self._days))

        found: dict[int, float | None] = dict.fromkeys(self._days[days_of(self._legs["start"]) > 0].tolist())
        for _, _, paths in self._counted:
            driven = days_of(paths.start) > 0
            metres = days_of(paths.start, paths.metres)[driven]
            for day, more in zip(self._days[driven].tolist(), metres.tolist(), strict=True):
                found[day] = (found[day] or 0) + more
        return found

    def _holes(self) -> Iterator[int]:
        """As `Holes` has them: one that has poses within it took only another episode of the same time."""
        span = self._span
        for hole in self._timeline.coverage(Span(since=span.since, until=span.until), ()):
            if hole.loss is Loss.FORGOTTEN and (span.since is None or span.since <= hole.start):
                later = self._timeline.fixes(replace(span, since=hole.start + 1))
                following = next(later, None) or next(iter(self._after), None)
                if following and hole.end <= following.stamp and hole.run in (0, following.run):
                    yield hole.start + 1

    def _tracks(self, cuts: list[int]) -> list[_Track]:
        """The most trusted first."""
        legs = self._legs.take(np.argsort(self._legs["frame"], kind="stable"))
        one, other = legs[:-1], legs[1:]
        across, along, up = (other[f"{axis}0"] - one[f"{axis}1"] for axis in "xyz")
        flat = np.sqrt(across * across + along * along)
        is_next = (other["start"] - one["end"] <= MOVING) & (flat <= STRIDE) & (other["run"] == one["run"])
        goes_on = (other["episode"] == one["episode"]) | (is_next & (one["run"] != 0))
        goes_on &= (other["frame"] == one["frame"]) & (other["jumped"] == 0)
        if cuts:
            goes_on &= np.diff(np.searchsorted(cuts, legs["start"], "right")) == 0
        firsts, lasts = series(goes_on)

        def total(name: str, between: Array) -> Array:
            return np.add.reduceat(legs[name] + np.concatenate(([0], np.where(goes_on, between, 0))), firsts)

        level, height = total("flat", flat), legs["z0"][firsts]
        climbs = np.maximum.reduceat(legs["high"], firsts) - height > CLIMB
        climbs |= height - np.minimum.reduceat(legs["low"], firsts) > CLIMB
        metres = np.where(climbs, total("length", np.hypot(flat, up)), level) if climbs.any() else level
        start, sets_off, episode, run, frame = (
            legs[name][firsts] for name in ("start", "sets_off", "episode", "run", "frame")
        )
        end, settles, source = (legs[name][lasts] for name in ("end", "settles", "source"))
        paths = _Paths(start, end, sets_off, settles, episode, run, metres)
        is_long = legs["count"][firsts] > 1
        real = np.flatnonzero(is_long | (firsts < lasts))
        runs = legs["run"][(firsts + ~is_long)[real]][np.argsort(start[real], kind="stable")]  # of the second poses
        self._runs = runs[distinct(runs)].tolist()
        is_blank = (level == 0) & (legs["x0"][firsts] == 0) & (legs["y0"][firsts] == 0) & (legs["source"][firsts] != 0)
        keys, found = (frame * 6 + source * 2 + is_blank)[real], {}
        for at in distinct(keys):
            first = real[at]
            fixes = self._fixes(int(end[first]), int(end[first]) + 1)
            last = next(f for f in fixes if (token(f.frame_id), token(f.source)) == (frame[first], source[first]))
            track = _Track(last.frame_id, last.source, paths.only(real[keys == keys[at]]))
            found[preference(last.frame_id, last.source, is_blank=bool(is_blank[first]))] = track
        return [found[key] for key in sorted(found)]

    def _unrivalled(self, track: _Track) -> _Paths:
        """Most paths have no rival, or one that leaves them no way of their own. Of the rest, poses are read."""
        paths, rivals = track.paths, list[tuple[_Paths, Array, Array]]()
        is_met, is_covered = np.zeros((2, len(paths.start)), bool)
        for others in (each.paths for each in self._counted if each[:2] != track[:2]):
            firsts, ends = np.searchsorted(others.end, paths.start, "right"), np.searchsorted(others.start, paths.end)
            nearest = np.minimum(firsts, len(others.start) - 1)
            covers = (firsts < ends) & others.is_of(nearest, paths.episode, paths.run)
            if track.source:
                covers &= (others.start[nearest] < paths.sets_off) & (paths.settles < others.end[nearest])
            is_met, is_covered = is_met | (firsts < ends), is_covered | covers
            rivals.append((others, firsts, ends))
        for at in np.flatnonzero(is_met & ~is_covered):
            times = list[Stretch]()
            for others, firsts, ends in rivals:
                near = slice(firsts[at], ends[at])
                is_rival = others.is_of(near, paths.episode[at], paths.run[at])
                times += stretches(others.start[near][is_rival], others.end[near][is_rival])
            if times:
                points = self._points(track.frame_id, (int(paths.start[at]), int(paths.end[at]) + 1), times)
                parts = list(beyond(track.frame_id, points, times)) if track.source else []
                is_covered[at], paths.metres[at] = not parts, sum(map(length_of, parts))
        return paths.only(~is_covered) if is_covered.any() else paths

    def _points(self, frame_id: str, path: Stretch, rivals: list[Stretch]) -> Iterator[Point]:
        for since, until in without([path], union((start + 1, end) for start, end in rivals if start + 1 < end)):
            yield from ((f.stamp, f.x, f.y, f.z) for f in self._fixes(since, until) if f.frame_id == frame_id)

    def _fixes(self, since: int, until: int) -> list[Fix]:
        span = self._span
        stored = self._timeline.fixes(
            replace(span, since=since, until=until if span.until is None else min(until, span.until))
        )
        return [fix for fix in (*self._before, *stored, *self._after) if since <= fix.stamp < until]
