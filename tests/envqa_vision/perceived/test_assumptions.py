"""How `perceived` treats its own doubts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from envqa.answering.base import Turn
from envqa.answering.log import LogAnswerer
from envqa.records import Episode
from envqa.records.answers import Question, Status
from envqa.store import Store
from envqa_vision.loading import perception_of
from envqa_vision.perceived.answerer import PerceivedAnswerer
from envqa_vision.perceived.model.story import unpacked
from envqa_vision.perceived.stories import Stories
from envqa_vision.trained import TrainingDomain
from tests.envqa_vision.perceived.stories import SAMPLE, START, STORY

ACTIONS = ["OpenObject", "SliceObject", "BreakObject", "PushObject"]
NAMES = ["apple", "tomato", "fridge", "mug", "pot", "ladle", "countertop", "toilet", "sofa"]


def answerer():
    perception = perception_of("", TrainingDomain([]), {"acts": ACTIONS, "steps": ACTIONS, "names": NAMES})
    return PerceivedAnswerer(Stories(lambda: perception, pytest.fail), LogAnswerer())


def ask(text, asking=None):
    return (
        (asking or answerer())
        .take_from([(Episode(id="e", start=START), STORY)], Turn(Question(text, "e", STORY.end)), Store())
        .answered
    )


@pytest.mark.parametrize(
    ("text", "expected", "confidence"),
    [
        ("Did you slice the tomato?", "yes", 0.6),
        ("Did you slice the apple?", "no", 0.59),
        ("How many times did you slice the apple?", "0", 0.59),
        ("Did you push the sofa?", "no", 0.98),
        ("What did you do?", "openobject fridge, sliceobject tomato, breakobject mug", 0.54),
        ("Was there a ladle?", "no", 0.69),
        ("What colour is the pot?", "red", 0.8),
    ],
)
def test_confidence_is_the_probability_of_what_the_answer_rests_on(text, expected, confidence):
    answer = ask(text)
    assert (answer.answer, answer.confidence) == (expected, pytest.approx(confidence, abs=0.01))
    assert "Going by the question" not in answer.sentence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What did you do just after slicing the apple?", "breakobject mug"),
        ("Did you open the fridge before slicing the apple?", "yes"),
        ("Which did you do first, break the mug or slice the apple?", "sliceobject apple"),
        ("Did you push the sofa or slice the apple?", "sliceobject apple"),
        ("Was there a toilet or a ladle?", "ladle"),
        ("What colour is the ladle?", "blue"),
    ],
)
def test_what_a_question_takes_for_granted_settles_a_doubt_and_the_answer_says_so(text, expected):
    answer = ask(text)
    assert answer.answer == expected and "Going by the question" in answer.sentence and answer.confidence < 1


@pytest.mark.parametrize(
    "text",
    [
        "What did you do just after pushing the sofa?",
        "What colour is the toilet?",
        "When did you slice the apple?",
        "Did you dock?",
        "Did you try to push the sofa?",
        "How many attempts did it take to open the fridge?",
        "Did you get stuck?",
    ],
)
def test_it_neither_makes_up_a_deed_nor_denies_what_it_could_not_have_seen(text):
    assert ask(text).status is Status.UNKNOWN


def test_threads_may_take_turns():
    asking = answerer()
    with ThreadPoolExecutor(1) as other:
        assert other.submit(ask, "Did you open the fridge?", asking).result() == ask("Did you open the fridge?", asking)


def test_a_stored_story_of_format_1_opens_whole():
    assert unpacked(SAMPLE.read_bytes()) == STORY == unpacked(STORY.packed())


def test_auto_withholds_a_doubtful_answer_about_frames_of_another_look():
    def asked(text, name):
        story, turn = (
            replace(STORY, is_rough=True, beliefs=beliefs),
            Turn(Question(text, "e", STORY.end, answerer=name)),
        )
        return answerer().take_from([(Episode(id="e", start=START), story)], turn, Store()).answered

    beliefs = {**STORY.beliefs, "s1": STORY.beliefs["s1"]._replace(args=[{"tomato": 0.4, "apple": 0.3}])}
    unasked, named = (asked("What did you slice?", name) for name in ("auto", "perceived"))
    assert unasked.status is Status.UNKNOWN and "My best guess" in unasked.sentence
    assert named.answer == "tomato" and named.confidence < 0.4 and "may have misread" in named.sentence
    assert asked("Did you open the fridge?", "auto").confidence == pytest.approx(0.9)
