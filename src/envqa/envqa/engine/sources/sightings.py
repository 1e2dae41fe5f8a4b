"""Sightings. A "no" needs a record that would have shown the thing."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.context import Context
from envqa.engine.selection import Selection
from envqa.engine.windows import Window
from envqa.engine.world.places import with_basins
from envqa.engine.world.positions import Whereabouts
from envqa.ithor.room_state import COLOURS, MATERIALS
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Result, UnknownError, truth
from envqa.query.sources import Sightings
from envqa.records import Pose, Sighting
from envqa.records.points import is_odometry
from envqa.records.timeline import SightingFilter


def attributes_of(sighting: Sighting) -> set[str]:
    """A robot may publish "colour:red", or just "red"."""
    return {attribute.rpartition(":")[2] for attribute in sighting.attributes}


def _is_on_a_map(found: Whereabouts) -> bool:
    return any(isinstance(pose, Pose) and (pose.place or not is_odometry(pose.frame_id)) for pose in found.basis)


class SightingSelection(Selection[Sightings, Sighting]):
    def __init__(self, context: Context, source: Sightings, window: Window) -> None:
        super().__init__(context, source, window)
        self._where = SightingFilter(span=window.of_stamps(with_edge=True), types=source.types)
        if wanted := source.attributes:
            self._tests += (lambda sighting: wanted <= attributes_of(sighting),)
        if source.placed:
            self._tests += (lambda sighting: bool(sighting.place),)

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Sighting]:
        # A thing keeps its looks, so its last sighting spares reading them all. One with no id may be several.
        looks = self.source.attributes
        latest = next(self.timeline.sightings(self._where, newest_first=True, limit=1), None) if looks else None
        if (
            looks
            and (latest is None or latest.object_id)
            and all(s.object_id and not looks <= attributes_of(s) for s in self.timeline.last_sightings(self._where))
        ):
            return iter(())
        return self.timeline.sightings(self._where, newest_first=newest_first, limit=limit)

    def own_value(self, record: Sighting, field: Field) -> Any:
        return record.type

    def locate(self, record: Sighting) -> Whereabouts | None:
        if record.place:
            return Whereabouts(thing=record.type, places=(record.place,))
        return super().locate(record) if self._is_by_detector else None

    @cached_property
    def _is_by_detector(self) -> bool:
        """A detector does not say where a thing is, so a sighting's place is where the robot was."""
        if any(latest.place or latest.states for latest in self._any()):
            return False
        seen = self.timeline.last_sightings(SightingFilter(span=self._where.span))
        return self.context.shown is not None and bool(seen) and not any(s.place or s.states for s in seen)

    def at_place(self, names: frozenset[str]) -> Self:
        if self._held is not None or self._is_by_detector:
            return super().at_place(with_basins(names))
        self._where = replace(self._where, places=with_basins(names))
        return self

    def distinct(self, field: Field) -> list[Any]:
        if field not in (Field.NAME, Field.OBJECT):
            return super().distinct(field)
        return sorted(self.timeline.types_seen(self._where) if self.is_whole else {s.type for s in self.iterate()})

    def require_coverage(self) -> tuple[Item, ...]:
        source, context = self.source, self.context
        if source.types and not context.is_known(source.types):
            raise UnknownError(Cause.UNKNOWN_NAME, unchecked=source.types)
        if not self._any():
            raise UnknownError(Cause.NO_SIGHTINGS)
        if self._asked and self._is_by_detector:
            for sighting in self.read(True, None):
                found = self.locate(sighting)
                if not (found and context.is_recorded(self._asked) and _is_on_a_map(found)):
                    raise UnknownError(Cause.NO_PLACE, sighting)
        if wanted := source.attributes:
            like = self.timeline.last_sightings(self._where)
            kinds = [frozenset(kind) for kind in (COLOURS, MATERIALS) if not wanted.isdisjoint(kind)] or [wanted]
            is_undescribed = any(attributes_of(other).isdisjoint(kind) for kind in kinds for other in like)
            if is_undescribed or (not like and source.types and context.mentions(source.types, self._where.span)):
                raise UnknownError(Cause.NOT_RECORDED)
        return ()

    def denial(self) -> Result:
        return truth(False, missing=self.source, evidence=self._any())

    def _any(self) -> tuple[Sighting, ...]:
        return tuple(self.timeline.sightings(SightingFilter(span=self._where.span), newest_first=True, limit=1))
