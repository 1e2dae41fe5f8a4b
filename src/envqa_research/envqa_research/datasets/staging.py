"""A result is made in a hidden folder beside its place, and renamed when it is whole."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from envqa.records import InputError


def produce(target: Path, make: Callable[[Path], Path]) -> bool:
    """Move to `target` what `make` builds in a work folder. Returns False, with nothing done, if it is there already.

    The work folder outlives a failure, so that `make` can carry on from what it finds there.
    """
    work = target.with_name(f".{target.name}.partial")
    try:
        if _is_there(target):
            return False
        with locked(work, f"{target}: another 'envqa data' is already fetching it"):
            _build(target, make, work)
    except OSError as error:
        raise InputError(f"{error.filename or target}: {error.strerror or error}") from None
    return True


def _build(target: Path, make: Callable[[Path], Path], work: Path) -> None:
    try:
        make(work).replace(target)
        shutil.rmtree(work)
    finally:
        with suppress(OSError):
            work.rmdir()  # only if there is nothing to carry on from


def _is_there(target: Path) -> bool:
    return any(target.iterdir()) if target.is_dir() else target.exists()


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Makes the folder if need be. Raises InputError with `refusal` if another process has it."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(refusal) from None
        except OSError:
            pass  # NFS cannot lock a folder
        yield
    finally:
        os.close(descriptor)
