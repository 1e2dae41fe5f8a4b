"""What the camera is asked, and about which frames. No model is needed."""

import pytest

from envqa.answering.base import Turn
from envqa.answering.cameras import is_about_sight
from envqa.answering.log import LogAnswerer
from envqa.records import Episode, Frame, Step
from envqa.records.answers import Question, Status
from envqa.records.stamps import SECOND, from_iso
from envqa.store import Store
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.sights import FIRST, LAST, Wanted, frames_of, sight_in, sight_of

T = from_iso("2026-03-02T14:00:00")
TOMORROW = from_iso("2026-03-03T09:00:00")
DEEDS = ["GotoLocation diningtable", "PickupObject mug", "GotoLocation fridge", "PutObject mug fridge"]
EVERY_FRAME = [0, 5, 9, 14, 25, 34, 50]


@pytest.fixture(scope="module")
def memory():
    """Step n runs from second 10 n to second 10 n + 4."""
    memory = Store()
    memory.write([Episode(id="e", start=T, end=T + 60 * SECOND)])
    for n, (action, *args) in enumerate(map(str.split, DEEDS)):
        start = T + 10 * n * SECOND
        memory.write(
            [Step(id=str(n), action=action, args=tuple(args), start=start, end=start + 4 * SECOND, episode="e")]
        )
    memory.write(Frame(id=str(second), stamp=T + second * SECOND, camera="eye", jpeg=b"") for second in EVERY_FRAME)
    return memory


def read(text, memory, log=None):
    return (log or LogAnswerer()).read(Turn(Question(text, now=TOMORROW, conversation="c")), memory, as_typed=True)


@pytest.mark.parametrize(
    ("text", "wanted", "things", "prompt", "position"),
    [
        ("Did you see a cardboard box?", Wanted.WHETHER, ["cardboard box"], "", None),
        ("Hey robot, could you tell me if you saw a gamepad, please?", Wanted.WHETHER, ["gamepad"], "", None),
        ("have you seen any red bins on the floor yesterday", Wanted.WHETHER, ["red bins on the floor"], "", None),
        ("Was there anyone wearing a hard hat?", Wanted.WHETHER, ["person wearing a hard hat"], "", None),
        ("Did you see a cat or a dog?", Wanted.WHETHER, ["cat", "dog"], "", None),
        ("Did you see a wet spot?", Wanted.WHETHER, ["wet spot"], "", None),
        ("When did you last see the red bin, and where were you?", Wanted.WHEN, ["red bin"], "", LAST),
        ("When did you see the forklift for the first time?", Wanted.WHEN, ["forklift"], "", FIRST),
        ("When did you see the first aid kit?", Wanted.WHEN, ["first aid kit"], "", LAST),
        ("Where were you when you first saw my keys?", Wanted.WHERE, ["keys"], "", FIRST),
        ("Where\u2019s the fire extinguisher?", Wanted.WHERE, ["fire extinguisher"], "", LAST),
        ("What colour was the mug that you picked up?", Wanted.DETAIL, ["mug"], "What color is the mug?", None),
        ("WHAT COLOUR ARE THE BINS", Wanted.DETAIL, ["bins"], "What color are the bins?", None),
        ("What was the mug you picked up made of?", Wanted.DETAIL, ["mug"], "What is the mug made of?", None),
        ("What was on the table before you left?", Wanted.DETAIL, ["table"], "What is on the table?", LAST),
        ("What was in the sink after you picked up the mug?", Wanted.DETAIL, ["sink"], "What is in the sink?", FIRST),
        ("Was the door open?", Wanted.DETAIL, ["door"], "Is the door open?", LAST),
        ("How many chairs did you see?", Wanted.DETAIL, ["chairs"], "How many chairs are there?", None),
        ("What kind of room is this?", Wanted.SCENE, [], "What kind of room is this?", None),
        ("What do you see?", Wanted.SCENE, [], "What is in the image?", LAST),
    ],
)
def test_things_reach_the_camera_in_the_askers_words(text, wanted, things, prompt, position, memory):
    sight = sight_in(read(text, memory)[0])
    assert (sight.wanted, list(sight.things), sight.prompt, sight.position) == (wanted, things, prompt, position)
    logged = LogAnswerer().take(Turn(Question(text, now=TOMORROW)), memory)
    assert is_about_sight(logged.reading.query) and sight_of(logged.reading.query)
    assert sight_in(LogAnswerer().read(logged, memory, as_typed=True)[0]) == sight


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("Did you see a gamepad?", EVERY_FRAME),
        ("Did you see a gamepad yesterday?", EVERY_FRAME),
        ("Did you see a gamepad today?", []),
        ("Yesterday at 3 pm, did you see a gamepad?", []),
        ("Did you see a gamepad before you picked up the mug?", [0, 5, 9]),
        ("Did you see a gamepad yesterday after you picked up the mug?", [14, 25, 34, 50]),
        ("Before you put the mug in the fridge, was there a gamepad?", [0, 5, 9, 14, 25]),
        ("What colour was the mug that you picked up?", [9, 14]),
        ("What colour was the mug you put in the fridge?", [25, 34]),
        ("What was on the table before you left?", EVERY_FRAME),
    ],
)
def test_the_log_says_which_frames_are_meant(text, seconds, memory):
    turn, engine = read(text, memory)
    assert list(map(int, memory.frame_ids(frames_of(engine, turn.reading.query.scope)))) == seconds


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("Did you see a mug today?", Status.UNKNOWN, "no camera frames to look at today"),
        ("What colour was the apple that you picked up?", Status.UNKNOWN, "apple"),
        ("Did you see a mug before the zeppelin?", Status.NOT_UNDERSTOOD, '"zeppelin"'),
        ("Did you not see a mug?", Status.NOT_UNDERSTOOD, "negation"),
        ("Did you see a mug twice?", Status.NOT_UNDERSTOOD, "not how they go together"),
        ("Did you open the fridge?", Status.NOT_UNDERSTOOD, "a picture does not show"),
        ("What colour was it?", Status.NOT_UNDERSTOOD, '"it" refers'),
        ("Did you see a mug, a cup, or a bowl or a pan?", Status.NOT_UNDERSTOOD, "not how they go together"),
        ("Did you see a " + "very " * 80 + "big mug?", Status.NOT_UNDERSTOOD, "80 words"),
        (" ?", Status.NOT_UNDERSTOOD, "asks nothing"),
    ],
)
def test_no_model_is_loaded_for_what_a_frame_could_not_tell(text, status, cause, memory):
    answer = VlmAnswerer(pytest.fail, LogAnswerer()).answer(Question(text, now=TOMORROW), memory)
    assert answer.status is status and cause in answer.sentence


def test_it_is_what_either_answerer_was_last_asked_about(memory):
    log = LogAnswerer()
    log.answer(Question("Did you pick up the mug?", conversation="c"), memory)
    assert sight_in(read("What colour was it?", memory, log)[0]).things == ("mug",)
    VlmAnswerer(pytest.fail, log).answer(
        Question("Did you see a gamepad today?", now=TOMORROW, conversation="c"), memory
    )
    assert sight_in(read("When did you last see it?", memory, log)[0]).things == ("gamepad",)
