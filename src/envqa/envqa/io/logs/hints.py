"""The `--column` options that a refusal proposes, filled in with the file's own headings."""

import re
import shlex
from collections.abc import Iterable, Sequence

from envqa.io.logs.columns import Columns
from envqa.io.logs.headings import same_heading
from envqa.io.logs.settings import ColumnMap
from envqa.io.logs.text import quoted

_MAX_LISTED = 30
_LIKELY = {  # best first
    "start": ("start|begin", r"time|stamp|date|created|when|\bts?\b|_at$"),
    "action": ("action|command|cmd|verb|activity|operation|skill", "type|kind", "job|task|mission|event|step", "name"),
}


def option(name: str, heading: str) -> str:
    return f"--column {name}={shlex.quote(heading if heading.isprintable() and len(heading) < 100 else 'HEADING')}"


def listed(headings: Sequence[str]) -> str:
    return ", ".join(map(quoted, headings[:_MAX_LISTED])) + (", ..." if len(headings) > _MAX_LISTED else "")


def absent_heading(headings: Sequence[str], mapped: ColumnMap) -> str:
    """What to say if the user has named a heading that is not there."""
    for name, wanted in mapped:
        if wanted and name != "ignore" and not any(same_heading(wanted, heading) for heading in headings):
            return f"{option(name, wanted)} names no column; the headings are {listed(headings)}"
    return ""


def missing_columns(columns: Columns, mapped: ColumnMap) -> str:
    """What to say of columns that do not suffice."""
    if absent := absent_heading(columns.headings, mapped):
        return absent
    free = list(columns.others)
    free += [columns.headings[at] for field, at in columns.positions.items() if field == "task"]
    missing = [name for name in _LIKELY if name not in columns.positions]
    if "date" in columns.positions and "start" in missing:
        missing.remove("start")
    guesses: dict[str, str] = {}
    for name in missing:
        guesses[name] = _likeliest(_LIKELY[name], (heading for heading in free if heading not in guesses.values()))
    rest = (heading for heading in free if heading not in guesses.values())
    options = " ".join(option(name, guess or next(rest, "HEADING")) for name, guess in guesses.items())
    return f"name the right ones among {listed(columns.headings)}, as in {options}"


def _likeliest(patterns: Iterable[str], headings: Iterable[str]) -> str:
    candidates = list(headings)
    return next((one for pattern in patterns for one in candidates if re.search(pattern, one, re.IGNORECASE)), "")
