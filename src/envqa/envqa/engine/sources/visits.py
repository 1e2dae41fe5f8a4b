"""The robot's stays in named places, by its poses."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.calendar import totals_of
from envqa.engine.selection import Selection
from envqa.engine.stretches import clipped, union, without
from envqa.engine.world.positions import Whereabouts, is_inferred, pose_in
from envqa.engine.world.stays import Stay, Stays
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Spell, Stretch, UnknownError
from envqa.query.sources import Visits
from envqa.records import Pose
from envqa.records.points import point_of
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, StepFilter, Total
from envqa.records.types import Loss, Place, Shows

_LATENCY = 2 * SECOND  # a pose's stamp may be so much before it was heard
_WIPED = (Loss.UNHEARD, Loss.FORGOTTEN, Loss.DROPPED)
_PAGE = 100


class VisitSelection(Selection[Visits, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        visits = reversed(self._visits) if newest_first else iter(self._visits)
        while page := list(islice(visits, limit or _PAGE)):
            poses = self._stays.poses({number for _, _, stay in page for number in (stay.first, stay.last)})
            for start, end, stay in page:
                first = poses[stay.first]
                shown_by = (first,) if stay.first == stay.last else (first, poses[stay.last])
                yield Spell(name=first.place, start=start, end=end, shown_by=shown_by, episode=first.episode)

    def totals(self, field: Field) -> dict[Any, Total] | None:
        starts, ends = (np.array([visit[at] for visit in self._visits], np.int64) for at in (0, 1))
        return totals_of(starts, ends, field) if self.is_whole else None

    def count(self) -> int:
        return len(self._visits) if self.is_whole else super().count()

    def total(self) -> Total:
        if not self.is_whole:
            return super().total()
        return Total(self.count(), self.count(), sum(end - start for start, end, _ in self._visits))

    def under_way(self, stamp: int) -> Self:
        """Whole, not cut at the moment."""
        uncut = type(self)(self.context, self.source, self.window.over(replace(self.window.span, until=None)))
        return self.holding([visit for visit in uncut.iterate() if visit.start <= stamp <= visit.end][-1:])

    def own_value(self, record: Spell, field: Field) -> Any:
        return record.name

    def locate(self, record: Spell) -> Whereabouts | None:
        return Whereabouts(thing="", places=(record.name,), basis=record.shown_by[:1])

    def require_coverage(self) -> tuple[Item, ...]:
        """A name is known to be of a place on the map only if a pose, a navigator's goal or a run has it."""
        stays, wanted = self._stays, self.source.places
        if not stays.placed or stays.is_lost:
            raise UnknownError(Cause.NO_PLACE)
        if wanted and not self.context.is_recorded(wanted):
            raise UnknownError(Cause.UNKNOWN_NAME, unchecked=wanted)
        unnamed, is_known = stays.placed - stays.named, not wanted or bool(stays.within(wanted))
        if stays.named and is_known and not unnamed:
            return ()
        for run, name in self._names():
            unnamed.discard(run)  # another run may have been read without the robot's file
            is_known = is_known or name in (wanted or ())
            if is_known and not unnamed:
                return ()
        raise UnknownError(Cause.NO_PLACE)

    def _names(self) -> Iterator[tuple[int, str]]:
        for run in filter(None, map(self.timeline.run, self._stays.placed)):
            if run.places and (pose := pose_in(self.timeline, Span(part=self.timeline.part_of(run.run)))):
                yield from ((run.run, place.name) for place in run.places if _would_name(place, pose, run.places))
        for goal in filter(is_inferred, self.timeline.steps(StepFilter(actions=["navigate"]))):
            if len(goal.args) == 1 and not point_of(goal.args[0]) and not goal.source.endswith(("hub", "info")):
                yield goal.run, goal.args[0]
        yield from ((pose.run, pose.place) for pose in self.timeline.poses(Span(), newest_first=True) if pose.place)

    @cached_property
    def _span(self) -> Span:
        return self.window.of_stamps(with_edge=False)

    @cached_property
    def _stays(self) -> Stays:
        return Stays(self.timeline, self._span)

    @cached_property
    def _visits(self) -> list[tuple[int, int, Stay]]:
        """The parts of each stay for which poses were being heard."""
        span, stays = self._span, self._stays.within(self.source.places)
        since, until = -END_OF_TIME if span.since is None else span.since, span.until or END_OF_TIME
        heard = self._heard({stay.run for stay in stays}) if stays else {}
        return [
            (start, end, stay)
            for stay in stays
            for known in [
                heard[stay.run] or [(stay.start, stay.last_seen + 1 if stay.end == END_OF_TIME else stay.end)]
            ]
            for start, end in clipped(clipped(known, stay.start, stay.end), since, until)
        ]

    def _heard(self, runs: set[int]) -> dict[int, list[Stretch]]:
        listened, wiped = (defaultdict[int, list[Stretch]](list) for _ in range(2))
        for each in self.timeline.coverage(Span(), [Shows.POSES]):
            if not each.loss or each.loss in _WIPED:
                (wiped if each.loss else listened)[each.run].append((each.start, each.end + 1))
        found = {}
        for run in runs:
            if heard := union(listened[run]):
                heard[0] = heard[0][0] - _LATENCY, heard[0][1]
            found[run] = without(heard, union([*wiped[0], *wiped[run]]))
        return found


def _would_name(place: Place, pose: Pose, places: tuple[Place, ...]) -> bool:
    """Whether a pose like that one has the place's name wherever it is in it. A smaller place there would hide it."""
    rivals = (other for other in places if other is not place and other.radius <= place.radius)
    return place.frame_id.rpartition("/")[2] == pose.frame_id.rpartition("/")[2] and all(
        math.dist((place.x, place.y), (other.x, other.y)) >= place.radius + other.radius for other in rivals
    )
