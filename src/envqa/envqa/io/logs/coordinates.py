"""Coordinates in a row, as the name of a point."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from envqa.io.logs.headings import words_of
from envqa.records.points import point_name

_NUMBER = r"[+\u2212-]?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:[eE](?:-\d+|\+?0?\d))?"
_WITH_COMMA = re.compile(r"[+\u2212-]?\d{1,9},\d+")
_BETWEEN = r"(?: ?[,;] ?| )"
_POINT = re.compile(
    rf"[(\[]?(?:x ?[=:] ?)?({_NUMBER}){_BETWEEN}(?:y ?[=:] ?)?({_NUMBER})"
    rf"(?:{_BETWEEN}(?:(?:z|yaw|theta) ?[=:] ?)?{_NUMBER})?[)\]]?",
    re.IGNORECASE,
)
_GOES = re.compile(
    r"(?:go|goto|navigate|navigation|nav|drive|move|travel|walk|fly|arrive|reach)(?:to|at|base)?"
    r"(?:pose|point|position|goal|waypoint|location|xy)?"
)


@lru_cache(maxsize=1024)
def goes_somewhere(action: str) -> bool:
    return _GOES.fullmatch("".join(words_of(action))) is not None


def point_in(cells: Sequence[object]) -> str | None:
    """The point of an x and a y, in one cell or several. A height or a heading after them is dropped."""
    if not all(isinstance(cell, str) for cell in cells):
        return None
    texts = [unicodedata.normalize("NFKC", str(cell)) for cell in cells]
    if len(texts) > 1:
        texts = [text.replace(",", ".") if _WITH_COMMA.fullmatch(text) else text for text in texts]
    elif texts and _WITH_COMMA.fullmatch(texts[0]):
        return None  # as likely one number as two
    match = _POINT.fullmatch(" ".join(texts))
    return point_name(*(float(number.replace("\N{MINUS SIGN}", "-")) for number in match.groups())) if match else None


def with_points(action: str, args: tuple[str, ...]) -> tuple[str, ...]:
    """Bare numbers are a point only where the action goes somewhere: `set_speed 0.5 0.2` has none."""
    if not args or "_" in args[-1] or not args[-1].rstrip(")]")[-1:].isdigit():
        return args
    is_numbered = action.lower() == "move" and all(re.fullmatch(r"[\d,]+", arg) for arg in args)  # from 1 to 2
    if goes_somewhere(action) and not is_numbered and (point := point_in(args)):
        return (point,)
    for at, arg in enumerate(args):
        if arg.startswith(("(", "[", "x=", "X=")) and (point := point_in(args[at:])):
            return (*args[:at], point)
    return args
