"""Everything that a run found, as JSON data. The table and the page are views of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from envqa import __version__
from envqa.answering.plugins import plugins
from envqa.records import Episode, InputError
from envqa.records.answers import Status
from envqa_research.evaluation.evaluator import Evaluator
from envqa_research.evaluation.published import published
from envqa_research.evaluation.results import Attempt, BagResult
from envqa_research.evaluation.scorecard import Graded, scorecard
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.suite import Suite, as_text
from envqa_sim.room_names import is_unseen

_GIVEN = {"log": "the log", "t5": "frames alone", "tsea": "frames alone", "perceived": "frames alone"}
_BOTH = "the log and frames"


def build_report(evaluator: Evaluator, results: Sequence[BagResult], baseline: QuestionOnlyBaseline) -> dict[str, Any]:
    """Raises InputError if not one question was put."""
    suite = evaluator.suite
    attempts = [attempt for result in results for attempt in result.attempts]
    unreadable = [result for result in results if result.error]
    if not attempts:
        raise InputError(unreadable[0].error if unreadable else f"{results[0].bag}: no question is about these bags")
    never_asked = evaluator.source.never_asked(
        [attempt.question for attempt in attempts],
        len(results) - len(unreadable),
        [Path(result.bag) for result in unreadable],
    )
    episodes = {attempt.episode for attempt in attempts}
    graded = [*map(_graded, attempts), *((question, None) for question in never_asked)]
    return scorecard(suite, graded, baseline) | {
        "version": __version__,
        "answerer": evaluator.answerer,
        "given": _given(attempts),
        "episodes": len(episodes),
        "renderers": dict(Counter(episode.renderer or "a camera" for episode in episodes).most_common()),
        "splits": _splits(suite, attempts, baseline),
        "baseline_fitted_on": baseline.source,
        "published": published(suite),
        "latency_ms": _latency(attempts),
        "statuses": dict(Counter(attempt.status for attempt in attempts).most_common()),
        "unreadable_bags": [{"bag": result.bag, "why": result.error} for result in unreadable],
        "never_asked": dict(Counter(question.episode for question in never_asked)),
        "wrong": [_wrong(result, a) for result in results for a in result.attempts if not _is_right(suite, a)],
    }


def _graded(attempt: Attempt) -> Graded:
    return attempt.question, None if attempt.status == Status.ERROR else attempt.prediction


def _is_right(suite: Suite, attempt: Attempt) -> bool:
    question, prediction = _graded(attempt)
    return prediction is not None and suite.scores[suite.verdict](question, prediction) == 1


def _given(attempts: Sequence[Attempt]) -> str:
    names = {attempt.answerer for attempt in attempts if attempt.answerer}
    declared = {name: _GIVEN["t5"] for name, plugin in plugins().items() if name in names and plugin.frames_only}
    given = {(_GIVEN | declared).get(name, _BOTH) for name in names}
    return given.pop() if len(given) == 1 else _BOTH


def _splits(suite: Suite, attempts: Sequence[Attempt], baseline: QuestionOnlyBaseline) -> dict[str, Any]:
    by_split: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        by_split.setdefault(_split(attempt.episode), []).append(attempt)
    return {
        split: scorecard(suite, list(map(_graded, part)), baseline) | {"episodes": len({a.episode.id for a in part})}
        for split, part in sorted(by_split.items())
    }


def _split(episode: Episode) -> str:
    try:
        return "unseen" if is_unseen(episode.scene) else "seen"
    except InputError:
        return "other"


def _latency(attempts: Sequence[Attempt]) -> dict[str, float]:
    milliseconds = np.percentile([1000 * attempt.seconds for attempt in attempts], [50, 95, 100])
    return dict(zip(("median", "p95", "max"), milliseconds.round(2).tolist(), strict=True))


def _wrong(result: BagResult, attempt: Attempt) -> dict[str, Any]:
    return {
        "question_id": attempt.question.id,
        "bag": result.bag,
        "episode": attempt.episode.id,
        "type": attempt.question.type,
        "question": attempt.question.text,
        "answer": attempt.question.answer,
        "predicted": as_text(attempt.prediction),
        "status": attempt.status,
        "sentence": attempt.sentence,
        "evidence": [{"text": text, "image_id": image} for text, image in attempt.evidence],
    }
