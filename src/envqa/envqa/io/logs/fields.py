"""A row's action, arguments and text."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from envqa.io.logs.text import quoted
from envqa.records import InputError
from envqa.records.pddl import MAX_STEP_CHARACTERS, Deed, parse_step

_WORD = re.compile(r""""([^"]*)"|'([^']*)'(?!\w)|((?:[^\s,;]|(?<=\d),(?=\d))+)""")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")  # with a terminal's colours
_PLAIN = re.compile(r"[A-Za-z][\w-]{0,99}:[\w -]{0,999}", re.ASCII)  # a step that needs no tidying
_CALL = re.compile(r"([\w./-]+) ?\(([^()]*)\)")


def text_of(fields: dict[str, Any], name: str) -> str:
    return plain_text(fields.get(name, ""), name)


def label_of(fields: dict[str, Any], name: str) -> str:
    """pandas writes 17 as 17.0 in a column with gaps."""
    if name not in fields:
        return ""
    text = text_of(fields, name)
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def plain_text(value: object, name: str) -> str:
    if not isinstance(value, (str, bool)):
        raise InputError(f"the {name} should be text, and is {quoted(value)}")
    text = value if isinstance(value, str) else str(value).lower()
    if not (text.isascii() and text.isprintable()):
        # JSON can spell half of a surrogate pair, which no file can store.
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).encode(errors="replace").decode())
    return " ".join(text.split())


def deed_of(fields: dict[str, Any]) -> Deed:
    """As the `action` and `args` columns have it."""
    action, listed = fields.get("action"), fields.get("args", "")
    if isinstance(action, str) and isinstance(listed, str) and _PLAIN.fullmatch(f"{action}:{listed}"):
        return Deed(action, tuple(listed.split()))
    if not (action := text_of(fields, "action")):
        raise InputError("the row has no action")
    if isinstance(listed, dict):
        listed = list(listed.values())
    if isinstance(listed, list):
        args = tuple(filter(None, (plain_text(arg, "argument") for arg in listed if arg is not None)))
    else:
        args = listed_words(plain_text(listed, "list of arguments"))
    check_length(action, args)
    return _deed(action, args)


def check_length(action: str, args: tuple[str, ...]) -> None:
    if (length := len(action) + sum(map(len, args))) > MAX_STEP_CHARACTERS:
        raise InputError(f"a step may have {MAX_STEP_CHARACTERS} characters, and this one has {length}")


@lru_cache(maxsize=1024)
def _deed(action: str, args: tuple[str, ...]) -> Deed:
    action, args = plain_name(action), tuple(filter(None, map(plain_name, args)))
    call = _CALL.fullmatch(action)
    deed = Deed(call[1], listed_words(call[2])) if call else parse_step(action)
    if not re.match(r"[/_]*[^\W\d_]", deed.action):
        raise InputError(f"{quoted(action)} is not the name of an action")
    if not args or deed.args == args:
        return deed
    if "(" in action:
        return Deed(deed.action, deed.args + args)
    return Deed("_".join((deed.action, *deed.args)), args)  # "pick up", with its arguments in their own column


def plain_name(text: str) -> str:
    """Without full-width letters, or the full stop of a sentence."""
    return unicodedata.normalize("NFKC", text).rstrip(". ")


def listed_words(text: str) -> tuple[str, ...]:
    """`mug fridge`, `mug, fridge`, or a list as Python or JSON prints it."""
    if text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1]
    return tuple(filter(None, ("".join(groups).strip() for groups in _WORD.findall(text))))
