"""Keeps a model's query to the question's own episode and present."""

from typing import Any, TypeVar

from msgspec import Struct, structs

from envqa.query.scope import Scope
from envqa.records import InputError
from envqa.records.timeline import Timeline

T = TypeVar("T")


def confined(node: T, episode: str, timeline: Timeline) -> T:
    """`episode` is empty or a stored id. Raises InputError if the query is about another."""
    changed: Any = node
    if isinstance(node, Scope):
        changed = structs.replace(node, episode=_within(episode, node.episode, timeline), now=None)
    elif isinstance(node, Struct):
        changed = type(node)(*confined(structs.astuple(node), episode, timeline))
    elif isinstance(node, tuple):
        changed = tuple(confined(part, episode, timeline) for part in node)
    result: T = node if changed == node else changed  # a default is left out of the JSON only if it is that very object
    return result


def _within(asked: str, named: str | None, timeline: Timeline) -> str | None:
    if not (asked and named):
        return asked or named
    found = timeline.episode(named)
    run = found and timeline.run(found.run)
    if found and asked in (found.id, run and run.id):
        return found.id
    if named == "latest":
        return asked
    raise InputError("its query is about another episode")
