"""Where training keeps what it works out from each episode: a file an episode."""

import hashlib
import json
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from torch import Tensor

from envqa.records import InputError
from envqa.workers import Job, Lost, Workers
from envqa_vision.models import tensor_files

Entry = tuple[Mapping[str, Tensor], Mapping[str, Any]]  # a file's tensors and description


@dataclass(frozen=True, slots=True, eq=False)
class Cached:
    """What every model's training knows of an episode."""

    file: Path
    label: str
    scene: str
    renderer: str


E = TypeVar("E", bound=Cached)


class Cache(ABC, Generic[E]):
    """It travels to the workers that fill it, so it loads its model only when it is asked to."""

    uses_gpu: ClassVar[bool] = False

    def __init__(self, folder: Path, needs: Iterable[Path] = ()) -> None:
        """`needs` is what it reads beside the episodes."""
        self._folder, self._needs = folder, list(needs)

    @abstractmethod
    def episode(self, source: Path) -> E: ...

    @abstractmethod
    def _extract(self, source: Path) -> Entry: ...

    def load_model(self) -> object:
        """Apart from extracting, since a model's absence is no fault of an episode."""
        return None

    def file(self, source: Path) -> Path:
        """Named after the source's files and their times, so that an episode collected afresh is read afresh."""
        versions = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in self._files_of(source)]
        return self._folder / f"{key(versions)}.safetensors"

    def _files_of(self, source: Path) -> list[Path]:
        return sorted(source.iterdir() if source.is_dir() else [source, *source.parent.glob("raw_images")])

    def holds(self, source: Path) -> bool:
        try:
            tensor_files.describe(self.file(source))
        except InputError:
            return False
        return True

    def add(self, source: Path, drafts: Path) -> None:
        """What a killed worker leaves is in `drafts`, which can be cleared while other runs write to the cache."""
        file = self.file(source)
        draft = Path(tempfile.mkdtemp(dir=drafts), file.name)
        tensor_files.write(draft, *self._extract(source))
        file.parent.mkdir(exist_ok=True)
        draft.replace(file)
        draft.parent.rmdir()

    @contextmanager
    def adding(self, sources: Sequence[Path], workers: Workers) -> Iterator[Iterator[str]]:
        """For each source, why it could not be added; empty if it was."""
        root = self._folder.parent
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=root, ignore_cleanup_errors=True) as name:
            job = Job(partial(_adder, self, Path(name)), [*sources, *self._needs], Path(name), self.uses_gpu)
            with workers.map(job, sources) as faults:
                yield (
                    f"{source}: {fault.why}" if isinstance(fault, Lost) else fault
                    for source, fault in zip(sources, faults, strict=True)
                )


@contextmanager
def _adder(cache: Cache[Any], drafts: Path) -> Iterator[Callable[[Path], str]]:
    def add(source: Path) -> str:
        try:
            cache.add(source, drafts)
        except InputError as error:
            return str(error)
        return ""

    cache.load_model()
    yield add


def default_cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "features"


def key(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]
