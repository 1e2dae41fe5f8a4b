"""The shipped `perceived` answerer on frames of a renderer that it was not trained on."""

from dataclasses import replace

import pytest

from envqa.answering.router import Router
from envqa.io import alfred
from envqa.io.skipped import Skipped
from envqa.ithor.alfred import read_trajectory
from envqa.records import Step
from envqa.records.answers import Question, Status
from envqa.records.timeline import StepFilter
from envqa.store import Store


@pytest.fixture(scope="module")
def records(data):
    (path,) = (data / "unity-frames").glob("*-SprayBottle-*/*/traj_data.json")
    trajectory = read_trajectory(path)
    frames = alfred.read_key_frames(trajectory, path.parent / alfred.IMAGE_FOLDER, Skipped())
    return list(alfred.trajectory_records(trajectory, frames, origin=-1000))


@pytest.fixture(scope="module")
def router():
    return Router()


def remembered(records, *without):
    memory = Store()
    memory.write(record for record in records if not isinstance(record, without))
    return memory


@pytest.fixture(scope="module")
def footage(records):
    return remembered(records, Step)


def test_auto_narrates_an_episode_that_has_no_log(router, records, footage):
    seen, logged = (router.ask(Question("What did you do?"), memory) for memory in (footage, remembered(records)))
    assert (seen.answerer, logged.answerer) == ("perceived", "log") and "Do not rely" not in seen.sentence
    assert seen.answer == logged.answer


@pytest.mark.parametrize(("text", "expected"), [("Was there a toilet?", "yes"), ("Was there a fridge?", "no")])
def test_it_tells_which_things_were_in_view(text, expected, router, footage):
    assert router.ask(Question(text, answerer="perceived"), footage).answer == expected


@pytest.mark.parametrize(
    "text",
    [
        "What colour is the toilet?",
        "How many spray bottles did you see?",
        "What is on the counter top?",
        "Is the faucet on?",
    ],
)
def test_it_gives_no_details_that_only_the_detector_could(text, router, footage):
    assert router.ask(Question(text, answerer="perceived"), footage).status is Status.UNKNOWN


def test_it_bears_out_a_true_step_and_only_doubts_a_false_one(router, records):
    memory = remembered(records)
    assert router.ask(Question("Did you really pick up the spray bottle?"), memory).answer == "yes"
    memory.write([replace(next(memory.steps(StepFilter(actions=["PickupObject"]))), args=("teddybear",))])
    answer = router.ask(Question("Did everything really happen?", answerer="perceived"), memory)
    assert answer.status is Status.UNKNOWN and 'the camera shows "pickupobject spraybottle"' in answer.sentence
