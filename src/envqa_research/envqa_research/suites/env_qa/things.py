"""The room's objects through time: what was true of each, and whether the camera showed it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from envqa.ithor.names import is_piece_id
from envqa.ithor.room_state import ObjectState, RoomState
from envqa.ithor.wording import name_of, without_basin
from envqa_research.suites.observation import Observation, is_clear


class ThingState(NamedTuple):
    """How a thing is at some time, in the terms that the truth and a sighting have in common."""

    place: str | None  # a record name; "" in the hand; None if it is nowhere, or its pieces are apart
    states: frozenset[str]


Aspect = Callable[[ThingState], str | None]


@dataclass(slots=True)
class Thing:
    """An object together with its slices or its basin."""

    id: str
    type: str
    portable: bool
    attributes: tuple[str, ...]
    looks: list[ThingState] = field(default_factory=list)  # in each of the room's states
    parents: list[frozenset[str]] = field(default_factory=list)  # likewise; several where its pieces are apart
    sightings: list[tuple[int, ThingState]] = field(default_factory=list)  # the clear ones, with their stamps

    @property
    def name(self) -> str:
        return name_of(self.type)


class Things:
    def __init__(self, observation: Observation) -> None:
        self._states = observation.states
        self._types = {_whole_id(item.id): without_basin(item.type) for state in self._states for item in state.objects}
        self.by_id = {
            item.id: Thing(item.id, without_basin(item.type), item.portable, item.attributes)
            for item in self._states[0].objects
            if item.id == _whole_id(item.id)
        }
        for state in self._states:
            self._follow(state)
        shown = {_whole_id(object_id) for state in self._states for object_id in state.object_ids}
        for sighting in observation.sightings:
            shown.add(_whole_id(sighting.object_id))
            if (thing := self.by_id.get(_whole_id(sighting.object_id))) and is_clear(sighting):
                place = "" if "held" in sighting.states else without_basin(sighting.place) or None
                thing.sightings.append(
                    (sighting.stamp, ThingState(place, _states(sighting.object_id, sighting.states)))
                )
        counts = Counter(self._types.get(thing_id) for thing_id in shown)
        # Those that "the mug" can mean.
        self.unique = [thing for thing in self.by_id.values() if thing.sightings and counts[thing.type] == 1]

    @cached_property
    def arrivals(self) -> list[tuple[int, str, str]]:
        """Each time that a thing came to be in or on another, at any depth: the step, and the names of both."""
        arrivals = []
        for step in range(1, len(self._states)):
            for thing in self.by_id.values():
                before = {container.id for container in self.containers(thing, step - 1)}
                now = self.containers(thing, step)
                arrivals += [(step, thing.name, container.name) for container in now if container.id not in before]
        return arrivals

    def shown(self, thing: Thing, aspect: Aspect, state: int) -> str | None:
        """The aspect's true value in that state of the room, if the camera showed it."""
        values = [aspect(look) for look in thing.looks]
        value = values[state]
        first = next((index for index in range(state, 0, -1) if values[index - 1] != value), 0)
        ended = next((index for index in range(state, len(values)) if values[index] != value), len(values) - 1)
        # A later sighting does not tell when a change came about, unless the step that made it was about this thing.
        explained = first == 0 or thing.id in map(_whole_id, self._states[first].object_ids)
        since = self._states[first - 1].stamp + 1 if first else self._states[0].stamp
        until = self._states[ended if explained else state].stamp
        seen = any(since <= stamp <= until and aspect(look) == value for stamp, look in thing.sightings)
        return value if seen else None

    def containers(self, thing: Thing, state: int) -> list[Thing]:
        """Whatever it is in or on, at any depth."""
        found: list[Thing] = []
        waiting = sorted(thing.parents[state])
        while waiting:
            container = self.by_id.get(waiting.pop())
            if container and container is not thing and all(container is not other for other in found):
                found.append(container)
                waiting += sorted(container.parents[state])
        return found

    def is_located(self, thing: Thing, state: int) -> bool:
        """Whether the camera showed where it was, and where whatever carried it was."""
        carriers = [container for container in self.containers(thing, state) if container.portable]
        return all(self.shown(item, place_of, state) is not None for item in (thing, *carriers))

    def _follow(self, state: RoomState) -> None:
        members: dict[str, list[ObjectState]] = defaultdict(list)
        for item in state.objects:
            members[_whole_id(item.id)].append(item)
        for thing in self.by_id.values():
            parts = [item for item in members[thing.id] if is_piece_id(item.id)]
            parts = parts or [item for item in members[thing.id] if item.id == thing.id]
            parents = frozenset("" if "held" in item.states else _whole_id(item.parent_id) for item in parts)
            states = frozenset().union(*(_states(item.id, item.states) for item in parts))
            place = None
            if len(parents) == 1:
                place = "" if "held" in states else self._types.get(min(parents))
            thing.parents.append(parents - {""})
            thing.looks.append(ThingState(place, states))


def place_of(look: ThingState) -> str | None:
    return look.place


def _states(object_id: str, states: Iterable[str]) -> frozenset[str]:
    """A slice is not complete, though nobody has broken it."""
    return frozenset(states) - {"whole", "intact"} | {"piece"} if is_piece_id(object_id) else frozenset(states)


def _whole_id(object_id: str) -> str:
    """A piece's or a basin's id is that of the whole, followed by `|ItsOwnType`."""
    whole, _, ending = object_id.rpartition("|")
    return whole if whole and (ending.endswith("Basin") or is_piece_id(object_id)) else object_id
