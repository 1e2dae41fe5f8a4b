"""One track from several sources, since two estimates of one path would zigzag if they were mixed."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import attrgetter

from envqa.io.ros.position.conventions import BEST
from envqa.io.ros.position.thinning import apart
from envqa.io.ros.position.tracks import BRISK, Track
from envqa.records import Pose
from envqa.records.points import is_odometry
from envqa.records.stamps import SECOND

_SETTLING = 2 * SECOND  # for a better source to be heard
_LEFT_METRES = 1.0


class Choice:
    """The others' recent poses wait, so that one which takes over also fills in the time since the last was good."""

    def __init__(self, catch_up: Callable[[], None], *, may_rest: bool) -> None:
        """With `may_rest`, silence alone is no fault: AMCL says nothing while the robot stands.

        `catch_up` gives each track its very latest pose.
        """
        self._catch_up = catch_up
        self.tracks: dict[tuple[str, str, int], Track] = {}
        self.chosen: Track | None = None
        self._may_rest = may_rest
        self._given: Pose | None = None
        self._handed_over: Pose | None = None  # the last source's last pose, until the next has one after it

    def review(self, now: int, *, has_travelled: bool, is_urgent: bool) -> list[Pose]:
        """`has_travelled` is by any source, of this choice or another."""
        able = [track for track in self.tracks.values() if not (has_travelled and track.is_blank)]
        if able == [old := self.chosen]:
            return []
        best = min(able, key=lambda track: self._order(track, now), default=None)
        if best is old:
            return []
        if best and old is None and not (is_urgent or best.rank == BEST):
            began = min(track.first.stamp for track in self.tracks.values())
            if now - began < _SETTLING:
                return []
        self._catch_up()
        found = list(self.close()) if old and not old.is_frozen else []
        self.chosen = best
        self._handed_over = None if old and old.is_frozen and not old.is_silent(now) else self._given
        return found

    def take(self) -> Iterator[Pose]:
        while self.chosen and self.chosen.waiting:
            pose = self.chosen.waiting.popleft()
            if last := self._handed_over:
                if pose.stamp <= last.stamp:
                    continue
                pose, self._handed_over = replace(pose, jumped=_is_a_break(last, pose)), None
            self._given = pose
            yield pose

    def close(self) -> Iterator[Pose]:
        if self.chosen:
            self.chosen.waiting += self.chosen.keys.close(self.chosen.last)
        return self.take()

    def _order(self, track: Track, now: int) -> tuple[object, ...]:
        is_silent = track.is_silent(now)
        others = [other for other in self.tracks.values() if other is not track] if is_silent or track.is_frozen else []
        is_dead = is_silent and any(self._outlives(other, track) for other in others)
        is_stuck = track.is_frozen and any(other.has_travelled for other in others) and not self._may_rest
        is_late = is_dead and -track.heard  # of the dead, the last to be heard
        return is_dead, is_late, is_stuck, track.is_erratic, track.rank, track.topic.count("/"), track.topic

    def _outlives(self, other: Track, track: Track) -> bool:
        if other.heard - track.heard <= SECOND:
            return False
        if not self._may_rest or other is self.chosen:
            return True
        at = bisect_left(other.waiting, track.heard, key=attrgetter("stamp"))
        since = other.waiting[at] if at < len(other.waiting) else other.last
        return apart(since, other.last) > _LEFT_METRES * (10 if other.is_gps else 1)


def _is_a_break(last: Pose, pose: Pose) -> bool:
    """Between two sources. On the map, a jump says that localisation was corrected, so it takes a real leap."""
    is_far = apart(last, pose) > _LEFT_METRES + BRISK * (pose.stamp - last.stamp) / SECOND
    return is_odometry(pose.frame_id) or (is_far and pose.frame_id == last.frame_id)
