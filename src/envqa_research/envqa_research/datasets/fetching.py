"""Each data set: fetched into a work folder, checked, and returned for `staging.produce` to put in place."""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from envqa.ithor.alfred import FILE_NAME
from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa_research.datasets.sources import Source
from envqa_research.datasets.transfer import RetryPolicy, download
from envqa_sim.room_names import FLOOR_PLANS

_MAX_GROWTH = 20  # how far past a source's limit its archive may unpack


def fetch_alfred(source: Source, retries: RetryPolicy, work: Path) -> Path:
    try:
        from envqa_research.datasets.archives import BadArchiveError, unpack
    except ImportError as error:
        raise MissingExtraError("Unpacking ALFRED", "data", error) from None
    archive, unpacked = work / f"{source.name}.7z", work / "unpacked"
    shutil.rmtree(unpacked, ignore_errors=True)
    if not archive.exists():
        download(source.url, archive, max_bytes=source.max_bytes, retries=retries)
    try:
        unpack(archive, unpacked, max_bytes=_MAX_GROWTH * source.max_bytes)
        if not any(unpacked.rglob(FILE_NAME)):
            raise BadArchiveError(f"not ALFRED (it holds no {FILE_NAME})")
    except BaseException as error:
        shutil.rmtree(unpacked, ignore_errors=True)  # or a search of the parent folder would find half a data set
        if not isinstance(error, BadArchiveError):
            raise
        archive.unlink()
        raise InputError(f"{source.url}: {error}; the download was discarded") from None
    top = unpacked / source.name
    return top if list(unpacked.iterdir()) == [top] else unpacked


def fetch_instructions(source: Source, retries: RetryPolicy, work: Path) -> Path:
    file = work / source.name
    download(source.url, file, max_bytes=source.max_bytes, retries=retries)
    _check_json(file, source.url, "Env-QA's instruction lists", lambda entry: isinstance(entry, list))
    return file


def fetch_rooms(source: Source, retries: RetryPolicy, work: Path) -> Path:
    def fetch(_: str, file: Path) -> None:
        url = f"{source.url.rstrip('/')}/{file.name}"
        download(url, file, max_bytes=source.max_bytes, retries=retries, progress=False)
        _check_json(file, url, "a room's objects", lambda entry: isinstance(entry, dict) and "objectType" in entry)

    return _gather_rooms(FLOOR_PLANS, fetch, work, "downloaded")


def dump_rooms(rooms: Iterable[str], load: Callable[[str], Mapping[str, Any]], work: Path) -> Path:
    """The same files, from a simulator whose `load` gives a room's metadata."""

    def dump(room: str, file: Path) -> None:
        file.write_text(json.dumps({entry["objectId"]: entry for entry in load(room)["objects"]}))

    return _gather_rooms(rooms, dump, work, "dumped")


def _gather_rooms(rooms: Iterable[str], obtain: Callable[[str, Path], None], work: Path, origin: str) -> Path:
    """A room joins the others only once it is whole and checked, so those of an earlier run can be kept."""
    folder = work / origin
    folder.mkdir(exist_ok=True)
    with tqdm(rooms, desc="rooms", unit="room") as bar:
        for room in bar:
            file = work / f"{room}_physics.json"
            if not (folder / file.name).exists():
                obtain(room, file)
                file.replace(folder / file.name)
    return folder


def _check_json(file: Path, url: str, content: str, is_entry: Callable[[object], bool]) -> None:
    """A proxy's sign-in page arrives with status 200 like anything else."""
    try:
        document = json.loads(file.read_bytes())
    except (ValueError, RecursionError):
        document = None
    if not (isinstance(document, dict) and document and all(map(is_entry, document.values()))):
        file.unlink()
        raise InputError(f"{url}: what the server sent is not {content} in JSON; the download was discarded")
