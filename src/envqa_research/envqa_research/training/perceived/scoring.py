"""Scores of `perceived` from cached surveys. The questions and the reasoner are those of `envqa eval`."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from envqa.answering.base import Turn
from envqa.answering.log import LogAnswerer
from envqa.records import Episode
from envqa.records.answers import Answer, Question
from envqa.store import Store
from envqa_research.evaluation.scorecard import scorecard
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.suites.suite import Suite
from envqa_research.training.data.questions import questions_about, suite_of
from envqa_research.training.data.surveys import SurveyedClip
from envqa_research.training.reports import described
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.loading import perception_of
from envqa_vision.perceived.answerer import PerceivedAnswerer
from envqa_vision.perceived.model.story_builder import StoryBuilder
from envqa_vision.perceived.stories import Stories
from envqa_vision.trained import TrainingDomain

_BANDS = (0.0, 0.25, 0.5, 0.75, 0.9)  # of confidence


def answers(
    story_builder: StoryBuilder, clips: Sequence[SurveyedClip], suite: Suite, per_type: int
) -> Iterator[tuple[GoldQuestion, Answer]]:
    perception = perception_of("", TrainingDomain([]), story_builder.vocabulary._asdict())
    answerer = PerceivedAnswerer(Stories(lambda: perception, _no_model), LogAnswerer())
    with Store() as nothing:
        for surveyed in clips:
            clip = surveyed.clip
            story = story_builder.story(surveyed.survey(), clip.frames(), clip.size)
            episode = Episode(id=clip.label, start=story.start)
            for gold in questions_about(clip, suite, per_type):
                question = Question(gold.text, episode=episode.id, now=story.end)
                yield gold, answerer.take_from([(episode, story)], Turn(question), nothing).answered


def report(story_builder: StoryBuilder, clips: Sequence[SurveyedClip], per_type: int) -> dict[str, Any]:
    """With how often the answers in each band of confidence were right."""
    suite = suite_of([surveyed.clip for surveyed in clips])
    own = answers(story_builder, list(own_share(clips, "Scoring")), suite, per_type)
    said = [(gold, suite.predict(gold, answer), answer.confidence) for gold, answer in own]
    rows = pooled(said, tuple[GoldQuestion, Prediction, float])
    bands: dict[float, list[tuple[float, float]]] = {band: [] for band in _BANDS}
    for gold, prediction, confidence in rows:
        band = max(band for band in _BANDS if band <= confidence)
        bands[band].append((confidence, suite.scores[suite.verdict](gold, prediction)))
    calibration = [
        {"from": band, "n": len(marks), "confidence": fmean(c for c, _ in marks), "right": fmean(r for _, r in marks)}
        for band, marks in bands.items()
        if marks
    ]
    card = scorecard(suite, [row[:2] for row in rows], QuestionOnlyBaseline.load(suite))
    return described(card, clips) | {"calibration": calibration}


def _no_model() -> Any:
    raise AssertionError("the stories are given")
