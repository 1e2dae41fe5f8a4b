"""A row's action, arguments, outcome and text."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from envqa.io.logs.text import quoted
from envqa.records import InputError, Outcome
from envqa.records.pddl import MAX_STEP_CHARACTERS, Deed, parse_step

_SPELLINGS = {
    Outcome.SUCCEEDED: "succeeded success successful succeed ok okay done complete completed finished pass passed "
    "true yes y ✓ ✔",
    Outcome.FAILED: "failed fail failure error aborted abort timeout timedout unsuccessful rejected false no n ✗ ✘",
    Outcome.CANCELLED: "cancelled canceled cancel preempted interrupted stopped halted skipped",
    Outcome.RUNNING: "running started active executing inprogress ongoing",
    Outcome.UNKNOWN: "unknown ?",
}
_OUTCOMES = {word: outcome for outcome, words in _SPELLINGS.items() for word in words.split()}
_WORD = re.compile(r""""([^"]*)"|'([^']*)'(?!\w)|((?:[^\s,;]|(?<=\d),(?=\d))+)""")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")  # with a terminal's colours
_CALL = re.compile(r"([\w./-]+) ?\(([^()]*)\)")


def text_of(fields: dict[str, Any], name: str) -> str:
    return _text(fields.get(name, ""), name)


def episode_of(fields: dict[str, Any]) -> str:
    """pandas writes 17 as 17.0 in a column with gaps."""
    return re.sub(r"^(\d+)\.0$", r"\1", text_of(fields, "episode"))


def _text(value: object, name: str) -> str:
    if not isinstance(value, str | bool):
        raise InputError(f"the {name} should be text, and is {quoted(value)}")
    text = value if isinstance(value, str) else str(value).lower()
    if not (text.isascii() and text.isprintable()):
        # JSON can spell half of a surrogate pair, which no file can store.
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).encode(errors="replace").decode())
    return " ".join(text.split())


def deed_of(fields: dict[str, Any]) -> Deed:
    action, listed = text_of(fields, "action"), fields.get("args", "")
    if not action:
        raise InputError("the row has no action")
    if isinstance(listed, dict):
        listed = list(listed.values())
    if isinstance(listed, list):
        args = tuple(filter(None, (_text(arg, "argument") for arg in listed if arg is not None)))
    else:
        args = _words(_text(listed, "list of arguments"))
    if (length := len(action) + sum(map(len, args))) > MAX_STEP_CHARACTERS:
        raise InputError(f"a step may have {MAX_STEP_CHARACTERS} characters, and this one has {length}")
    return _deed(action, args)


@lru_cache(maxsize=1024)
def _deed(action: str, args: tuple[str, ...]) -> Deed:
    action, args = _name(action), tuple(filter(None, map(_name, args)))
    call = _CALL.fullmatch(action)
    deed = Deed(call[1], _words(call[2])) if call else parse_step(action)
    if not re.match(r"[/_]*[^\W\d_]", deed.action):
        raise InputError(f"{quoted(action)} is not the name of an action")
    if not args or deed.args == args:
        return deed
    if "(" in action:
        return Deed(deed.action, deed.args + args)
    return Deed("_".join((deed.action, *deed.args)), args)  # "pick up", with its arguments in their own column


def _name(text: str) -> str:
    """Without full-width letters, or the full stop of a sentence."""
    return unicodedata.normalize("NFKC", text).rstrip(". ")


def _words(text: str) -> tuple[str, ...]:
    """`mug fridge`, `mug, fridge`, or a list as Python or JSON prints it."""
    if text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1]
    return tuple(filter(None, ("".join(groups).strip() for groups in _WORD.findall(text))))


def outcome_of(fields: dict[str, Any]) -> Outcome:
    """0 and 1 count only under `success`: as a status, 0 is success to one program and failure to the next."""
    text = text_of(fields, "outcome")
    if not text:
        text = text_of(fields, "success") or Outcome.SUCCEEDED
        text = {"1": "yes", "1.0": "yes", "0": "no", "0.0": "no"}.get(text, text)
    word = re.sub(r"[\s_.!-]", "", _name(text).lower()).removeprefix("goal").removeprefix("status")
    if word not in _OUTCOMES:
        raise InputError(f"the outcome {quoted(text)} is not one of {', '.join(Outcome)}, or a usual word for them")
    return _OUTCOMES[word]
