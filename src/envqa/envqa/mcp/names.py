"""Names in a query that no record has. An agent that guesses one would take "nothing" for the answer."""

from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import Any

from envqa.records.timeline import Timeline

_MOST_TOLD = 3
_RECORDED: dict[str, Callable[[Timeline], Collection[str]]] = {
    "action": lambda timeline: timeline.vocabulary().actions,
    "object": lambda timeline: timeline.vocabulary().objects,
    "task": lambda timeline: timeline.vocabulary().tasks,
    "signal": lambda timeline: {signal.name for signal in timeline.signals()},
    "node": lambda timeline: timeline.note_sources(),
}
_FILTERS = {
    "steps": {"actions": "action", "object": "object", "involving": "object", "to": "object", "from": "object"},
    "tasks": {"names": "task"},
    "sightings": {"types": "object"},
    "signals": {"names": "signal"},
    "signal_spells": {"names": "signal"},
    "log_lines": {"nodes": "node"},
}


def unrecorded(query: dict[str, Any], timeline: Timeline) -> list[str]:
    """A sentence for each of the first few."""
    recorded = cache(lambda kind: _RECORDED[kind](timeline))
    missing = ((kind, name) for kind, name in dict.fromkeys(_named(query)) if name not in recorded(kind))
    return [_told(kind, name, recorded(kind)) for kind, name in islice(missing, _MOST_TOLD)]


def _named(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for field, kind in _FILTERS.get(node.get("type", ""), {}).items():
            yield from ((kind, name) for name in node.get(field) or ())
        node = list(node.values())
    if isinstance(node, list):
        for each in node:
            yield from _named(each)


def _told(kind: str, name: str, recorded: Collection[str]) -> str:
    longer = sorted((each for each in recorded if name.casefold() in each.casefold()), key=lambda n: (len(n), n))
    alike = ", ".join(f"{each!r:.100}" for each in longer[:5] or get_close_matches(name, list(recorded)))
    return f"No {kind} is recorded as {name!r:.100}; " + (f"try {alike}." if alike else "`describe` lists the names.")
