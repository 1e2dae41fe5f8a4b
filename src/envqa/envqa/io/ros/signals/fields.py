"""The numbers, flags and short texts in a message of any type."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from envqa.io.ros.signals.meanings import MOST_CHARACTERS, Field, Fields, guessed
from envqa.records.types import Quantity, Value

MOST_FIELDS = 48
_LONGEST_LIST = 12
_DEEPEST = 6
_BOOKKEEPING = frozenset({"header", "stamp", "timestamp", "layout", "covariance", "frame_id", "child_frame_id", "seq"})


def fields_of(topic: str, message: Any) -> Fields:
    """A message that has only `data` is called by its topic alone."""
    for path, value in islice(_leaves(message, "", 0), MOST_FIELDS):
        yield _field(topic, "" if path == "data" else path.removeprefix("data/"), isinstance(value, float)), value


def value_at(message: Any, path: str) -> Value | None:
    """`status/0/level`. Only the message's own fields can be reached."""
    for name in path.split("/"):
        if name.isdecimal() and hasattr(message, "__len__") and not isinstance(message, str):
            message = message[int(name)] if int(name) < len(message) else None
        else:
            message = getattr(message, name) if name in _names(message) else None
    return _plain(message)


@lru_cache(maxsize=4096)
def _field(topic: str, path: str, is_number: bool) -> Field:
    last = path.rpartition("/")[2]
    name = f"{topic.rpartition('/')[2]}_{last}" if last in ("", "level", "percentage", "percent", "value") else last
    return Field(path, *(guessed(name.strip("_").removesuffix("_value")) if is_number else (Quantity.OTHER, "")))


def _leaves(message: Any, path: str, depth: int) -> Iterator[tuple[str, Value]]:
    names = _names(message)
    for name in names if depth < _DEEPEST else ():
        value = getattr(message, name)
        if name in _BOOKKEEPING or name.endswith("_covariance") or name.isupper():
            continue
        if (plain := _plain(value)) is not None:
            yield path + name, _spelled(message, name, value) or plain
        elif not hasattr(value, "__len__"):
            yield from _leaves(value, f"{path}{name}/", depth + 1)
        elif not isinstance(value, str | bytes) and len(value) <= _LONGEST_LIST:
            for at, item in enumerate(value):
                if (plain := _plain(item)) is not None:
                    yield f"{path}{name}/{at}", plain
                else:
                    yield from _leaves(item, f"{path}{name}/{at}/", depth + 1)


def _plain(value: Any) -> Value | None:
    value = value.item() if getattr(value, "ndim", None) == 0 else value  # one of NumPy's numbers
    if isinstance(value, str):
        return " ".join(value.split()) if len(value) <= MOST_CHARACTERS else None
    if isinstance(value, bytes) and len(value) == 1:  # rclpy's `byte`
        return float(value[0])
    return value if isinstance(value, bool) else float(value) if isinstance(value, int | float) else None


def _names(message: Any) -> list[str]:
    names = message.get_fields_and_field_types() if hasattr(message, "get_fields_and_field_types") else None
    names = names or getattr(message, "__dataclass_fields__", None) or getattr(message, "__dict__", ())
    return [name for name in names if not name.startswith("_") and name != "structure_needs_at_least_one_member"]


def _spelled(message: Any, name: str, value: Any) -> str:
    """A whole number that stands for one of the type's constants is that state."""
    kind: type = type(message)
    if isinstance(value, bool | float | str) or not (states := _states(kind, name)):
        return ""
    number = value[0] if isinstance(value, bytes) else int(value)
    return states.get(number, str(number))


@lru_cache(maxsize=1024)
def _states(kind: type, name: str) -> dict[int, str]:
    """The constants that are named after the field; for a field called like a state, those that none is named after."""
    named = (each for each in {*dir(kind), *dir(type(kind))} if each.isupper() and not each.startswith("_"))
    constants = {each.lower(): value for each in sorted(named) if type(value := getattr(kind, each)) is int}
    own = {each.removeprefix(f"{name}_"): value for each, value in constants.items() if each.startswith(f"{name}_")}
    if not own and name.rpartition("_")[2] in ("state", "status", "mode", "type"):
        own = constants
    return {value: each for each, value in own.items()} if len(set(own.values())) == len(own) > 1 else {}
