"""How `perceived` treats its own doubts."""

import pytest

from envqa.answerers.loading import perception_of
from envqa.answerers.log import LogAnswerer
from envqa.answerers.perceived import PerceivedAnswerer
from envqa.answerers.stories import Stories
from envqa.memory import Memory
from envqa.models.perception.story import unpacked
from envqa.records import Episode
from envqa.records.answers import Question, Status
from tests.answerers.stories import SAMPLE, START, STORY

ACTIONS = ["OpenObject", "SliceObject", "BreakObject", "PushObject"]
NAMES = ["apple", "tomato", "fridge", "mug", "pot", "ladle", "countertop", "toilet", "sofa"]


def ask(text):
    perception = perception_of("", [], {"acts": ACTIONS, "steps": ACTIONS, "names": NAMES})
    answerer = PerceivedAnswerer(Stories(lambda: perception, pytest.fail), LogAnswerer())
    return answerer.answer_from([(Episode(id="e", start=START), STORY)], Question(text, "e", STORY.end), Memory())


@pytest.mark.parametrize(
    ("text", "expected", "confidence"),
    [
        ("Did you slice the tomato?", "yes", 0.6),
        ("Did you slice the apple?", "no", 0.6),
        ("Did you push the sofa?", "no", 1),
        ("What did you do?", "openobject fridge, sliceobject tomato, breakobject mug", 0.54),
        ("Was there a ladle?", "no", 0.7),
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


@pytest.mark.parametrize("text", ["What did you do just after pushing the sofa?", "What colour is the toilet?"])
def test_a_question_cannot_conjure_what_nothing_resembled(text):
    assert ask(text).status is Status.UNKNOWN


def test_a_stored_story_of_format_1_opens_whole():
    assert unpacked(SAMPLE.read_bytes()) == STORY == unpacked(STORY.packed())
