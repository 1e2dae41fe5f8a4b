"""The robot's stays in named places, by its poses."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, groupby
from typing import Any, NamedTuple

from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.selection import Selection
from envqa.engine.stretches import clipped, union, without
from envqa.engine.world.positions import Whereabouts, has_left, is_inferred, pose_in, pose_then
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Spell, Stretch, UnknownError
from envqa.query.sources import Visits
from envqa.records import Pose
from envqa.records.points import is_odometry, point_of
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import Loss, Place, Shows

_LATENCY = 2 * SECOND  # a pose's stamp may be so much before it was heard
_WIPED = (Loss.UNHEARD, Loss.FORGOTTEN, Loss.DROPPED)


class _Stay(NamedTuple):
    first: Pose
    last: Pose
    end: int


class _Survey(NamedTuple):
    stays: list[_Stay]
    placed: set[int]  # the runs that have poses on a map
    is_lost: bool  # it drove for a time without any


class VisitSelection(Selection[Visits, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        return reversed(self._visits) if newest_first else iter(self._visits)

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
        survey, wanted = self._survey, self.source.places
        if not survey.placed or survey.is_lost:
            raise UnknownError(Cause.NO_PLACE)
        if wanted and not self.context.is_recorded(wanted):
            raise UnknownError(Cause.UNKNOWN_NAME, unchecked=wanted)
        unnamed, is_known = set(survey.placed), not wanted
        for run, name in self._names():
            unnamed.discard(run)  # another run may have been read without the robot's file
            is_known = is_known or name in (wanted or ())
            if is_known and not unnamed:
                return ()
        raise UnknownError(Cause.NO_PLACE)

    def _names(self) -> Iterator[tuple[int, str]]:
        yield from ((stay.first.run, stay.first.place) for stay in self._survey.stays)
        for run in filter(None, map(self.timeline.run, self._survey.placed)):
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
    def _visits(self) -> list[Spell]:
        span, visits, heard = self._span, list[Spell](), dict[int, list[Stretch]]()
        since, until = -END_OF_TIME if span.since is None else span.since, span.until or END_OF_TIME
        for first, last, end in self._survey.stays:
            if first.place in (self.source.places or (first.place,)):
                if first.run not in heard:
                    heard[first.run] = self._heard(first.run)
                known = heard[first.run] or [(first.stamp, last.stamp + 1 if end == END_OF_TIME else end)]
                shown_by = (first,) if last is first else (first, last)
                visits += (
                    Spell(name=first.place, start=start, end=stop, shown_by=shown_by, episode=first.episode)
                    for start, stop in clipped(clipped(known, first.stamp, end), since, until)
                )
        return visits

    def _heard(self, run: int) -> list[Stretch]:
        found = self.timeline.coverage(Span(), [Shows.POSES])
        heard = union((each.start, each.end + 1) for each in found if each.run == run and not each.loss)
        if heard:
            heard[0] = heard[0][0] - _LATENCY, heard[0][1]
        wiped = (each for each in found if each.loss in _WIPED and each.run in (0, run))
        return without(heard, union((each.start, each.end + 1) for each in wiped))

    @cached_property
    def _survey(self) -> _Survey:
        span = self._span
        earlier = pose_then(self.timeline, span.episode, span.since - 1) if span.since else None
        stays, placed, is_lost = list[_Stay](), set[int](), False
        for run, poses in groupby(chain(filter(None, [earlier]), self.timeline.poses(span)), lambda pose: pose.run):
            first = last = set_off = None
            for pose in poses:
                if pose.place or not is_odometry(pose.frame_id) or (last and pose.frame_id == last.frame_id):
                    if first and last and pose.place != first.place:
                        stays.append(_Stay(first, last, pose.stamp))
                        first = None
                    first, last, set_off = first or pose, pose, None
                    placed.add(run)
                    continue
                set_off = set_off if set_off and set_off.frame_id == pose.frame_id else pose
                if has_left(last or set_off, set_off, pose):
                    if first and last:
                        stays.append(_Stay(first, last, max(set_off.stamp, last.stamp + 1)))
                    first, is_lost = None, True
            if first and last:
                stays.append(_Stay(first, last, END_OF_TIME))
        return _Survey([stay for stay in stays if stay.first.place], placed, is_lost)


def _would_name(place: Place, pose: Pose, places: tuple[Place, ...]) -> bool:
    """Whether a pose like that one has the place's name wherever it is in it. A smaller place there would hide it."""
    rivals = (other for other in places if other is not place and other.radius <= place.radius)
    return place.frame_id.rpartition("/")[2] == pose.frame_id.rpartition("/")[2] and all(
        math.dist((place.x, place.y), (other.x, other.y)) >= place.radius + other.radius for other in rivals
    )
