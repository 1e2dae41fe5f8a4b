"""A signal may have the very name that a question uses, and yet not measure what is asked."""

import pytest

from envqa.answering.router import Router
from envqa.records.answers import Question, Status
from envqa.records.stamps import SECOND
from envqa.records.types import Readings, Signal
from envqa.store import Store

START = 1_772_460_000 * SECOND


@pytest.mark.parametrize("question", ["was the load above 200 kg?", "how long was the load above 200 kg?"])
def test_its_last_reading_does_not_stand_in_for_the_answer(question):
    signal, offsets = Signal(name="load", topic="/lift/status"), (0, 5 * SECOND, 9 * SECOND)
    with Store() as memory:
        memory.write(
            [Readings(signal=signal, start=START, end=START + 10 * SECOND, offsets=offsets, values=(0, 300, 0))]
        )
        assert Router().ask(Question(question, answerer="log"), memory).status is Status.NOT_UNDERSTOOD
