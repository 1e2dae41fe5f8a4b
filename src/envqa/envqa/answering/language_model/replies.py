"""What the model may reply: a query, or that none fits."""

import json
import re
from functools import cache
from typing import Any

from envqa.query.codec import read_query, schema
from envqa.query.queries import Query
from envqa.records import InputError

# Servers compile a schema to a grammar. These are of no use to that, or break it; `read_query` still checks them.
_UNCOMPILED = ("title", "description", "default", "discriminator", "pattern", "maxItems", "uniqueItems")
_FENCE = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


def definitions() -> dict[str, Any]:
    """Of the query's parts. The present is the asker's to say, and not the model's."""
    found: dict[str, Any] = schema()["$defs"]
    del found["Scope"]["properties"]["now"]
    return found


@cache
def response_format() -> dict[str, Any]:
    """An object, since OpenAI takes nothing else at the top."""
    reply = {
        "type": "object",
        "properties": {"query": {"anyOf": [*schema()["anyOf"], {"type": "null"}]}},
        "required": ["query"],
        "additionalProperties": False,
        "$defs": definitions(),
    }
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": _compilable(reply)}}


def _compilable(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _compilable(value) for key, value in node.items() if key not in _UNCOMPILED}
    return list(map(_compilable, node)) if isinstance(node, list) else node


def query_in(reply: str) -> Query | None:
    """None if the model says that none fits. Raises InputError, in words from which it can mend its reply."""
    try:
        data = json.loads(fenced[1] if (fenced := _FENCE.search(reply)) else reply)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the reply is not JSON: {error}") from None
    if isinstance(data, dict) and data.keys() == {"query"}:
        data = data["query"]
    return None if data is None else read_query(json.dumps(data))
