"""The rows of a log in either format, which its text tells and not its name."""

import re
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path

from envqa.io.logs.columns import BadRow, Row
from envqa.io.logs.csv_rows import MAX_TITLE_LINES, csv_rows
from envqa.io.logs.json_rows import json_rows
from envqa.io.logs.settings import LogSettings
from envqa.io.logs.text import without_debris
from envqa.records import InputError
from envqa.records.text_files import as_text

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".txt", ".log", *_JSON_SUFFIXES)
_OBJECT = re.compile(r"\s*(\[\s*)?\{")
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # zip and .xlsx, .xls, gzip


def read_rows(path: Path, settings: LogSettings) -> Generator[Row | BadRow, None, None]:
    """Its errors do not name the file."""
    try:
        with path.open("rb") as file:
            if file.peek().startswith(_CONTAINERS):
                raise InputError("the file is a workbook, or is compressed; save it as CSV, or unpack it")
            text = as_text(file, settings.encoding)
            head = without_debris(text.read(8192))
            text.seek(0)
            yield from (json_rows if _is_json(head, path) else csv_rows)(text, settings.columns)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except UnicodeError as error:
        raise InputError(f"not text in {settings.encoding} ({error})") from None


def _is_json(head: str, path: Path) -> bool:
    lines = [line for line in head.split("\n") if line.strip() and not line.startswith(("#", "//", "```"))]
    may_have_a_title = path.suffix.lower() in _JSON_SUFFIXES
    return bool(_OBJECT.match("".join(lines))) or (may_have_a_title and any(map(_OBJECT.match, lines)))


def is_log(path: Path, settings: LogSettings | None = None) -> bool:
    """Whether one of the first rows has a time and names an action. A policy's numeric `action` is no name."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    try:
        with closing(read_rows(path, settings or LogSettings())) as rows:
            return any(isinstance(row, Row) and _is_step(row) for row in islice(rows, MAX_TITLE_LINES))
    except InputError:
        return False


def _is_step(row: Row) -> bool:
    action = row.fields.get("action")
    named = isinstance(action, str) and re.match(r"[(\s]*[^\W\d]", action) is not None
    return named and ("start" in row.fields or "date" in row.fields)
