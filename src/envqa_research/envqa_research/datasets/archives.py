"""Unpacking a 7z archive that is not trusted."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

import py7zr
from py7zr.callbacks import ExtractCallback
from tqdm import tqdm

from envqa.records import InputError
from envqa_research.datasets.transfer import check_room


class BadArchiveError(Exception):
    """The archive is damaged or unsafe, so trying again with the same bytes is pointless."""


def unpack(archive: Path, folder: Path, *, max_bytes: int) -> None:
    """Nothing is written unless every member is a plain file or folder that stays inside `folder`."""
    try:
        # Given a file and not a path, py7zr keeps to one thread, and its errors reach us.
        with archive.open("rb") as file:
            reader = py7zr.SevenZipFile(file)
            size = _checked_size(reader.files, max_bytes)
            check_room(archive.parent, size, f"unpacking {archive.name}")
            # The reader closes first, since it reports progress from a thread until then.
            with tqdm(desc="unpacking", total=size, unit="B", unit_scale=True) as bar, reader:
                reader.extractall(folder, callback=_Progress(bar))
    except (BadArchiveError, InputError, OSError):
        raise
    except Exception as error:  # damage surfaces as the error of whichever codec or parser met it
        raise BadArchiveError(f"not a sound 7z archive ({type(error).__name__}: {error})") from None


def _checked_size(members: Iterable[Any], max_bytes: int) -> int:
    size = 0
    for member in members:
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise BadArchiveError(f"the member {member.filename!r} would land outside the folder")
        if member.is_symlink or member.is_junction or member.is_socket:
            raise BadArchiveError(f"the member {member.filename!r} is not a plain file")
        size += member.uncompressed
    if size > max_bytes:
        raise BadArchiveError(f"it unpacks to {size} bytes, which is over the limit of {max_bytes}")
    return size


class _Progress(ExtractCallback):
    def __init__(self, bar: "tqdm[Any]") -> None:
        self._bar = bar

    def report_end(self, processing_file_path: str, wrote_bytes: str) -> None:
        self._bar.update(int(wrote_bytes))

    def _ignore(self, *_: str) -> None:
        """py7zr demands a method for every event."""

    report_start_preparation = report_start = report_update = report_warning = report_postprocess = _ignore  # type: ignore[assignment]
