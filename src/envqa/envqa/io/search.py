"""Searching folders for input."""

from collections.abc import Callable, Iterator
from pathlib import Path

from envqa.records import InputError


def search(path: Path, wanted: Callable[[Path], bool]) -> Iterator[Path]:
    """The wanted files and folders at or under a path, by name. Hidden ones are passed over."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    visited: set[Path] = set()

    def visit(entry: Path) -> Iterator[Path]:
        if wanted(entry):
            yield entry
        elif entry.is_dir() and (real := entry.resolve()) not in visited:
            visited.add(real)
            for child in sorted(entry.iterdir()):
                if not child.name.startswith("."):
                    yield from visit(child)

    try:
        yield from visit(path)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
