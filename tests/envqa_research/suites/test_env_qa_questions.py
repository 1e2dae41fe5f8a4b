from collections import Counter
from random import Random

import pytest

from envqa_research.suites.env_qa.generator import generate
from envqa_research.suites.env_qa.strict import strict_roles
from tests.envqa_research.suites.story import Story, item

FIXTURES = tuple(map(item, ("CounterTop", "Sink", "Sink|SinkBasin", "GarbageCan", "DiningTable", "Bed", "Bathtub")))


def kitchen(*objects, **options):
    return Story(*FIXTURES, item("Fridge", "", "closed"), *objects, **options)


@pytest.fixture
def supplement():
    """The events of the supplement's figures 11 and 12."""
    portable = ("Pot", "WineBottle", "Egg", "Towel", "Vase", "Watch")
    story = kitchen(
        *(item(name, "DiningTable") for name in portable),
        item("Drawer"),
        item("CD", "Drawer"),
        item("Cloth", "Bed", "clean"),
        item("Candle", "Bed", "off"),
        item("Mug", "Bed", "empty", attributes=("colour:red", "material:ceramic")),
        item("Laptop", "Bed", "intact", attributes=("material:metal", "material:plastic")),
    )
    story.move("Pot", "CounterTop")
    story.do("MoveObject WineBottle Sink", item("WineBottle", "Sink|SinkBasin"))
    story.do("PutObjectNear Egg GarbageCan", item("Egg", "CounterTop"))
    story.do("DirtyObject Cloth", item("Cloth", "Bed", "dirty"))
    story.do("PutObjectNear Towel Bathtub", item("Towel", "CounterTop"))
    story.do("ToggleObjectOn Candle", item("Candle", "Bed", "on"))
    story.do("OpenObject Fridge", item("Fridge", "", "open"))
    story.do("FillObject Mug water", item("Mug", "Bed", "water"))
    story.move("Vase", "DiningTable").move("Watch", "GarbageCan").move("CD", "Bed")
    return story.do("BreakObject Laptop", item("Laptop", "Bed", "broken"))


def test_every_example_of_the_supplement_has_a_template(supplement):
    expected = {
        "What place is the wine bottle moved to, after moving pot to counter top and before putting egg near "
        "garbage can?": "in the sink",
        "What happened, after making cloth dirty and before turning on candle?": "putting towel near bathtub",
        "Where is the cd, at the beginning of the video?": "in the drawer",
        "What object is in the garbage can, before breaking laptop?": "watch",
        "Which thing happened later, opening fridge or filling mug with water?": "filling mug with water",
        "How many objects were moved to garbage can, before moving vase to dining table?": "0",
        "Where is the laptop?": "on the bed",
        "Is the cloth clean or dirty, at the beginning of the video?": "clean",
    }
    assert expected.items() <= supplement.answers().items()


def test_the_other_templates(supplement):
    expected = {
        "What color is the mug?": "red",
        "What material is the mug?": "ceramic",
        "What liquid is in the mug, at the end of the video?": "water",
        "What liquid is in the mug, after opening fridge?": "nothing",
        "Is the candle on or off, at the end of the video?": "on",
        "Is the laptop broken or complete, before opening fridge?": "complete",
        "What happened, before opening fridge?": "turning on candle",
        "What object is moved to the sink, in the video?": "wine bottle",
        "How many times did opening fridge happen, before turning on candle?": "0",
        "How many times did opening fridge happen, after turning on candle?": "1",
    }
    answers = supplement.answers()
    assert expected.items() <= answers.items()
    assert "What material is the laptop?" not in answers
    assert all(strict_roles(question, answer) for question, answer in answers.items())


def test_a_question_does_not_hold_its_own_answer(supplement):
    assert not supplement.answers().keys() & {
        "Where is the pot, after moving pot to counter top?",
        "What object is in the sink, after moving wine bottle to sink?",
        "Is the cloth clean or dirty, before making cloth dirty?",
        "How many times did opening fridge happen, before opening fridge?",
    }


def test_a_container_carries_its_contents():
    story = kitchen(item("Plate", "CounterTop"), item("Apple", "Bed")).move("Apple", "Plate").move("Plate", "Fridge")
    answers = story.answers()
    assert answers["Is the apple in the fridge, after moving plate to fridge?"] == "yes"
    assert answers["Is the apple in the fridge, before moving plate to fridge?"] == "no"
    assert answers["Where is the apple, at the end of the video?"] == "on the plate"
    assert answers["How many objects are in the fridge, at the end of the video?"] == "2"
    assert "How many objects were moved to fridge, in the video?" not in answers
    assert "What object is in the fridge, at the end of the video?" not in answers


def test_slicing_and_breaking_lower_the_count_of_complete_things():
    story = kitchen(item("Tomato|1", "Bed", "whole"), item("Tomato|2", "Bed", "whole"), item("Vase", "Bed", "intact"))
    story.hidden.add("Tomato|1")
    slices = [item(f"Tomato|1|TomatoSliced_{number}", "Bed", "sliced") for number in range(3)]
    story.do("SliceObject Tomato|1", item("Tomato|1", "Bed", "sliced"), *slices)
    answers = story.do("BreakObject Vase", item("Vase", "Bed", "broken")).answers()
    assert answers["How many complete tomatoes are there, before slicing tomato?"] == "2"
    assert answers["How many complete tomatoes are there, after slicing tomato?"] == "1"
    assert answers["How many complete vases are there, at the end of the video?"] == "0"


def test_a_thing_whose_slices_are_apart_has_no_one_place():
    story = kitchen(item("Bread", "Bed", "whole"))
    story.do("SliceObject Bread", *(item(f"Bread|BreadSliced_{number}", "Bed", "sliced") for number in range(2)))
    answers = story.move("Bread|BreadSliced_1", "Fridge").answers()
    assert answers["Where is the bread, after slicing bread?"] == "on the bed"
    assert "Where is the bread, at the end of the video?" not in answers
    assert "How many objects are in the fridge, at the end of the video?" not in answers


def test_the_mug_is_only_asked_about_where_the_camera_showed_one():
    mugs = item("Mug|1", "Bed"), item("Mug|2", "CounterTop")
    assert "Where is the mug?" not in kitchen(*mugs).answers()
    assert kitchen(*mugs, hidden={"Mug|2"}).answers()["Where is the mug?"] == "on the bed"


@pytest.mark.parametrize(("side", "asked"), [(3, False), (20, True)])
def test_a_few_pixels_show_nothing(side, asked):
    story = kitchen(item("Mug", "Bed"), hidden={"Mug"})
    story.show("Mug", 10, side)
    assert ("Where is the mug?" in story.answers()) is asked


def test_a_later_sighting_shows_what_held_from_the_beginning():
    story = kitchen(item("Egg", "Fridge"), hidden={"Egg"}).do("PushObject Bed")
    story.show("Egg", 25)
    answers = story.move("Egg", "Bed").answers()
    assert answers["Where is the egg, at the beginning of the video?"] == "in the fridge"
    assert "Where is the egg, at the end of the video?" not in answers


def test_a_change_out_of_view_is_not_dated_by_a_later_sighting():
    story = kitchen(item("Egg", "Bed"))
    story.hidden.add("Egg")
    story.do("PushObject Bed", item("Egg", "GarbageCan"))
    story.hidden.clear()
    answers = story.do("OpenObject Fridge").answers()
    assert "Where is the egg, after pushing bed?" not in answers
    assert "How many objects are on the bed, after pushing bed?" not in answers
    assert answers["Where is the egg, after opening fridge?"] == "in the garbage can"


def test_contents_that_the_camera_missed_are_not_counted_or_ignored():
    story = kitchen(item("Egg", "Fridge"), item("Mug", "Bed"), hidden={"Egg"}).move("Mug", "Fridge")
    assert not [question for question in story.answers() if question.startswith("How many objects are in the fridge")]


@pytest.mark.parametrize(
    ("again", "children", "anchor"),
    [
        ("ThrowObject Mug", (), "throwing mug"),
        ("ThrowObjectToHit Mug Bed", (), "throwing mug"),
        ("MoveObject Mug Fridge", ("openobject fridge",), "opening fridge"),
    ],
)
def test_an_event_that_seems_to_recur_is_no_anchor(again, children, anchor):
    story = kitchen(item("Mug", "Bed")).do("ThrowObject Mug").do("OpenObject Fridge").do("PushObject Bed")
    question = f"Which thing happened first, {anchor} or pushing bed?"
    assert question in story.answers()
    assert question not in story.do(again, children=children).answers()


def test_a_failed_step_is_neither_an_event_nor_skipped_over():
    story = kitchen().do("PushObject Bed").do("TidyObject Bed", succeeded=False).do("OpenObject Fridge")
    answers = story.answers()
    assert answers["Which thing happened first, opening fridge or pushing bed?"] == "pushing bed"
    assert not [text for pair in answers.items() for text in pair if "tidying" in text or "What happened" in text]


def test_the_kind_of_video_decides_the_types(supplement):
    assert len({draft.type for draft in generate(supplement.observation, Random(0))}) == 5
    exploring = kitchen(item("Mug", "Bed"), kind="exploring").do("PushObject Bed").do("OpenObject Fridge")
    assert {draft.type for draft in generate(exploring.observation, Random(0))} == {"attribute"}


def test_answers_are_balanced_and_questions_distinct(supplement):
    drafts = generate(supplement.observation, Random(0), per_type=200)
    assert len(set(drafts)) == len(drafts)
    roles = [strict_roles(draft.text, draft.answer) for draft in drafts if draft.type != "event"]
    counts = Counter(role.order or role.yes_no or role.state for role in roles)
    for one, other in (("former", "latter"), ("yes", "no"), ("clean", "dirty")):
        assert counts[one] > 0
        assert abs(counts[one] - counts[other]) <= 1
