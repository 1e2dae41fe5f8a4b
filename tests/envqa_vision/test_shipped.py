"""The checkpoints that are shipped, on an episode in a room that they have never seen."""

from contextlib import closing, nullcontext
from statistics import fmean

import pytest

from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.io.bags import find_bags
from envqa.io.importer import import_paths
from envqa.records.answers import ROLES, Question, Status
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from envqa_research.evaluation.recordings import read_observations
from envqa_research.evaluation.run import Settings, evaluate
from envqa_research.evaluation.systems import InProcess
from envqa_research.suites.env_qa.about_events import order_questions
from envqa_research.suites.env_qa.events import Events
from envqa_research.suites.suite import DECHANT
from envqa_vision.models import WEIGHTS


@pytest.fixture(scope="module")
def router():
    return Router()


@pytest.fixture(scope="module")
def bag(cooling_bag):
    return cooling_bag


def remembered(bag):
    memory = Store()
    import_paths([bag], memory)
    return memory


def camera_only(bag, copy):
    from rosbags.rosbag2 import Reader, Writer

    with Reader(bag) as reader, Writer(copy, version=8) as writer:
        (camera,) = (c for c in reader.connections if c.msgtype == "sensor_msgs/msg/CompressedImage")
        kept = writer.add_connection(camera.topic, camera.msgtype, msgdef=camera.msgdef.data, rihs01=camera.digest)
        for _, stamp, data in reader.messages([camera]):
            writer.write(kept, stamp, data)
    return copy


def test_t5_tells_the_actions_that_the_log_has(router, bag):
    memory = remembered(bag)
    seen, logged = (router.ask(Question("What did you do?", answerer=name), memory) for name in ("t5", "log"))
    assert [step.split()[0] for step in seen.answer.split(", ")] == [s.split()[0] for s in logged.answer.split(", ")]
    assert all(memory.frame(evidence.image_id) for evidence in seen.evidence) and seen.evidence


@pytest.mark.parametrize("answerer", ["t5", "perceived"])
@pytest.mark.parametrize(("question", "expected"), [("Was there a fridge?", "yes"), ("Was there a toilet?", "no")])
def test_it_knows_what_was_in_view(question, expected, answerer, router, bag):
    assert router.ask(Question(question, answerer=answerer), remembered(bag)).answer == expected


def test_tsea_tells_the_order_of_events_and_cites_the_one_that_it_attended_to(router, tmp_path):
    script = ["generated:random:2", "--rooms", "kitchen-1000", "--sim", "embedded"]
    assert main(["collect", *script, "--out", str(tmp_path)]) == 0
    marks = []
    for video in find_bags([tmp_path]):
        memory, (observation,) = remembered(video), read_observations(video)
        # Each pair is asked both ways round, and for both "first" and "later".
        for question in order_questions(None, Events(observation.states)):
            answer = router.ask(Question(question.text, answerer="tsea"), memory)
            marks.append((answer.answer, answer.roles[ROLES.index("order")]) == (question.answer, question.group))
            (event,) = answer.evidence
            assert event.start <= memory.frame(event.image_id).stamp <= event.end
    assert len(marks) >= 40 and fmean(marks) >= 0.7


@pytest.mark.parametrize(("text", "cause"), [("Where is the zeppelin?", '"zeppelin"'), ("Did you nap?", "five kinds")])
def test_tsea_refuses_what_it_was_never_taught(text, cause, router, bag):
    answer = router.ask(Question(text, answerer="tsea"), remembered(bag))
    assert answer.status is Status.NOT_UNDERSTOOD and cause in answer.sentence


DEEDS = ("What did you do?", "Did you cool the apple?", "What did you do just before going to the fridge?")
LOOKS = ("What color is the fridge?", "What material is the counter top?")


@pytest.mark.parametrize(("answerer", "texts"), [("t5", DEEDS), ("tsea", LOOKS), ("perceived", DEEDS + LOOKS)])
def test_a_bag_stripped_of_steps_sightings_task_and_truth_gives_the_same_answers(
    answerer, texts, router, bag, tmp_path
):
    full, bare = remembered(bag), remembered(camera_only(bag, tmp_path / "bare"))
    assert not bare.count_steps(StepFilter()) and not list(bare.sightings(SightingFilter()))
    assert bare.frame_ids(Span()) == full.frame_ids(Span())
    with_log, without = ([router.ask(Question(t, answerer=answerer), memory) for t in texts] for memory in (full, bare))
    assert all(answer.status is Status.ANSWERED for answer in with_log)
    assert [a.answer for a in with_log] == [a.answer for a in without]
    # On a GPU, index_add sums in no fixed order.
    assert [a.confidence for a in with_log] == pytest.approx([a.confidence for a in without], abs=1e-5)


def test_they_are_small():
    sizes = {path.stem: path.stat().st_size for path in WEIGHTS.iterdir()}
    assert sizes["t5"] <= 15e6 and sizes["detector"] + sizes["tsea"] + sizes["perceived"] <= 25e6


@pytest.mark.parametrize("answerer", ["t5", "perceived"])
def test_as_served_it_does_far_better_than_the_question_alone(answerer, router, bag):
    settings = Settings(paths=[bag], suite=DECHANT, answerer=answerer, per_type=6)
    with closing(InProcess(router)) as system:
        report = evaluate(settings, nullcontext(system))
    assert report["mean"] >= report["overall"]["baseline"] + 0.15 and report["steps"]["f1"] >= 0.6
