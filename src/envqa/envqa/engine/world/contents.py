"""What is in or on a place. A container carries what is in it."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.windows import Instant
from envqa.engine.world.places import DEEPEST, Places, with_basins
from envqa.engine.world.positions import Whereabouts
from envqa.query.senses import Effect
from envqa.records.pddl import Deed
from envqa.records.timeline import SightingFilter, Span

_PIECE = re.compile(r"\|[A-Za-z]+(Sliced|Cracked)(_\d+)?$")


@dataclass(frozen=True, slots=True)
class Instance:
    """One object where sightings tell them apart, and otherwise all of that name."""

    name: str
    id: str = ""

    @property
    def whole(self) -> "Instance":
        """The object that a slice was cut from."""
        return Instance(self.name, _PIECE.sub("", self.id))


class Contents:
    def __init__(self, context: Context, instant: Instant) -> None:
        self._context, self._instant, self._span = context, instant, Span(episode=instant.episode)
        self._places = Places(context)
        self._found: dict[Instance, Whereabouts | None] = {}

    def of(self, place: frozenset[str], kinds: frozenset[str] | None = None) -> dict[Instance, Whereabouts]:
        """To any depth. With `kinds`, only such things, and nothing else is looked for but what may hold them."""
        found = self._within(with_basins(place), None if kinds is None else self._with_holders(kinds), DEEPEST)
        return {item: where for item, where in found.items() if kinds is None or item.name in kinds}

    def _within(self, place: frozenset[str], names: frozenset[str] | None, depth: int) -> dict[Instance, Whereabouts]:
        located = ((item, self._where(item)) for item in self._ever_at(place, names))
        found = {item: where for item, where in located if where and where.places and where.places[0] in place}
        for name in sorted({item.name for item in found}) if depth > 1 else ():
            found = self._within(with_basins(frozenset({name})), names, depth - 1) | found
        return found

    def _with_holders(self, kinds: frozenset[str]) -> frozenset[str]:
        """And whatever any such thing is in or on, and so on outwards."""
        names, new = frozenset[str](), kinds
        while new:
            names |= new
            seen = self._context.timeline.last_sightings(SightingFilter(span=self._span, types=new))
            items = {*map(Instance, new), *(Instance(sighting.type, sighting.object_id) for sighting in seen)}
            holders = (place for where in map(self._where, items) if where for place in where.places)
            new = with_basins(frozenset(holders)) - names
        return names

    def _where(self, item: Instance) -> Whereabouts | None:
        if item not in self._found:
            self._found[item] = self._places.directly(frozenset({item.name}), self._instant, item.id)
        return self._found[item]

    def _ever_at(self, place: frozenset[str], names: frozenset[str] | None) -> list[Instance]:
        context = self._context
        seen = context.timeline.last_sightings(SightingFilter(span=self._span, types=names, places=place))
        items = [Instance(sighting.type, sighting.object_id) for sighting in seen]
        put = self._put_at(place, names) - {"", *(item.name for item in items)}
        return [item for item in (*items, *map(Instance, sorted(put))) if item.name not in place]

    def _put_at(self, place: frozenset[str], names: frozenset[str] | None) -> set[str]:
        context = self._context
        actions = context.actions_with(Effect.PUT)
        if names is None or len(names) > DEEPEST:
            puts = context.timeline.tally(replace(context.about(place, actions, "destination"), span=self._span))
            things = {context.meaning(tally.deed).thing for tally in puts}
            return things if names is None else things & names

        def was_put_there(name: str) -> bool:
            def test(deed: Deed) -> bool:
                return (meaning := context.meaning(deed)).thing == name and meaning.destination in place

            puts = context.about(frozenset({name}), actions, "thing")
            return context.timeline.has_steps(replace(puts, span=self._span, test=test))

        return set(filter(was_put_there, names - place))
