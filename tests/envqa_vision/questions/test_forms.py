"""What `t5` and `tsea` are given for a question, with the words of the shipped checkpoints."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.ithor.actions import Action
from envqa.ithor.names import OBJECT_TYPES
from envqa.ithor.wording import WORDINGS
from envqa.records.pddl import Deed
from envqa_research.suites.dechant.frequencies import alfred_frequencies
from envqa_research.suites.dechant.generator import generate
from envqa_research.suites.dechant.scores import words
from envqa_research.suites.dechant.summary import EpisodeSummary
from envqa_vision.loading import Models
from envqa_vision.t5.forms import FORMS as T5
from envqa_vision.tsea.forms import FORMS as TSEA
from tests.envqa_research.suites.story import Story, item


def cases(table):
    return [tuple(map(str.strip, line.split("=>"))) for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def taught():
    return {model: Models().training(model).question_words for model in ("t5", "tsea")}


@pytest.mark.parametrize(("asked", "expected"), cases("""
    Was there a countertop? => was there a counter top?
    was there a SinkBasin or an arm_chair => was there a sink basin or an arm chair?
    was there a was there a foot stool ? => was there a footstool?
    Was there a TV? => was there a television?
    was there a tv stand => was there a tv stand?
    narrate what you did. => what did you do?
    did you toggle the desk lamp ? => did you turn on the desk lamp?
    did you put the pen on the mug ? => did you put the pen in the mug?
    did you putobject handtowel handtowelholder? => did you put the hand towel on the hand towel holder?
    Did you slice the apple before go to the fridge ? => did you slice the apple before going to the fridge?
    did you cool the egg after heating the egg => did you heat the egg before cooling the egg?
    Which did you do first, coolobject egg or heatobject egg ? => which did you do first, cool the egg or heat the egg?
    What did you do just after pick up the knife ? => what did you do just after picking up the knife?
    waht did yuo do => what did you do?
    did you pikc up teh knfie? => did you pick up the knife?
    was there a frige => was there a fridge?
    was there a countertpo => was there a counter top?
    did you pickup the tomatoe => did you pick up the tomato?
    was there a cork =>
    was there a xbox =>
    was there a dog =>
    was there a coffee cup =>
    was there a table =>
    was there a sliced tomato =>
    was there a mug on the desk =>
    did you put the pen on the desk top =>
    did you go to the fridge first =>
    did you open the fridge =>
    didn't you cool the egg =>
    what did you do before going to the fridge =>
    ? =>
"""))  # fmt: skip
def test_t5(asked, expected, taught):
    assert T5.read(asked, taught["t5"]).text == expected


@pytest.mark.parametrize(("asked", "expected"), cases("""
    What colour is the garbagecan\N{FULLWIDTH QUESTION MARK} => what color is the garbage can?
    where is the c d at the begining of the vidio => where is the cd, at the beginning of the video?
    what object is on/in the sinkbasin, at the ending of video => what object is in the sink, at the end of the video?
    Is the cloth dirtyor clean? => is the cloth clean or dirty, at the end of the video?
    what happend, after throwing pen to breaking cellphone => what happened, after throwing pen to break cell phone?
    what happened before putting the egg in the pot => what happened, before moving egg to pot?
    what happened between opening box and closing box => what happened, after opening box and before closing box?
    which happened first: opening box or closing box => which thing happened first, opening box or closing box?
    how many complete cellphones are there => how many complete cell phones are there, at the end of the video?
    Was the apple in the fridge? =>
    Is the apple on the fridge? =>
    Is the mug in the video? =>
    Where is the dog? =>
    What color is the coffee? =>
    What is the mug made with? =>
    What happened, after the mug? =>
"""))  # fmt: skip
def test_tsea(asked, expected, taught):
    assert TSEA.read(asked, taught["tsea"]).text == expected


def test_a_mended_typo_and_an_untaught_word_are_named(taught):
    assert T5.read("was there a frige?", taught["t5"]).remark == 'I read "frige" as "fridge".'
    assert T5.read("did you open the fridge?", taught["t5"]).remark == 'I was not trained on the word "open".'


def test_a_type_of_the_users_own_rooms_is_a_name():
    assert T5.read("Was there a gizmo?", words("was there a gizmo")).text == "was there a gizmo?"


NAMES = st.sampled_from([*map(str.lower, OBJECT_TYPES), "glassbottle"])


@given(st.lists(st.tuples(st.sampled_from(list(WORDINGS)), NAMES, NAMES), max_size=4), st.frozensets(NAMES, max_size=4))
def test_every_question_that_t5_may_be_taught_is_left_as_it_is(steps, seen):
    deeds = tuple(
        Deed(action, (first, "water" if action == Action.FILL else second)[: 1 + ("{1}" in WORDINGS[action].rest)])
        for action, first, second in steps
    )
    for draft in generate(EpisodeSummary(deeds=deeds, seen=seen), alfred_frequencies(), Random(0), 3):
        assert T5.read(draft.text, words(draft.text)).text == draft.text


def test_every_question_that_tsea_may_be_taught_is_left_as_it_is():
    story = Story(
        item("CounterTop|1"),
        item("Fridge|1", "", "closed", attributes=("colour:white", "material:metal")),
        item("Mug|1", "CounterTop|1", "empty"),
        item("Bread|1", "CounterTop|1", "whole"),
    )
    story.do("OpenObject Fridge|1", item("Fridge|1", "", "open", attributes=("colour:white", "material:metal")))
    story.move("Mug|1", "Fridge|1").do("SliceObject Bread|1", item("Bread|1", "CounterTop|1", "sliced"))
    story.do("FillObject Mug|1 Water", item("Mug|1", "Fridge|1", "water")).move("Mug|1", "CounterTop|1")
    assert len(questions := story.answers()) > 100
    assert [text for text in questions if TSEA.read(text, words(text)).text != text.lower()] == []
