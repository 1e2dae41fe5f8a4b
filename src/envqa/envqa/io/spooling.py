"""Reading bags, here or ahead in workers. Only storing them needs the memory, and is done in order."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from envqa.io.bags.bag_records import BagSettings, MisreadError, SalvagedBag
from envqa.io.runs.spool import Spool
from envqa.io.video.video_run import VideoRun
from envqa.records import InputError
from envqa.records.errors import StorageError
from envqa.workers import Job, Lost, Workers


class Spooled(NamedTuple):
    bag: SalvagedBag | VideoRun  # with its account of what it held
    spool: Spool


class _NeedsTheMemoryError(Exception):
    """It is an export of episodes without a clock, which must follow those that are stored."""


def spooled(path: Path, bag: SalvagedBag | VideoRun, folder: Path | None = None) -> Spooled:
    """Close the spool. With a `folder` it is a file there, and can be sent to another process."""
    while True:
        with ExitStack() as unless_filled:
            try:
                spool = unless_filled.enter_context(closing(Spool(folder)))
                spool.fill(bag)
            except MisreadError:
                continue
            except sqlite3.OperationalError as error:
                cure = f"make room in {folder.parent}" if folder else "set TMPDIR"
                raise StorageError(f"{path}: cannot hold its records in a temporary file ({error}); {cure}") from None
            unless_filled.pop_all()
            return Spooled(bag, spool)


@contextmanager
def spooled_ahead(
    paths: list[Path], settings: BagSettings, workers: Workers, shared: Path | None
) -> Iterator[Iterator[Spooled | InputError | None]]:
    """For each bag, in order. None is for one that only this process can read.

    The records wait in the `shared` folder, which every worker must see, or else in TMPDIR.
    """
    if not paths:
        yield iter(())
        return
    if shared:
        shared.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-" if shared else "envqa-", dir=shared) as name:
        drafts = Path(name).absolute()
        job = Job(partial(_spooler, drafts), [*paths, *settings.definitions], drafts)
        with workers.map(job, [(path, SalvagedBag(path, settings, _no_origin)) for path in paths]) as results:
            yield (
                InputError(f"{path}: {result.why}") if isinstance(result, Lost) else result
                for path, result in zip(paths, results, strict=True)
            )


@contextmanager
def _spooler(drafts: Path) -> Iterator[Callable[[tuple[Path, SalvagedBag]], Spooled | InputError | None]]:
    yield partial(_spool, drafts)


def _spool(drafts: Path, item: tuple[Path, SalvagedBag]) -> Spooled | InputError | None:
    """A refusal is a result, since raising it would end the work on the other bags."""
    try:
        return spooled(*item, drafts)
    except _NeedsTheMemoryError:
        return None
    except InputError as error:
        return (StorageError if isinstance(error, StorageError) else InputError)(str(error))


def _no_origin(episode: str) -> int:
    raise _NeedsTheMemoryError
