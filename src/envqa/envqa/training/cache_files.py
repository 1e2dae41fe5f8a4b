"""Where training keeps what it works out from each episode: a file an episode."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from envqa.models import tensor_files
from envqa.records import InputError


def default_cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "features"


def file_for(folder: Path, source: Path, also: Iterable[Path] = ()) -> Path:
    """Named after the source's files and their times, so that an episode collected afresh is read afresh."""
    files = [*sorted(source.iterdir() if source.is_dir() else [source, *source.parent.glob("raw_images")]), *also]
    versions = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return folder / f"{key(versions)}.safetensors"


def is_whole(file: Path) -> bool:
    try:
        tensor_files.describe(file)
    except InputError:
        return False
    return True


def key(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]
