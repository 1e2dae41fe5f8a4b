"""What the tools' arguments have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct
from typing_extensions import Self

from envqa.mcp.replies import Reply
from envqa.mcp.subjects import Subject
from envqa.records import InputError

Offset = Annotated[int, Meta(ge=0, description="Where the page begins, as `more` in the last result gives it")]


class Call(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One call of a tool. A subclass's docstring is what the agent reads of that tool."""

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """Models write null for what they mean to leave out, and numbers as text."""
        try:
            return msgspec.convert({k: v for k, v in arguments.items() if v is not None}, cls, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(map(_usage, msgspec.structs.fields(cls)))
            raise InputError(f"The arguments are not valid: {error!s:.300}. This tool takes {names}.") from None

    @abstractmethod
    def run(self, subject: Subject) -> Reply: ...


def _usage(field: msgspec.structs.FieldInfo) -> str:
    notes = ["required"] if field.required else _choices(field.type)
    return field.name + (f" ({', '.join(notes)})" if notes else "")


def _choices(kind: Any) -> list[str]:
    return list(get_args(kind)) if get_origin(kind) is Literal else [c for k in get_args(kind) for c in _choices(k)]
