import pytest

from envqa.answering.conversations import MOST_CONVERSATIONS
from tests.envqa.english.worlds import cases


@pytest.mark.parametrize("dialogue", [
    """
    did you pick up the red cup? => yes
    and where did you put it? => tray
    when? => 2026-03-30T14:02:55+02:00
    what did you do next? => pick tray
    and then? => deliver tray ward_5
    how long did that take? => 40
    what did you do just before that? => pick tray
    """,
    """
    where are the towels? => ward_3
    when did you bring them there? => 2026-03-28T23:30:30+01:00
    what else is there? => towels
    """,
    """
    how often did you load the dishwasher today? => 1
    and yesterday? => 1
    what about last week? => 0
    """,
    """
    where is the tray? => ward_5
    what about the towels? => ward_3
    """,
    """
    what failed on Sunday? => inspect valve_5
    why? => the lens is fogged
    which task was that? => morning round
    """,
    """
    did you water the plants? => no
    why not? => the battery is low
    """,
    """
    did you open the door? => yes
    how many attempts did it take? => 3
    """,
    """
    what was your first task? => morning round
    how long did it take? => 180
    what task came after that? => restock the wards
    when did you do it? => 2026-03-28T23:30:00+01:00
    """,
    """
    what did you pick up last? => medicine
    where is it now? => hand
    """,
])  # fmt: skip
def test_follow_ups(hospital, dialogue):
    turns = cases(dialogue)
    assert [(question, hospital.says(question, conversation=dialogue)) for question, _ in turns] == turns


def test_conversations_are_kept_apart(hospital):
    hospital.ask("did you pick up the towels?", conversation="one")
    hospital.ask("did you pick up the tray?", conversation="other")
    hospital.ask("did you pick up the medicine?")
    assert [hospital.says("where is it?", conversation=name) for name in ("one", "other", "")] == [
        "ward_3",
        "ward_5",
        "not_understood",
    ]


def test_the_longest_silent_conversation_is_forgotten(hospital):
    for number in range(MOST_CONVERSATIONS + 1):
        hospital.ask("where is the tray?", conversation=str(number))
    assert hospital.says("where is it?", conversation="1") == "ward_5"
    assert hospital.says("where is it?", conversation="0") == "not_understood"
