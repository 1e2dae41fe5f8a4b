"""DeChant's scores. They look at words alone, not at case or punctuation."""

import re
from collections.abc import Sequence

from envqa.records.errors import MissingExtraError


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


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
