"""Scores of `perceived` from cached surveys. The questions and the reasoner are those of `envqa eval`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from envqa.answerers.loading import perception_of
from envqa.answerers.log import LogAnswerer
from envqa.answerers.perceived import PerceivedAnswerer
from envqa.answerers.stories import Stories
from envqa.benchmark.baseline import QuestionOnlyBaseline
from envqa.benchmark.questions import GoldQuestion
from envqa.benchmark.suites import Suite
from envqa.evaluation.scorecard import scorecard
from envqa.memory import Memory
from envqa.models.perception.narrator import Narrator
from envqa.records import Episode
from envqa.records.answers import Answer, Question
from envqa.training.questions import questions_about, suite_of
from envqa.training.reports import described
from envqa.training.sharing import own_share, pooled
from envqa.training.surveys import SurveyedFilm

_BANDS = (0.0, 0.25, 0.5, 0.75, 0.9)  # of confidence


def answers(
    narrator: Narrator, films: Sequence[SurveyedFilm], suite: Suite, per_type: int
) -> Iterator[tuple[GoldQuestion, Answer]]:
    perception = perception_of("", [], narrator.reader.vocabulary._asdict())
    answerer = PerceivedAnswerer(Stories(lambda: perception, _no_model), LogAnswerer())
    with Memory() as nothing:
        for surveyed in films:
            film = surveyed.film
            story = narrator.story(surveyed.survey(), film.frames(), film.size)
            episode = Episode(id=film.label, start=story.start)
            for gold in questions_about(film, suite, per_type):
                question = Question(gold.text, episode=episode.id, now=story.end)
                yield gold, answerer.answer_from([(episode, story)], question, nothing)


def report(narrator: Narrator, films: Sequence[SurveyedFilm], per_type: int) -> dict[str, Any]:
    """With how often the answers in each band of confidence were right."""
    suite = suite_of([surveyed.film for surveyed in films])
    own = answers(narrator, list(own_share(films, "Scoring")), suite, per_type)
    rows = pooled([(asdict(gold), suite.predict(gold, answer), answer.confidence) for gold, answer in own])
    graded = [(GoldQuestion(**gold), said if isinstance(said, str) else tuple(said)) for gold, said, _ in rows]
    bands: dict[float, list[tuple[float, float]]] = {band: [] for band in _BANDS}
    for (gold, said), (_, _, confidence) in zip(graded, rows, strict=True):
        bands[max(band for band in _BANDS if band <= confidence)].append(
            (confidence, suite.scores[suite.verdict](gold, said))
        )
    calibration = [
        {"from": band, "n": len(marks), "confidence": fmean(c for c, _ in marks), "right": fmean(r for _, r in marks)}
        for band, marks in bands.items()
        if marks
    ]
    return described(scorecard(suite, graded, QuestionOnlyBaseline.load(suite)), films) | {"calibration": calibration}


def _no_model() -> Any:
    raise AssertionError("the stories are given")
