"""Poses and log lines."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from envqa.engine.context import Context
from envqa.engine.selection import Selection
from envqa.engine.sources.silences import hears_log
from envqa.engine.windows import Window
from envqa.engine.world.positions import Whereabouts, whereabouts
from envqa.query.base import Field
from envqa.query.results import Cause, Item, UnknownError
from envqa.query.sources import LogLines, Poses
from envqa.records import Note, Pose
from envqa.records.timeline import NoteFilter, Span
from envqa.records.types import RECORDER

_MOST_LINES = 100


class PoseSelection(Selection[Poses, Pose]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Pose]:
        return self.timeline.poses(self.window.of_stamps(with_edge=True), newest_first=newest_first, limit=limit)

    def own_value(self, record: Pose, field: Field) -> Any:
        return whereabouts(record).places[0]

    def locate(self, record: Pose) -> Whereabouts | None:
        """Coordinates never repeat, so they make no place to group by."""
        return whereabouts(record) if record.place else None

    def require_coverage(self) -> tuple[Item, ...]:
        if not any(self.read(False, 1)):
            raise UnknownError(Cause.NO_POSES)
        return ()


class LogSelection(Selection[LogLines, Note]):
    def __init__(self, context: Context, source: LogLines, window: Window) -> None:
        super().__init__(context, source, window)
        texts = [text.casefold() for text in source.containing or ()]
        self._words = source.containing if all(map(str.isascii, source.containing or ())) else None
        if texts and not self._words:  # SQLite knows the cases only of ASCII
            self._tests = (lambda note: any(text in note.text.casefold() for text in texts),)
        if words := [word.casefold() for word in source.words or ()]:
            self._tests += (lambda note: all(word in f"{note.source} {note.text}".casefold() for word in words),)

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Note]:
        return self.timeline.notes(*self._where(), newest_first=newest_first, limit=limit)

    def _where(self) -> tuple[Span, NoteFilter]:
        where = NoteFilter(
            levels=self.source.levels, sources=self.source.nodes, not_from=(RECORDER,), words=self._words
        )
        return self.window.of_stamps(with_edge=False), where

    def own_value(self, record: Note, field: Field) -> Any:
        return {Field.LEVEL: record.level, Field.NODE: record.source}.get(field, record.text)

    def cited(self) -> tuple[Note, ...]:
        """Lines repeat, so many are needed to tell what they say."""
        return tuple(self.iterate(True, _MOST_LINES))[::-1]

    def count(self) -> int:
        return (
            self.timeline.count_notes(*self._where()) if self.is_whole else sum(note.count for note in self.iterate())
        )

    def tally(self, field: Field) -> dict[Any, int]:
        counts = Counter[Any]()
        for note in self.iterate():
            counts[self.value(note, field)] += note.count
        return counts

    def require_coverage(self) -> tuple[Item, ...]:
        if not hears_log(self.context):
            raise UnknownError(Cause.NO_LOG)
        return ()
