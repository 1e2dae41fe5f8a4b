"""A site's own words, from a YAML file."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envqa.language.senses import Effect
from envqa.records import InputError

MAX_FILE_BYTES = 2**20
_SECTIONS = ("objects", "actions")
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


def read_site(path: Path) -> Site:
    document = _mapping(_load(path), _SECTIONS, f"{path}")
    objects = _mapping(document.get("objects"), None, f"{path}, objects")
    actions = _mapping(document.get("actions"), None, f"{path}, actions")
    return Site(
        tuple((name, _texts(words, f"{path}, objects.{name}")) for name, words in objects.items()),
        tuple(_action(name, entry, f"{path}, actions.{name}") for name, entry in actions.items()),
    )


def _load(path: Path) -> Any:
    import yaml

    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of 1 MB for a vocabulary")
        return yaml.load(data, Loader=yaml.BaseLoader)  # only text, so that `state: on` does not turn into True
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path}: not YAML text in UTF-8, or in UTF-16 with a byte-order mark") from None


def _action(name: str, entry: Any, place: str) -> SiteAction:
    if not isinstance(entry, dict):
        return SiteAction(name, _texts(entry, place))
    entry = _mapping(entry, _ACTION_KEYS, place)
    effect, state = entry.get("effect"), entry.get("state", "")
    if effect is not None and effect not in list(Effect):
        raise InputError(f"{place}: the effect should be one of {', '.join(Effect)}")
    if not isinstance(state, str):
        raise InputError(f"{place}: the state should be one word, such as 'clean'")
    return SiteAction(name, _texts(entry.get("synonyms"), place), Effect(effect) if effect else None, state.lower())


def _mapping(value: Any, keys: tuple[str, ...] | None, place: str) -> dict[str, Any]:
    if not value:
        return {}
    if not isinstance(value, dict):
        raise InputError(f"{place}: expected lines of the form 'name: value'")
    for key in value:
        if keys and key not in keys:
            nearest = difflib.get_close_matches(key, keys, 1) or keys
            raise InputError(f"{place}: unknown key {key!r}; did you mean {' or '.join(nearest)}?")
    return value


def _texts(value: Any, place: str) -> tuple[str, ...]:
    texts = value.split(",") if isinstance(value, str) else value or []
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: expected a list of words, such as [fridge, ice box]")
    return tuple(text.strip() for text in texts if any(map(str.isalnum, text)))
