"""Finding the frames that are likeliest to show a thing.

A FAISS index of whole frames, in RAM, gives a short list. Those frames are then ranked with their regions' vectors too.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa.records.timeline import FrameVectors, Span, Timeline
from envqa.store import Store, edition_of
from envqa_vision.vlm.indexing import Embedder, Vectors, embedded, unpacked

SHORT_LIST = 200
CLOSE_BEHIND = 0.03  # of the best cosine: such a frame may be another view of the same thing
SAME_VIEW_FROM = 0.95  # the cosine between two whole frames
_LOADED_AT_ONCE = 2000

Numbers = NDArray[np.int64]


class Hit(NamedTuple):
    number: int
    order: int  # in time, among the frames of the span
    score: float  # of the whole frame or its best region
    region: int | None
    whole: bytes  # its vector, as stored


class Coverage(NamedTuple):
    searched: int
    frames: int


class FrameSearch:
    def __init__(
        self, model: str, load: Callable[[], Embedder], most_embedded: int, most_if_temporary: int = 0
    ) -> None:
        """Of the frames that nobody has indexed, each search embeds up to `most_embedded`, spread over its span."""
        self.model, self.embedder = model, cache(load)
        self._most_embedded, self._most_if_temporary = most_embedded, most_if_temporary
        self._timeline: Timeline | None = None
        self._edition = (0, 0)
        self._index: Any = None
        self._known = np.zeros(0, np.int64)
        self._unsaved: dict[int, bytes] = {}  # a question only reads the memory, so what it embeds stays here

    def should_go_on(self, timeline: Timeline, coverage: Coverage) -> bool:
        """Nobody can index a memory that has no file, such as that of `envqa ask --from`, so a question searches on."""
        is_temporary = isinstance(timeline, Store) and timeline.path is None
        return is_temporary and coverage.searched < coverage.frames <= self._most_if_temporary

    def find(
        self, query: Vectors, timeline: Timeline, span: Span, position: int | None = None
    ) -> tuple[list[Hit], Coverage]:
        """The best first. With a `position`, the first (1) or last (-1) of the likely frames are among them."""
        vectors = timeline.vectors(self.model)
        numbers = np.array(vectors.numbers(span), np.int64)
        self._follow(timeline, vectors, len(query))
        self._take_in(vectors, self._lacking(numbers))
        chosen = spread(self._lacking(numbers), self._most_embedded)
        new = dict(embedded(((number, vectors.frame(number)) for number in chosen), self.embedder()))
        self._add(new)
        self._unsaved |= new
        listed = self._short_list(query, numbers, position)
        rows = self._unsaved | dict(vectors.stored(numbers[listed].tolist()))
        hits = [_hit(int(numbers[order]), order, rows[numbers[order]], query) for order in listed]
        coverage = Coverage(len(numbers) - len(self._lacking(numbers)), len(numbers))
        return sorted(hits, key=lambda hit: -hit.score), coverage

    def _follow(self, timeline: Timeline, vectors: FrameVectors, size: int) -> None:
        """Starts afresh for another memory, after a forgetting, and once most of what is held has been pruned."""
        edition = edition_of(timeline)
        is_same = timeline is self._timeline and edition == self._edition
        if not is_same or len(self._known) > 2 * vectors.counts()[1]:
            faiss = _faiss()
            flat = faiss.IndexScalarQuantizer(size, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
            self._index, self._known, self._unsaved = faiss.IndexIDMap(flat), np.zeros(0, np.int64), {}
            self._timeline, self._edition = timeline, edition

    def _lacking(self, numbers: Numbers) -> list[int]:
        return list(numbers[~np.isin(numbers, self._known)].tolist())

    def _take_in(self, vectors: FrameVectors, numbers: list[int]) -> None:
        for start in range(0, len(numbers), _LOADED_AT_ONCE):
            self._add(dict(vectors.stored(numbers[start : start + _LOADED_AT_ONCE])))

    def _add(self, rows: dict[int, bytes]) -> None:
        size = self._index.d
        if any(len(data) % size for data in rows.values()):
            raise InputError(f"the memory's vectors are from another model that was also called {self.model!r}")
        if wholes := {number: data[:size] for number, data in rows.items() if data}:
            self._index.add_with_ids(unpacked(b"".join(wholes.values()), size), np.fromiter(wholes, np.int64))
        if rows:
            self._known = np.concatenate([self._known, np.fromiter(rows, np.int64)])

    def _short_list(self, query: Vectors, numbers: Numbers, position: int | None) -> list[int]:
        """As places in `numbers`."""
        if not len(numbers):
            return []
        with _among(numbers) as within:
            (scores,), (best,) = self._index.search(query[None], SHORT_LIST, params=within)
        listed = np.flatnonzero(np.isin(numbers, best[best > 0]))
        if position and best[-1] > 0:
            listed = np.union1d(listed, self._nearest_the_end(query, numbers, position, scores[0] - CLOSE_BEHIND))
        return list(listed.tolist())

    def _nearest_the_end(self, query: Vectors, numbers: Numbers, position: int, least: float) -> Numbers:
        """Listing every view of a thing that is always in view is slow, so that end is tried by itself first."""
        for tried in (numbers[::position][: 10 * SHORT_LIST], numbers):
            with _among(tried) as within:
                close = self._index.range_search(query[None], float(least), params=within)[2]
            if len(close) >= SHORT_LIST:
                break
        return np.flatnonzero(np.isin(numbers, close))[::position][:SHORT_LIST]


@contextmanager
def _among(numbers: Numbers) -> Iterator[Any]:
    """Search parameters. FAISS only points to the bits, so they must outlive the search."""
    faiss, is_wanted = _faiss(), np.zeros(numbers.max() + 1, bool)
    is_wanted[numbers] = True
    bits = np.packbits(is_wanted, bitorder="little")
    selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
    yield faiss.SearchParameters(sel=selector)


def spread(numbers: Sequence[int], most: int) -> list[int]:
    """Evenly, and always with the last."""
    count = min(most, len(numbers))
    return [numbers[-1 - i * len(numbers) // count] for i in range(count)][::-1]


def _hit(number: int, order: int, data: bytes, query: Vectors) -> Hit:
    cosines = unpacked(data, len(query)) @ query
    region = int(cosines[1:].argmax()) if len(cosines) > 1 else None
    return Hit(number, order, float(cosines.max()), region, data[: len(query)])


def distinct(hits: Sequence[Hit]) -> list[Hit]:
    """Without those that show much the same as an earlier one."""
    if not hits:
        return []
    wholes, kept = unpacked(b"".join(hit.whole for hit in hits), len(hits[0].whole)), list[int]()
    for n, whole in enumerate(wholes):
        if not (wholes[kept] @ whole >= SAME_VIEW_FROM).any():
            kept.append(n)
    return [hits[n] for n in kept]


def _faiss() -> Any:
    try:
        import faiss
    except ImportError as error:
        raise MissingExtraError("Searching frames", "models", error) from None
    return faiss
