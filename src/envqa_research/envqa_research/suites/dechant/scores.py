"""DeChant's scores. They look at words alone, not at case or punctuation."""

import re
from collections.abc import Sequence

from envqa.ithor.actions import Action
from envqa.records.errors import MissingExtraError

_STEP_BREAK = re.compile(rf"[,;\n]|\b(?=(?:{'|'.join(Action)})\b)", re.IGNORECASE)


def exact_match(answer: str, prediction: str) -> float:
    return float(words(prediction) == words(answer))


def word_precision(answer: str, prediction: str) -> float:
    """The share of the prediction's words that occur in the answer."""
    predicted, true = words(prediction), set(words(answer))
    return sum(word in true for word in predicted) / len(predicted) if predicted else 0.0


def bleu(answers: Sequence[str], predictions: Sequence[str]) -> float:
    """Corpus BLEU, from 0 to 1 as in the paper."""
    try:
        from sacrebleu.metrics.bleu import BLEU
    except ImportError as error:
        raise MissingExtraError("BLEU", "eval", error) from None
    hypotheses, references = ([" ".join(words(text)) for text in texts] for texts in (predictions, answers))
    return min(float(BLEU(tokenize="none").corpus_score(hypotheses, [references]).score) / 100, 1.0)


def step_scores(answers: Sequence[str], predictions: Sequence[str]) -> dict[str, float]:
    """Over all the narrations' steps. A step is `right` if its action and objects are, and it is told in order."""
    pairs = [(_steps(answer), _steps(said)) for answer, said in zip(answers, predictions, strict=True)]
    true, told = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    right = sum(_longest_common(*pair) for pair in pairs)
    return {
        "true": true,
        "told": told,
        "right": right,
        "precision": right / max(told, 1),
        "recall": right / max(true, 1),
        "f1": 2 * right / max(true + told, 1),
    }


def _steps(narration: str) -> list[list[str]]:
    return list(filter(None, map(words, _STEP_BREAK.split(narration))))


def _longest_common(true: Sequence[object], told: Sequence[object]) -> int:
    """The length of their longest common subsequence."""
    lengths = [0] * (len(told) + 1)
    for step in true:
        above = lengths.copy()
        for index, other in enumerate(told):
            lengths[index + 1] = above[index] + 1 if step == other else max(above[index + 1], lengths[index])
    return lengths[-1]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
