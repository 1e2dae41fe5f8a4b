"""Who gets which question, and what the model is shown. tests/training covers the model itself."""

import pytest

from envqa.answering.loading import ModelSettings
from envqa.answering.router import Router
from envqa.records import Episode, Frame
from envqa.records.answers import Question, Status
from envqa.store import Store
from envqa_vision.t5.answerer import T5Answerer
from envqa_vision.trained import TrainingDomain

TRAINING = TrainingDomain(["embedded"], {"was", "there", "a", "mug", "what", "did", "you", "do"})


class Reader:
    def __init__(self):
        self.watched = []

    def watch(self, frames):
        self.watched.append([frame.id for frame in frames])

    def replies(self, frames, questions):
        return [("yes", 0.9, frames[::-1]) for _ in questions]


def frame(stamp):
    return Frame(id=f"f{stamp}", stamp=stamp, camera="eye", jpeg=b"")


def footage(renderer):
    memory = Store()
    memory.write([Episode(id="e", start=1, renderer=renderer), frame(1), frame(2)])
    return memory


def ask(text, renderer, answerer):
    router = Router(
        ModelSettings(perceived_checkpoint="absent"),
        extra={
            "t5": T5Answerer(lambda: TRAINING, Reader),
            "vlm": T5Answerer(lambda: TRAINING._replace(question_words=()), pytest.fail),
        },
    )
    return router.ask(Question(text, answerer=answerer), footage(renderer))


def test_auto_uses_it_only_on_the_kind_of_frames_that_it_was_trained_on():
    known, foreign = (ask("What did you do?", renderer, "auto") for renderer in ("embedded", "unity"))
    assert (known.answerer, known.status, known.evidence[0].image_id) == ("t5", Status.ANSWERED, "f2")
    assert (foreign.answerer, foreign.status) == ("log", Status.UNKNOWN)


@pytest.mark.parametrize(("renderer", "source"), [("unity", "Unity"), ("", "a real camera")])
def test_when_named_it_answers_about_other_frames_and_says_so(renderer, source):
    answer = ask("Was there a mug?", renderer, "t5")
    assert answer.answer == "yes" and f"the embedded simulator, and these are from {source}" in answer.sentence
    assert "trained" not in ask("Was there a mug?", "embedded", "t5").sentence


@pytest.mark.parametrize(("text", "cause"), [("Was there a mug yesterday?", '"yesterday"'), ("Why?", "nine kinds")])
def test_a_word_that_it_was_never_taught_is_not_dropped(text, cause):
    answer = ask(text, "embedded", "t5")
    assert answer.status is Status.NOT_UNDERSTOOD and cause in answer.sentence


def test_it_keeps_up_with_new_frames_of_its_own_kind_only():
    reader, memory = Reader(), footage("embedded")
    answerer = T5Answerer(lambda: TRAINING, lambda: reader)
    for records in ([], [], [frame(3)]):
        memory.write(records)
        answerer.keep_up(memory)
    assert reader.watched == [["f1", "f2"], ["f1", "f2", "f3"]]
    T5Answerer(lambda: TRAINING, pytest.fail).keep_up(footage(""))
