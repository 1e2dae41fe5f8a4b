"""Message definitions, as .msg or IDL text, made ready for use."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import get_types_from_idl, get_types_from_msg
from rosbags.typesys.store import Typestore

_MAX_CHARACTERS = 2**18
_MAX_FIELDS = 10_000  # with arrays of fixed length written out, as rosbags does when it builds a reader
_IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.M)

Types = dict[str, Any]  # rosbags' parse trees: a name to its constants and its fields


def store_from(
    message_type: str, text: str, standard: Typestore, text_of: Callable[[str], str | None]
) -> Typestore | None:
    """None for a definition that cannot be used. What it leaves undefined comes from `standard`, then `text_of`."""
    known: Types = {}
    used: Types = {}
    sizes: dict[str, int] = {}

    def size_of(name: str) -> int:
        if name not in sizes:
            if name not in known and name not in standard.fielddefs:
                if (found := text_of(name)) is None:
                    raise KeyError(name)
                known.update(_parsed(name, found) | known)
            used[name] = known.get(name) or standard.fielddefs[name]
            sizes[name] = 1 + sum(size_of_field(*description) for _, description in used[name][1])
        return sizes[name]

    def size_of_field(kind: Nodetype, detail: Any) -> int:
        if kind in (Nodetype.BASE, Nodetype.NAME):
            return size_of(detail) if kind == Nodetype.NAME else 1
        (item_kind, item), length = detail
        unrolled = kind == Nodetype.ARRAY and (item_kind == Nodetype.NAME or item[0] == "string")
        return size_of_field(item_kind, item) * (max(1, length) if unrolled else 1)

    try:
        known.update(_parsed(message_type, text))
        if size_of(message_type) > _MAX_FIELDS:
            return None
        if all(name in standard.fielddefs and standard.fielddefs[name][1] == used[name][1] for name in used):
            return standard
        store = Typestore()
        store.register(used)
        store.get_msgdef(message_type)
    except Exception:  # the parser and the generator of readers share no base class
        return None
    return store


def has_fields_of(standard: Typestore, store: Typestore, message_type: str) -> bool:
    expected = standard.fielddefs.get(message_type, ((), ()))[1]
    return {name for name, _ in expected} <= {name for name, _ in store.fielddefs[message_type][1]}


@lru_cache(maxsize=256)  # parsing is slow, and the bags of one robot repeat their definitions
def _parsed(message_type: str, text: str) -> Types:
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(message_type)
    text = "\n".join(text.splitlines()) + "\n"
    if not (_IDL_SEPARATOR.match(text) or re.search(r"^\s*module \w+\s*\{", text, re.M)):
        return dict(get_types_from_msg(text, message_type))
    parts = filter(str.strip, _IDL_SEPARATOR.split(text))
    return {name: tree for part in parts for name, tree in get_types_from_idl(part).items()}
