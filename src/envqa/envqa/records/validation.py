"""Data from YAML or JSON, checked against the type that it should have."""

from collections.abc import Sequence
from types import UnionType
from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta, inspect

from envqa.records.errors import InputError

T = TypeVar("T")

Count = Annotated[int, Meta(gt=0)]
CountOrZero = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(gt=0, le=1e9)]  # bounded so as to refuse infinity
AmountOrZero = Annotated[float, Meta(ge=0, le=1e9)]
Fraction = Annotated[float, Meta(ge=0, lt=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What people write by hand, where an unknown key is a slip. `__post_init__` may raise ValueError."""


def validated(data: Any, kind: type[T] | UnionType, place: object) -> T:
    """A number may be given as text. Raises InputError with `place`, the field and the cause."""
    try:
        return cast(T, msgspec.convert(data, kind, strict=False))
    except msgspec.ValidationError as error:
        cause, _, path = " ".join(str(error).split()).partition(" - at `$")
        field = path.strip(".`")
        misspelled = cause.startswith(("Invalid enum value", "Object contains unknown field"))
        choices = ", ".join(_choices(inspect.type_info(kind), field.split("."))) if misspelled else ""
        where = f"{place}, {field}" if field else place
        raise InputError(f"{where}: {cause:.200}{choices and f'; the choices are {choices}'}") from None


def _choices(kind: inspect.Type, path: list[str]) -> Sequence[str]:
    """The keys or the values that are allowed at the end of a path of field names."""
    match kind:
        case inspect.UnionType():
            return [choice for option in kind.types for choice in _choices(option, path)]
        case inspect.StructType():
            fields = {field.encode_name: field.type for field in kind.fields}
            return _choices(fields[path[0]], path[1:]) if path and path[0] in fields else list(fields)
        case inspect.EnumType():
            return [member.value for member in kind.cls]
    return getattr(kind, "values", ())
