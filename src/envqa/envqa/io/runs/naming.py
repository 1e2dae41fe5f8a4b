"""What a run is called."""

import os
import re
from pathlib import Path

from envqa.records.stamps import has_date, to_datetime

_SUFFIXES = re.compile(r"(\.(mcap|db3|bag|active|zstd?|csv|tsv|jsonl?|ndjson|txt|log))+$", re.IGNORECASE)


def run_name(source: Path) -> str:
    """After its file or folder. A name that is no text, or that `--episode` takes for something else, is mended."""
    name = os.fsencode(source.resolve().name if source.name in ("", "..") else source.name).decode(errors="replace")
    name = _SUFFIXES.sub("", name).strip() or "run"
    return f"{name}-run" if name == "latest" else name


def live_name(start: int) -> str:
    return f"live-{to_datetime(start):%Y-%m-%d-%H%M%S}" if has_date(start) else "live"
