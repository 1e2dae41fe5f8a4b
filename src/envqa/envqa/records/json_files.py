"""JSON files from outside: limited in size, and refused with the place and the cause."""

import json
from pathlib import Path
from typing import Any

from envqa.records.errors import InputError

MAX_FILE_BYTES = 64 * 2**20  # a hundred times ALFRED's largest


def read_json(path: Path, limit: int = MAX_FILE_BYTES) -> Any:
    """JSON in UTF-8, 16 or 32, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 2**20} MB for a JSON file")
    if not data.strip():
        raise InputError(f"{path}: the file is empty")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        cause = "the file is cut short" if _is_cut_short(error) else f"not valid JSON ({error.msg})"
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: {cause}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}, byte {error.start}: not JSON text in UTF-8 or UTF-16") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: not usable JSON ({error})") from None


def _is_cut_short(error: json.JSONDecodeError) -> bool:
    """Whether nothing but an unfinished string, number or word follows the place where reading stopped."""
    rest = error.doc[error.pos :].strip()
    began = error.pos > 0 and error.msg != "Extra data"
    return began and (error.msg.startswith("Unterminated") or not set(rest) & set(',:{}[]"'))
