"""Queries to and from JSON."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from envqa.query.queries import Query
from envqa.records import InputError

MAX_CHARACTERS = 100_000


def read_query(given: str | Mapping[str, Any]) -> Query:
    """Raises InputError, which names the field and the cause."""
    if isinstance(given, str) and len(given) > MAX_CHARACTERS:
        raise InputError(f"a query may have {MAX_CHARACTERS:,} characters, and this one has more")
    try:
        query: Query = msgspec.json.decode(given if isinstance(given, str) else msgspec.json.encode(given), type=Query)
    except (msgspec.MsgspecError, UnicodeError, RecursionError, TypeError) as error:
        raise InputError(f"the query is not valid: {str(error)[:500]}") from None
    return query


def as_json(query: Query) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(msgspec.json.encode(query, order="deterministic"))
    return document


def schema() -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "An envqa query", **msgspec.json.schema(Query)}
