"""A suite's scores by question type, as JSON data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from envqa_research.evaluation.intervals import Mark, interval, mean
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.scores import bleu, step_scores
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.suites.suite import Suite, as_text

Graded = tuple[GoldQuestion, Prediction | None]  # None for a failure, which earns nothing on any score


def scorecard(suite: Suite, graded: Sequence[Graded], baseline: QuestionOnlyBaseline | None = None) -> dict[str, Any]:
    """`overall` and each of `types` hold `n` and, for each score, its mean, interval and baseline.

    Where narrations were asked for, `steps` scores them step by step.
    """
    counts = _counts(suite, graded) | {"overall": len(graded)}
    rows: dict[str, dict[str, Any]] = {kind: {"n": count} for kind, count in counts.items()}
    for score in suite.scores:
        prefix = "" if score == "accuracy" else f"{score}_"
        for kind, marks in _marks(suite, score, graded).items():
            rows[kind] |= {score: mean(marks), f"{prefix}interval": interval(marks)}
        for kind, marks in _marks(suite, score, _guesses(baseline, score, graded) if baseline else []).items():
            rows[kind][f"{prefix}baseline"] = mean(marks)
    overall = rows.pop("overall")
    card = {"suite": suite.name, "mean": overall["accuracy"], "overall": overall, "types": rows}
    if narrations := [(q.answer, as_text(said or "")) for q, said in graded if q.type == "narration"]:
        answers, predictions = zip(*narrations, strict=True)
        rows["narration"]["bleu"] = bleu(answers, predictions)
        card["steps"] = step_scores(answers, predictions)
    return card


def _guesses(baseline: QuestionOnlyBaseline, score: str, graded: Sequence[Graded]) -> list[Graded]:
    guess = baseline.answer if score == baseline.suite.verdict else baseline.hedged_answer
    return [(question, guess(question.type, question.text) if question.text else None) for question, _ in graded]


def _counts(suite: Suite, graded: Sequence[Graded]) -> dict[str, int]:
    counts = Counter(question.type for question, _ in graded)
    return {kind: counts[kind] for kind in suite.types if counts[kind]}


def _marks(suite: Suite, score: str, graded: Sequence[Graded]) -> dict[str, list[Mark]]:
    counts = _counts(suite, graded)
    marks: dict[str, list[Mark]] = {}
    for question, prediction in graded:
        value = 0.0 if prediction is None else suite.scores[score](question, prediction)
        weight = 1 / counts[question.type] if suite.types_weigh_equally else 1.0
        for row in (question.type, "overall"):
            marks.setdefault(row, []).append(Mark(question.episode or question.id, value, weight))
    return marks
