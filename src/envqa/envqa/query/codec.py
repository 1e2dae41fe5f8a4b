"""Queries to and from JSON."""

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import inspect

from envqa.query.queries import Query
from envqa.records import InputError

MAX_CHARACTERS = 100_000


def read_query(given: str | Mapping[str, Any]) -> Query:
    """Raises InputError, which names the field and the cause."""
    data = None
    try:
        text = given if isinstance(given, str) else json.dumps(msgspec.to_builtins(given), ensure_ascii=False)
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it may have {MAX_CHARACTERS:,} characters, and has more")
        data = msgspec.json.decode(text)
        query: Query = msgspec.convert(data, Query)
    except (msgspec.MsgspecError, ValueError, RecursionError, TypeError) as error:
        cause, at, path = str(error).partition(" - at `$")
        keys = re.findall(r"\w+", path) + ["type"] * cause.endswith("missing required field `type`")
        is_a_choice = re.match("Invalid (enum )?value|Object (contains unknown|missing required field `type`)", cause)
        choices = (
            f"; the choices are {', '.join(_choices(inspect.type_info(Query), data, keys))}" if is_a_choice else ""
        )
        raise InputError(f"the query is not valid: {cause:.300}{at}{path:.200}{choices}") from None
    return query


def _choices(kind: Any, data: Any, keys: list[str]) -> list[str]:
    """The types, the fields or the values that are allowed at the end of a path into the data."""
    options = [getattr(option, "type", option) for option in getattr(kind, "types", [kind])]  # without descriptions
    tagged = {option.tag: option for option in options if getattr(option, "tag", None)}
    if keys == ["type"]:
        return list(tagged)
    match kind := tagged[data["type"]] if len(tagged) > 1 else options[0]:
        case inspect.StructType():
            fields = {field.encode_name: field.type for field in kind.fields}
            return _choices(fields[keys[0]], data[keys[0]], keys[1:]) if keys else list(fields)
        case inspect.CollectionType():
            return _choices(kind.item_type, data[int(keys[0])], keys[1:])
    return list(kind.cls if isinstance(kind, inspect.EnumType) else kind.values)


def as_json(query: Query) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(msgspec.json.encode(query, order="deterministic"))
    return document


def schema() -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "An envqa query", **msgspec.json.schema(Query)}
