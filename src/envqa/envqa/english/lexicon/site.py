"""A site's own words, from a YAML file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envqa.query.senses import Effect
from envqa.records.validation import Settings, validated
from envqa.records.yaml_files import read_yaml

_Words = str | list[str] | None  # a list, or text with commas


@dataclass(frozen=True, slots=True)
class SiteAction:
    name: str
    synonyms: tuple[str, ...] = ()
    effect: Effect | None = None
    state: str = ""


@dataclass(frozen=True, slots=True)
class Site:
    objects: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a recorded name, and other words for it
    actions: tuple[SiteAction, ...] = ()
    robots: tuple[str, ...] = ()  # their names, as a step's first argument


class _File(Settings, frozen=True):
    objects: dict[str, Any] | None = None
    actions: dict[str, Any] | None = None
    robots: _Words = None


class _Action(Settings, frozen=True):
    synonyms: _Words = None
    effect: Effect | None = None
    state: str | None = None


def read_site(path: Path) -> Site:
    """Raises InputError, with the place in the file and the cause."""
    file = validated(read_yaml(path), _File, path)
    objects, actions = [], []
    for name, entry in (file.objects or {}).items():
        objects.append((name, _words(validated(entry, _Words, f"{path}, objects.{name}"))))
    for name, entry in (file.actions or {}).items():
        action = validated(
            entry if isinstance(entry, dict) else {"synonyms": entry}, _Action, f"{path}, actions.{name}"
        )
        actions.append(SiteAction(name, _words(action.synonyms), action.effect, (action.state or "").lower()))
    return Site(tuple(objects), tuple(actions), _words(file.robots))


def _words(given: _Words) -> tuple[str, ...]:
    words = given.split(",") if isinstance(given, str) else given or []
    return tuple(word.strip() for word in words if any(map(str.isalnum, word)))
