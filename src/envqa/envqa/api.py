"""`envqa.Memory`: what `envqa import` and `envqa ask --memory` do, for Python programs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

from typing_extensions import Self

from envqa import store
from envqa.answering.history import History
from envqa.answering.loading import ModelSettings
from envqa.answering.router import Router
from envqa.engine.description import Description, describe
from envqa.io.bags.bag_records import BagSettings, robot_of
from envqa.io.importer import import_paths
from envqa.io.logs.settings import LogSettings
from envqa.io.logs.zones import named_zone
from envqa.query.codec import read_query
from envqa.records import InputError, stamps
from envqa.records.answers import Answer, Question

StrPath = str | PathLike[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    """Counts what was new to the memory."""

    episodes: int
    steps: int  # top-level
    frames: int
    skipped: tuple[tuple[str, str, int], ...]  # what, why, and how many times
    ignored: tuple[tuple[str, str], ...] = ()  # a log, and a column of it that was not read


class Memory:
    """A memory file, which other processes may use meanwhile. Only `import_files` changes it. For one thread."""

    def __init__(
        self, path: StrPath | None = None, *, vocabulary: StrPath | None = None, **models: StrPath | None
    ) -> None:
        """Without a path the memory is temporary. `models` are named like the QA node's parameters, as `device` is."""
        known = [field.name for field in fields(ModelSettings)]
        if unknown := models.keys() - known:
            raise TypeError(f"there is no setting {min(unknown)!r}; use vocabulary, {', '.join(known)}")
        settings = ModelSettings(**{name: str(value) for name, value in models.items() if value is not None})
        self._router = Router(settings, None if vocabulary is None else _path(vocabulary))
        self._path = None if path is None else _path(path).absolute()
        self._reader: store.Store | None = None if self._path else store.Store()
        self._browsers = WeakSet[store.Store]()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        for memory in filter(None, (self._reader, *self._browsers)):
            memory.close()

    def import_files(
        self,
        *paths: StrPath,
        robot: StrPath | None = None,
        robot_name: str | None = None,
        definitions: Iterable[StrPath] = (),
        one_run: bool = False,
        columns: Mapping[str, str | Iterable[str]] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns", "excel"] | None = None,
        repeated_hour: Literal["first", "second"] | None = None,
        encoding: str | None = None,
    ) -> Imported:
        """Read bags, videos, action logs, ALFRED trajectories and folders of them. The options are `envqa import`'s.

        Raises InputError for a file that is named and cannot be read. One that is found in a folder is skipped.
        """
        self._require_open()
        log_settings = LogSettings(
            timezone=named_zone(timezone) if timezone else None,
            date_order=date_order,
            time_unit=time_unit,
            repeated_hour=repeated_hour,
            encoding=encoding,
            columns=tuple(
                (name, heading)
                for name, given in (columns or {}).items()
                for heading in ([given] if isinstance(given, str) else given)
            ),
        )
        folders = [definitions] if isinstance(definitions, str | PathLike) else definitions
        robot_map = robot_of(_path(robot) if robot else None, robot_name)
        bag_settings = BagSettings(robot_map, tuple(map(_path, folders)), one_run)
        writer = store.Store(self._path, lazily=True) if self._path else self._opened()
        kept_out = writer.kept_out
        try:
            report = import_paths(map(_path, paths), writer, iter, log_settings, bag_settings)
            with writer.transaction():  # even if there was nothing to store, there is now a memory to ask
                pass
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
        finally:
            if self._path:
                writer.close()
        if writer.kept_out > kept_out:
            report.skipped.add("records", "`envqa forget` removed them", writer.kept_out - kept_out)
        return Imported(
            episodes=report.episodes,
            steps=report.steps,
            frames=report.frames,
            skipped=tuple(report.skipped),
            ignored=tuple((path, column) for path, found in report.ignored.items() for column in found),
        )

    def ask(
        self,
        question: str,
        *,
        episode: str = "",
        now: datetime | str | None = None,
        conversation: str = "",
        answerer: str = "auto",
    ) -> Answer:
        """As `/ask` does. An answerer that fails gives the status `error`; a file that cannot be read, InputError."""
        moment = now.isoformat() if isinstance(now, datetime) else now
        asked = Question(question, episode, stamps.from_iso(moment) if moment else None, conversation, answerer)
        memory = self._opened()
        with memory.snapshot():
            return self._router.ask(asked, memory)

    def query(self, query: str | Mapping[str, Any], *, answerer: str = "auto") -> Answer:
        """A query as JSON, or as what `json.loads` gives. One that is not valid raises InputError."""
        wanted, memory = read_query(query), self._opened()
        with memory.snapshot():
            return self._router.ask(Question("", answerer=answerer), memory, wanted)

    def describe(self) -> Description:
        """What this memory holds: its time span, names and sources."""
        memory = self._opened()
        with memory.snapshot():
            return describe(memory)

    def history(self, episode: str = "") -> History:
        """The records of an episode (`latest`, an id or a label), or else of all memory."""
        memory = self._opened()
        if self._path:  # a half-read iterator holds its connection in the past, which answers must not share
            self._browsers.add(memory := store.Store(self._path, writable=False))
        with memory.snapshot():
            found = memory.episode(episode) if episode else None
        if episode and found is None:
            raise InputError(f"{self._path or 'the memory'} has no episode {episode!r:.100}")
        return History(memory, found.id if found else "")

    def _opened(self) -> store.Store:
        self._require_open()
        if self._reader is None:
            self._reader = store.Store(self._path, writable=False)
        return self._reader

    def _require_open(self) -> None:
        if self._closed:
            raise ValueError("the memory is closed")


def _path(path: StrPath) -> Path:
    return Path(path).expanduser()
