"""The query's schema in TypeScript's notation. As JSON Schema it would overflow a local model's context."""

import json
from typing import Any

from envqa.answering.language_model.replies import definitions
from envqa.query.codec import schema

_UNIONS = {"Source": "source", "Measure": "measure"}  # by the field of Select that has each


def notation() -> str:
    parts = definitions()
    unions = {"Query": _kind(schema())}
    unions |= {name: _kind(parts["Select"]["properties"][field]) for name, field in _UNIONS.items()}
    text = "\n".join(_definition(name, part) for name, part in parts.items())
    for name, union in unions.items():
        text = text.replace(union, name)
    return "\n".join((*(f"{name} = {union}" for name, union in unions.items()), text))


def _definition(name: str, part: dict[str, Any]) -> str:
    remark = " ".join(part.get("description", "").replace("`", "").split())
    return f"{name} = {_kind(part)}" + f" // {remark}" * bool(remark)


def _kind(node: dict[str, Any]) -> str:
    match node:
        case {"$ref": reference}:
            return str(reference).rpartition("/")[2]
        case {"anyOf": options}:
            return "|".join(_kind(option) for option in options if option.get("type") != "null")
        case {"enum": values}:
            return "|".join(map(json.dumps, values))
        case {"properties": fields}:
            marks = {name: "" if name in node.get("required", ()) else "?" for name in fields}
            return "{" + ", ".join(f"{name}{marks[name]}: {_kind(field)}" for name, field in fields.items()) + "}"
        case {"items": items}:
            return f"({kind})[]" if "|" in (kind := _kind(items)) else f"{kind}[]"
    return str(node["type"])
