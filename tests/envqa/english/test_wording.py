import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.envqa.english.worlds import cases


@pytest.mark.parametrize("question", [
    "did you put the mug on the dining table?",
    "DID YOU PUT THE MUG ON THE DINING TABLE",
    "Have you put the mug on the dining table yet?",
    "Was the mug put on the dining table?",
    "has the mug been placed on the table",
    "Did the mug get put on the table?",
    "Did the robot set the mug down on the table?",
    "Hey robot, could you please tell me whether you put the mug on the table? Thanks!",
    "I was wondering if you've left the coffee cup on the dinner table.",
    "did yuo put teh mug on the dinign table",
    "did u put the mugs on the table",
    "you put the mug on the table, right?",
    "did you (PutObject mug diningtable)?",
    "did you putobject mug diningtable",
    "did you manage to put the mug on the table",
    "Were you able to place the mug onto the table?",
])  # fmt: skip
def test_one_deed_in_many_wordings(kitchen, question):
    answer = kitchen.ask(question)
    assert answer.answer == "yes"
    assert "put the mug on the dining table" in answer.evidence[0].text
    assert kitchen.says(question.lower().replace("mug", "egg").replace("coffee cup", "egg")) == "no"


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you chill the mug? => yes
    did you open the refrigerator? => yes
    did you open the refridgerator? => yes
    did you cut up the tomatoes? => yes
    did you switch the laptop on? => yes
    did you switch the laptop off? => no
    did you see a couch? => yes
    did you put the egg next to the trash? => yes
    did you put the egg in the trash? => no
    did you put the egg near the sofa? => no
    did you use the knife to slice the tomato? => yes
    did you grab the cup? => yes
    did you pick up the cup? => no
    did you pick up the knife? => no
    did you pick up the kettle? => no
    did you pick up the cork? => no
    did you touch the sofa? => no
    whats in the microwave => apple, plate
    Where's the mug? => diningtable
    do you know where the mug is => diningtable
    wher did you leve the mug => diningtable
    tell me what you did with the butter knife => pickupobject butterknife, putobject butterknife sinkbasin
    what was sliced? => tomato
    what did you move to the microwave? => plate
    after you sliced the tomato, what did you pick up? => mug
    where did you put the mug after you cooled it? => diningtable
"""))  # fmt: skip
def test_synonyms_typos_and_word_order(kitchen, question, expected):
    assert kitchen.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    how often did you LoadDishwasher? => 2
    was the dishwasher loaded today? => yes
    did you hand_over_object? => yes
    did you hand the bottle over? => yes
    did you hand Alice the bottle? => yes
    how often did you (inspect valve_3)? => 2
    how often did you check valve three? => 2
    how often was valve3 inspected? => 2
    did you bring the towels to ward 3? => yes
    did you drive to the pump room? => yes
    did you get to the pharmacy? => yes
    did you unload the dishwasher? => no
"""))  # fmt: skip
def test_words_come_from_the_memory(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize("question", [
    "did you not pick up the mug?",
    "did you never pick up the mug?",
    "did you pick up anything except the mug?",
    "did you pick up the mug without opening the fridge?",
    "did you pick up only the mug?",
    "did you pick up the mug instead of the apple?",
    "did you pick up the mug at Christmas?",
    "did you pick up the mug at dinner?",
    "did you pick up the mug on the weekend before last?",
    "did you pick up the mug every Tuesday?",
    "did you pick up the mug every day?",
    "did you pick up the mug quickly?",
    "did you pick up two mugs and an hour?",
    "did you cool the mug for ten seconds?",
    "did you pick up the mug before lunch?",
    "did Alice pick up the mug?",
    "will you pick up the mug?",
    "pick up the mug",
    "can you pick up the mug?",
    "did you defenestrate the mug?",
    "did you pick up the xqzt?",
    "what did you do on 03/04/2026?",
    "what did you do on February 30?",
    "what did you do at 25:70?",
    "what is the meaning of life?",
    "?",
])  # fmt: skip
def test_what_cannot_be_read_is_not_guessed(kitchen, question):
    answer = kitchen.ask(question)
    assert answer.status in ("not_understood", "unknown") and not answer.answer


@pytest.mark.parametrize("question", ["did you never pick up the mug?", "did you pick up only the mug?", "?"])
def test_a_refusal_suggests_questions_that_have_answers(kitchen, question):
    sentence = kitchen.ask(question).sentence
    examples = sentence.partition(" Try ")[2].strip('"').split('" or "')
    assert len(examples) == 3 and all(kitchen.ask(example).status == "answered" for example in examples)
    assert ("nearest that I have: I picked up the mug" in sentence) == ("mug" in question)


def test_a_description_that_is_set_aside_is_named(kitchen):
    answer = kitchen.ask("did you pick up the blue mug left of the sink?")
    assert answer.answer == "yes"
    assert '"blue" and "left of the sink' in answer.sentence
    assert answer.confidence < kitchen.ask("did you pick up the mug?").confidence


def test_the_reading_shows_the_time_and_the_order(hospital):
    reading = hospital.ask("did you grab the tray yesterday afternoon after you opened the door").understood_as
    assert "after opening the door" in reading
    assert "from 2026-03-30T12:00:00+02:00 until 2026-03-30T18:00:00+02:00" in reading


def test_a_long_question_is_refused_unread(kitchen):
    question = "did you pick up the mug"
    assert kitchen.says(question.ljust(2000)) == "yes"
    assert "the limit is 2,000" in kitchen.ask(question.ljust(2001)).sentence


_WORDS = """
    what when where why how many times long did you was is the a it that not never first last before after just and or
    then pick up put in on open fail task steps mug fridge apple see there yesterday at 3 pm ago days between , do of
"""


@given(st.lists(st.sampled_from(_WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=40))
def test_any_text_gets_a_sentence(kitchen, text):
    answer = kitchen.ask(text, conversation="any")
    assert answer.sentence
    assert bool(answer.answer) == bool(answer.evidence and answer.status == "answered")


@pytest.mark.parametrize(("question", "told"), [("where is the door?", "the door"), ("where is the key?", "the key")])
def test_a_thing_that_no_record_names_is_called_as_it_was_asked(kitchen, question, told):
    assert f"where {told} is" in kitchen.ask(question).sentence
