"""A site's own words, from a YAML file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envqa.english.lexicon.senses import Effect
from envqa.records import InputError
from envqa.records.yaml_files import load_yaml, mapping

_SECTIONS = ("objects", "actions", "robots")
_ACTION_KEYS = ("synonyms", "effect", "state")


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


def read_site(path: Path) -> Site:
    document = mapping(load_yaml(path, "a vocabulary"), _SECTIONS, f"{path}")
    objects = mapping(document.get("objects"), None, f"{path}, objects")
    actions = mapping(document.get("actions"), None, f"{path}, actions")
    return Site(
        tuple((name, _texts(words, f"{path}, objects.{name}")) for name, words in objects.items()),
        tuple(_action(name, entry, f"{path}, actions.{name}") for name, entry in actions.items()),
        _texts(document.get("robots"), f"{path}, robots"),
    )


def _action(name: str, entry: Any, place: str) -> SiteAction:
    if not isinstance(entry, dict):
        return SiteAction(name, _texts(entry, place))
    entry = mapping(entry, _ACTION_KEYS, place)
    effect, state = entry.get("effect"), entry.get("state", "")
    if effect is not None and effect not in list(Effect):
        raise InputError(f"{place}: the effect should be one of {', '.join(Effect)}")
    if not isinstance(state, str):
        raise InputError(f"{place}: the state should be one word, such as 'clean'")
    return SiteAction(name, _texts(entry.get("synonyms"), place), Effect(effect) if effect else None, state.lower())


def _texts(value: Any, place: str) -> tuple[str, ...]:
    texts = value.split(",") if isinstance(value, str) else value or []
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: expected a list of words, such as [fridge, ice box]")
    return tuple(text.strip() for text in texts if any(map(str.isalnum, text)))
