"""Whether a thing was in view: the search's best frames, a look at each, and a probability from both."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

from PIL import Image

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.ithor.names import with_article
from envqa.records import Frame, InputError
from envqa.records.timeline import FrameVectors, Span, Timeline
from envqa_vision.models.regions import around
from envqa_vision.vlm.calibration import Calibration
from envqa_vision.vlm.indexing import picture_of
from envqa_vision.vlm.search import Coverage, FrameSearch, Hit

MOST_FRAMES = 2  # a look takes seconds on a CPU, so the second is for when the first leaves it open
SAME_THING_WITHIN = 0.02  # of the best frame's score


class FrameReader(Protocol):
    def log_odds_of_yes(self, picture: Image.Image, question: str) -> float: ...

    def reply(self, picture: Image.Image, question: str) -> tuple[str, float]:
        """A short answer, and how sure the model is of it."""


class InspectedFrame(NamedTuple):
    frame: Frame
    picture: Image.Image
    probability: float


class SearchResult(NamedTuple):
    thing: str
    views: list[InspectedFrame]  # those looked at, with the one that answers first
    probability: float  # that the thing is in a searched frame
    is_seen: bool
    is_absent: bool  # neither: the frames leave it open
    coverage: Coverage


class ObjectFinder:
    """Models are loaded by the first question that needs them."""

    def __init__(self, search: FrameSearch, load: Callable[[], FrameReader], calibration: Calibration) -> None:
        self._search, self.reader, self.calibration = search, cache(load), calibration

    def vectors(self, timeline: Timeline) -> FrameVectors:
        return timeline.vectors(self._search.model)

    def find(self, thing: str, timeline: Timeline, span: Span, position: int | None = None) -> SearchResult:
        """With a `position`, the first (1) or last (-1) view leads, and otherwise the clearest."""
        hits, coverage = self._search.find(self._search.vector_of(with_article(thing)), timeline, span, position)
        views: list[InspectedFrame] = []
        for hit in _in_turn(hits, position)[:MOST_FRAMES]:
            views += self._look(thing, hit, timeline, may_zoom=not views)
            best = max((view.probability for view in views), default=0.0)
            if best >= self.calibration.yes_from or (best < self.calibration.no_below and hit is hits[0]):
                break
        if not views:
            raise InputError("the frames that I tried are damaged")
        is_seen, is_absent = best >= self.calibration.yes_from, best < self.calibration.no_below
        return SearchResult(
            thing, sorted(views, key=lambda view: -view.probability), best, is_seen, is_absent, coverage
        )

    def _look(self, thing: str, hit: Hit, timeline: Timeline, *, may_zoom: bool) -> list[InspectedFrame]:
        """A close-up of the best region can miss the thing, so it only ever counts in favour."""
        frame, question = self.vectors(timeline).frame(hit.number), presence_question(thing)
        if frame is None or (picture := picture_of(frame)) is None:
            return []
        look = self.reader().log_odds_of_yes(picture, question)
        if may_zoom and hit.region is not None and self.calibration.leaves_open(hit.score, look):
            look = max(look, self.reader().log_odds_of_yes(around(picture, hit.region), question))
        return [InspectedFrame(frame, picture, self.calibration.probability(hit.score, look))]


def presence_question(thing: str) -> str:
    return f"{'Are' if is_plural(thing) else 'Is'} there {with_article(thing)} in the image?"


def _in_turn(hits: list[Hit], position: int | None) -> list[Hit]:
    if not position or not hits:
        return hits
    alike = (hit for hit in hits if hit.score >= hits[0].score - SAME_THING_WITHIN)
    return list(dict.fromkeys([min(alike, key=lambda hit: position * hit.order), *hits]))
