"""An answer owns up to a language model's reading, whoever went on to answer its query."""

from dataclasses import replace

from envqa.answering.base import Turn

MOST_CONFIDENCE = 0.7
_OPENING = "A language model read this"


def disclosed(turn: Turn) -> Turn:
    answer = turn.answered
    if not turn.is_read_by_a_model or answer.sentence.startswith(_OPENING):
        return turn
    reading = f' as "{answer.understood_as}"' if answer.understood_as else ""
    sentence, confidence = f"{_OPENING}{reading}. {answer.sentence}", min(answer.confidence, MOST_CONFIDENCE)
    return turn.but(answer=replace(answer, sentence=sentence, confidence=confidence))
