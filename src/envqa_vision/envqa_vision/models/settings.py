"""Dataclasses of settings, built from YAML or JSON data with every value checked."""

import dataclasses
import math
import types
import typing
from typing import Any, TypeVar

from envqa.records import InputError

Settings = TypeVar("Settings")


def build(kind: type[Settings], data: Any, place: str) -> Settings:
    """`place` begins every error. A number must be positive, unless its field is a `may_be_zero`."""
    if not isinstance(data, dict):
        raise InputError(f"{place}: should be a map of settings, not {data!r:.40}")
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    if unknown := data.keys() - fields.keys():
        raise InputError(f"{place}: there is no setting {min(map(str, unknown))!r}; there are {', '.join(fields)}")
    required = (name for name, f in fields.items() if f.default is f.default_factory is dataclasses.MISSING)
    if missing := [name for name in required if name not in data]:
        raise InputError(f"{place}: the setting {missing[0]!r} is missing")
    hints = typing.get_type_hints(kind)
    values = {name: _value(hints[name], data[name], f"{place}: {name}", fields[name].metadata) for name in data}
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def may_be_zero(default: float, *, below: float = math.inf) -> Any:
    return dataclasses.field(default=default, metadata={"zero": True, "below": below})


def _value(hint: Any, value: Any, place: str, limits: typing.Mapping[str, Any]) -> Any:
    if isinstance(hint, types.UnionType):
        return None if value is None else _value(typing.get_args(hint)[0], value, place, limits)
    if dataclasses.is_dataclass(hint):
        return build(hint, value, place)  # type: ignore[arg-type]
    if typing.get_origin(hint) is tuple:
        if not isinstance(value, list | tuple):
            raise InputError(f"{place}: should be a list, not {value!r:.40}")
        return tuple(_value(typing.get_args(hint)[0], item, place, limits) for item in value)
    if hint is float and type(value) in (int, str):  # YAML reads 3e-4 as text
        try:
            value = float(value)
        except ValueError:
            raise InputError(f"{place}: should be a number, not {value!r:.40}") from None
    if type(value) is not hint:
        raise InputError(f"{place}: should be of type {hint.__name__}, not {value!r:.40}")
    if hint in (int, float) and not (0 < value < limits.get("below", math.inf) or (value == 0 and limits.get("zero"))):
        raise InputError(f"{place}: {value} is out of range")
    return value
