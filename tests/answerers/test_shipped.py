"""The checkpoint that is shipped, on an episode in a room that it has never seen."""

import pytest

from envqa.answerers.router import Router
from envqa.cli.main import main
from envqa.ingest.importer import import_paths
from envqa.memory import Memory
from envqa.models import WEIGHTS, checkpoint
from envqa.records.answers import Question, Status
from envqa.records.timeline import SightingFilter, Span, StepFilter
from tests.conftest import ROOT

SHIPPED = WEIGHTS / "t5.safetensors"


@pytest.fixture(scope="module")
def router():
    return Router()


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cooling")
    script = ["generated:pick_cool_then_place_in_recep", "--rooms", "kitchen-1000"]
    assert main(["collect", *script, "--sim", "embedded", "--out", str(folder)]) == 0
    return next(folder.iterdir())


def remembered(bag):
    memory = Memory()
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


def test_it_tells_the_actions_that_the_log_has(router, bag):
    memory = remembered(bag)
    seen, logged = (router.ask(Question("What did you do?", answerer=name), memory) for name in ("t5", "log"))
    assert [step.split()[0] for step in seen.answer.split(", ")] == [s.split()[0] for s in logged.answer.split(", ")]
    assert all(memory.frame(evidence.image_id) for evidence in seen.evidence) and seen.evidence


@pytest.mark.parametrize(("question", "expected"), [("Was there a fridge?", "yes"), ("Was there a toilet?", "no")])
def test_it_knows_what_was_in_view(question, expected, router, bag):
    assert router.ask(Question(question, answerer="t5"), remembered(bag)).answer == expected


def test_a_bag_stripped_of_steps_sightings_task_and_truth_gives_the_same_answers(router, bag, tmp_path):
    full, bare = remembered(bag), remembered(camera_only(bag, tmp_path / "bare"))
    assert not bare.count_steps(StepFilter()) and not list(bare.sightings(SightingFilter()))
    assert bare.frame_ids(Span()) == full.frame_ids(Span())
    for text in ("What did you do?", "Did you cool the apple?", "What did you do just before going to the fridge?"):
        with_log, without = (router.ask(Question(text, answerer="t5"), memory) for memory in (full, bare))
        assert with_log.status is Status.ANSWERED
        assert (with_log.answer, with_log.confidence) == (without.answer, without.confidence)


def test_it_is_small_and_the_manual_gives_its_own_scores():
    assert SHIPPED.stat().st_size <= 15e6
    scores = checkpoint.read_card(SHIPPED, "t5").scores
    rows = {line.split("`")[1]: line for line in (ROOT / "docs/t5.md").read_text().splitlines() if line[:3] == "| `"}
    for split in ("valid_seen", "valid_unseen"):
        for kind, row in scores[split]["types"].items():
            figures = (f"{100 * row[column]:.1f}" for column in ("accuracy", "other_frames", "baseline"))
            assert " | ".join(figures) in rows[kind].replace("*", "")
