"""Finds the names that a model made up. The engine would find no record of one, and say a confident no."""

from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct, structs

from envqa.engine.engine import Engine
from envqa.engine.world.states import own_state
from envqa.ithor.room_state import STATE_GROUPS
from envqa.query.base import Field
from envqa.query.measures import Values
from envqa.query.queries import Aspect, Query, State
from envqa.query.results import HAND
from envqa.query.scope import EVERYTHING, Anchor, Scope
from envqa.query.sources import (
    Incidents,
    LogLines,
    Runs,
    Sightings,
    Signals,
    SignalSpells,
    Source,
    Spells,
    Steps,
    Tasks,
    Visits,
)
from envqa.records.timeline import SightingFilter

# Some fields' names, and whether the memory has such a one.
_Check = tuple[tuple[frozenset[object] | None, ...], Callable[[str], object]]


def lacking(query: Query, engine: Engine, question: str) -> list[str]:
    """Text that is searched for, as in a log line, may be in the question instead."""
    names = _Names(engine, question)
    checks = (check for node in _nodes(query) for check in names.checks(node))
    given = ((name, has) for fields, has in checks for field in fields for name in field or ())
    return sorted({name for name, has in given if isinstance(name, str) and not has(name)})


def _nodes(node: object) -> Iterator[Struct]:
    if isinstance(node, Struct):
        yield node
        node = structs.astuple(node)
    if isinstance(node, tuple):
        for part in node:
            yield from _nodes(part)


class _Names:
    def __init__(self, engine: Engine, question: str) -> None:
        self._engine, self._question = engine, question.lower()
        self._context, self._timeline = engine.context, engine.context.timeline
        self._vocabulary = self._timeline.vocabulary()

    def checks(self, node: Struct) -> Iterator[_Check]:
        timeline, thing = self._timeline, self._is_a_thing
        match node:
            case Steps():
                yield (node.actions,), self._vocabulary.actions.__contains__
                yield (node.object, node.involving, *node.roles.values()), thing
                yield (node.ids,), timeline.step
            case Runs():
                yield (node.names, node.ids), lambda name: self._finds(Runs(ids=frozenset({name})))
            case Tasks():
                yield (node.names,), self._vocabulary.tasks.__contains__
                yield (node.ids,), lambda name: self._finds(Tasks(ids=frozenset({name})))
            case Sightings():
                yield (node.types,), thing
                yield (node.attributes,), self._sought(lambda texts: Sightings(attributes=texts))
            case LogLines():
                yield (node.nodes,), lambda name: name in timeline.note_sources()
                yield (node.containing, node.words), self._sought(lambda texts: LogLines(words=texts))
            case Signals() | SignalSpells():
                yield (node.names,), {signal.name for signal in self._context.signals}.__contains__
                if isinstance(node, SignalSpells):
                    yield (node.values,), self._sought(lambda texts: SignalSpells(node.names, values=texts))
            case Visits():
                yield (node.places,), thing
            case Incidents():
                yield (node.about,), self._sought(lambda texts: Incidents(about=texts))
            case Spells():
                yield (node.subject,), thing
                yield (frozenset({node.state}),), self._is_a_state
            case State():
                yield (node.subject, node.besides), thing
                if node.aspect is Aspect.PLACE:
                    yield (node.among,), lambda name: name == HAND or thing(name)
                else:
                    yield (node.among,), thing if node.aspect is Aspect.CONTENTS else self._is_a_state
            case Scope():
                yield (node.place,), thing
                yield (node.robots,), self._context.robots.__contains__
                yield (frozenset({node.episode}),), timeline.episode
            case Anchor():
                yield (node.place,), thing
            case Values(field=Field.OBJECT | Field.TARGET | Field.PLACE):
                yield (node.besides,), thing
            case Values(field=Field.ACTION | Field.TASK):
                yield (node.besides,), (self._vocabulary.actions | self._vocabulary.tasks).__contains__

    def _is_a_thing(self, name: str) -> bool:
        return self._context.is_recorded(frozenset({name}))

    def _is_a_state(self, name: str) -> bool:
        return name in self._states

    @cached_property
    def _states(self) -> set[str]:
        senses, seen = self._context.senses.values(), self._timeline.last_sightings(SightingFilter())
        of_actions = ((sense.state, own_state(sense)) for sense in senses)
        return {state for group in (*STATE_GROUPS, *of_actions, *(s.states for s in seen)) for state in group}

    def _sought(self, source: Callable[[frozenset[str]], Source]) -> Callable[[str], bool]:
        return lambda text: text.lower() in self._question or self._finds(source(frozenset({text})))

    def _finds(self, source: Source) -> bool:
        return self._engine.latest(source, EVERYTHING) is not None
