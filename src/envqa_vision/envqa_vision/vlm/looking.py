"""Whether a thing was in view, and where: the search's best frames, a match in each, and a close-up or a look."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

from PIL import Image

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.ithor.names import with_article
from envqa.records import Frame, InputError
from envqa.records.answers import Area, area_of
from envqa.records.timeline import FrameVectors, Span, Timeline
from envqa_vision.models.regions import REGIONS, around, cropped
from envqa_vision.vlm.calibration import OF_A_MATCH, UNLIKELY_BELOW, Calibration
from envqa_vision.vlm.common_things import caption
from envqa_vision.vlm.indexing import Vectors, picture_of
from envqa_vision.vlm.matching import Description, Match, Matcher
from envqa_vision.vlm.search import Coverage, FrameSearch, Hit, distinct

MATCHED_FRAMES = 6
LOOKED_AT_FRAMES = 2  # a look takes seconds on a CPU, so the second is for when the first leaves it open
CLOSE_UP_BETWEEN = (0.01, 0.08)  # the best window's scores that a close-up could overturn
SAME_THING_WITHIN = 0.02  # of the best frame's score
_KEPT_WINDOWS = 32  # frames and close-ups, at half a megabyte each
_RELATION = re.compile(
    r" (?:on|in|at|with|without|near|under|above|behind|beside|by|inside|next to|that|which|who) "
    r"| \w+ing (?:an?|the|some) |\b(?:person|people|man|woman|child) \w+ing\b"
)


class FrameReader(Protocol):
    def log_odds_of_yes(self, picture: Image.Image, question: str) -> float: ...

    def reply(self, picture: Image.Image, question: str) -> tuple[str, float]:
        """A short answer, and how sure the model is of it."""


class InspectedFrame(NamedTuple):
    frame: Frame
    picture: Image.Image
    probability: float
    box: Area | None = None
    order: int = 0  # in time
    score: float = 0.0  # of its match


class SearchResult(NamedTuple):
    thing: str
    views: list[InspectedFrame]  # that show it, with the one that answers first; failing that, the likeliest
    doubtful: list[InspectedFrame]  # that may show it, nearer to the end that was asked for
    is_seen: bool
    is_absent: bool  # neither: the frames leave it open
    coverage: Coverage

    @property
    def probability(self) -> float:
        return self.views[0].probability


class ObjectFinder:
    """Models are loaded by the first question that needs them."""

    def __init__(self, search: FrameSearch, load: Callable[[], FrameReader], of_a_look: Calibration | None) -> None:
        """A reader without a calibration is one that the user chose, and it decides every question."""
        self._search, self.reader, self._of_a_look = search, cache(load), of_a_look
        self._matcher = cache(lambda: Matcher(search.embedder()))
        self._windows = lru_cache(_KEPT_WINDOWS)(self._encode)

    def vectors(self, timeline: Timeline) -> FrameVectors:
        return timeline.vectors(self._search.model)

    def find(self, thing: str, timeline: Timeline, span: Span, position: int | None = None) -> SearchResult:
        """With a `position`, the first (1) or last (-1) view leads, and otherwise the clearest."""
        description = self._matcher().description(thing)
        query = description.query if description else self._search.embedder().of_text(caption(thing))
        while True:
            hits, coverage = self._search.find(query, timeline, span, position)
            result = self._judge(thing, description, hits, coverage, timeline, position)
            if (result.is_seen and not position) or not self._search.should_go_on(timeline, coverage):
                return result

    def _judge(
        self,
        thing: str,
        description: Description | None,
        hits: list[Hit],
        coverage: Coverage,
        timeline: Timeline,
        position: int | None,
    ) -> SearchResult:
        # Matching finds a person and a hard hat, but cannot tell whether one wears the other.
        needs_a_look = not (description and self._of_a_look) or bool(_RELATION.search(thing))
        limits = (self._of_a_look or Calibration()) if needs_a_look else OF_A_MATCH
        views = []
        end = [_nearest_the_end(hits, position)] if position and hits else []
        for group in (end, [hit for hit in distinct(hits) if hit not in end][:MATCHED_FRAMES]):
            found = self._pictured(group, timeline)
            if description and found:
                found = self._matched(description, found)
            views += self._looked_at(thing, found, limits) if needs_a_look else found
            if any(view.probability >= limits.yes_from for view in views):
                break
        if not views:
            raise InputError("the frames that I tried are damaged")
        views.sort(key=lambda view: -view.probability)
        seen = sorted((v for v in views if v.probability >= limits.yes_from), key=lambda v: (position or 0) * v.order)
        nearer = [view for view in views if seen and position and position * (view.order - seen[0].order) < 0]
        doubtful = [view for view in nearer if view.probability >= UNLIKELY_BELOW]
        is_absent = views[0].probability < limits.no_below
        return SearchResult(thing, seen or views[:1], doubtful, bool(seen), is_absent, coverage)

    def _pictured(self, hits: list[Hit], timeline: Timeline) -> list[InspectedFrame]:
        frames = ((hit, self.vectors(timeline).frame(hit.number)) for hit in hits)
        return [
            InspectedFrame(frame, picture, 1, None if hit.region is None else area_of(REGIONS[hit.region]), hit.order)
            for hit, frame in frames
            if frame and (picture := picture_of(frame))
        ]

    def _matched(self, description: Description, views: list[InspectedFrame]) -> list[InspectedFrame]:
        """The best first. A close-up of the best window can miss a large thing, so it only ever counts in favour."""
        matches = [description.match(self._windows(view.frame, None)) for view in views]
        best = max(range(len(views)), key=lambda n: matches[n].peak_score)
        if CLOSE_UP_BETWEEN[0] < matches[best].peak_score < CLOSE_UP_BETWEEN[1]:
            area = around(matches[best].peak)
            matches[best] = max(matches[best], _within(description.match(self._windows(views[best].frame, area)), area))
        matched = (
            view._replace(probability=OF_A_MATCH.probability(score), box=area_of(box), score=score)
            for view, (score, box, *_) in zip(views, matches, strict=True)
        )
        return sorted(matched, key=lambda view: -view.score)

    def _encode(self, frame: Frame, area: Area | None) -> Vectors:
        picture = picture_of(frame)
        assert picture
        return self._search.embedder().of_windows(cropped(picture, area) if area else picture)

    def _looked_at(self, thing: str, views: list[InspectedFrame], calibration: Calibration) -> list[InspectedFrame]:
        """A reader as small as SmolVLM2 can refuse a match, but not overrule one that failed."""
        question, looked = presence_question(thing), list[InspectedFrame]()
        for view in views[:LOOKED_AT_FRAMES]:
            most = view.probability if self._of_a_look else 1.0
            if most < calibration.no_below:
                return [*looked, view]
            probability = calibration.probability(self.reader().log_odds_of_yes(view.picture, question))
            if view.box and not looked and probability < calibration.yes_from:
                close_up = self.reader().log_odds_of_yes(cropped(view.picture, around(view.box)), question)
                probability = max(probability, calibration.probability(close_up))
            looked.append(view._replace(probability=min(probability, most)))
            if not calibration.no_below <= looked[-1].probability < calibration.yes_from:
                break
        return looked


def presence_question(thing: str) -> str:
    return f"{'Are' if is_plural(thing) else 'Is'} there {with_article(thing)} in the image?"


def _nearest_the_end(hits: list[Hit], position: int) -> Hit:
    alike = (hit for hit in hits if hit.score >= hits[0].score - SAME_THING_WITHIN)
    return min(alike, key=lambda hit: position * hit.order)


def _within(match: Match, area: Area) -> Match:
    """From a close-up's coordinates to its frame's."""

    def placed(box: Area) -> Area:
        left, top, right, bottom = (area[n % 2] + edge * (area[n % 2 + 2] - area[n % 2]) for n, edge in enumerate(box))
        return left, top, right, bottom

    return match._replace(box=placed(match.box), peak=placed(match.peak))
