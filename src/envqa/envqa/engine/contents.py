"""What is in or on a place. A container carries what is in it."""

import re
from dataclasses import dataclass

from envqa.engine.places import DEEPEST, Places, with_basins
from envqa.engine.record import Record
from envqa.engine.windows import Instant
from envqa.english.lexicon.senses import Effect
from envqa.english.parse.results import Whereabouts
from envqa.records.timeline import SightingFilter, Span, StepFilter

_PIECE = re.compile(r"\|[A-Za-z]+(Sliced|Cracked)(_\d+)?$")


@dataclass(frozen=True, slots=True)
class Item:
    """One object where sightings tell them apart, and otherwise all of that name."""

    name: str
    id: str = ""

    @property
    def whole(self) -> "Item":
        """The object that a slice was cut from."""
        return Item(self.name, _PIECE.sub("", self.id))


class Contents:
    def __init__(self, record: Record, instant: Instant) -> None:
        self._record, self._instant, self._span = record, instant, Span(episode=instant.episode)
        self._places = Places(record)
        self._found: dict[Item, Whereabouts | None] = {}

    def of(self, place: frozenset[str], kinds: frozenset[str] | None = None) -> dict[Item, Whereabouts]:
        """To any depth. With `kinds`, only such things, and nothing else is looked for but what may hold them."""
        found = self._within(with_basins(place), None if kinds is None else self._with_holders(kinds), DEEPEST)
        return {item: where for item, where in found.items() if kinds is None or item.name in kinds}

    def _within(self, place: frozenset[str], names: frozenset[str] | None, depth: int) -> dict[Item, Whereabouts]:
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
            seen = self._record.timeline.last_sightings(SightingFilter(span=self._span, types=new))
            items = {*map(Item, new), *(Item(sighting.type, sighting.object_id) for sighting in seen)}
            holders = (place for where in map(self._where, items) if where for place in where.places)
            new = with_basins(frozenset(holders)) - names
        return names

    def _where(self, item: Item) -> Whereabouts | None:
        if item not in self._found:
            self._found[item] = self._places.directly(frozenset({item.name}), self._instant, item.id)
        return self._found[item]

    def _ever_at(self, place: frozenset[str], names: frozenset[str] | None) -> list[Item]:
        record = self._record
        seen = record.timeline.last_sightings(SightingFilter(span=self._span, types=names, places=place))
        items = [Item(sighting.type, sighting.object_id) for sighting in seen]
        puts = record.changes(
            place,
            record.actions_with(Effect.PUT),
            lambda m: bool(m.thing) and m.destination in place and (names is None or m.thing in names),
        )
        if puts and self._span.episode:
            puts = [tally.deed for tally in record.timeline.tally(StepFilter(span=self._span, deeds=puts))]
        put = {record.meaning(deed).thing for deed in puts} - {item.name for item in items}
        return [item for item in (*items, *map(Item, sorted(put))) if item.name not in place]
