"""The shipped `perceived` answerer: what it perceives, where it keeps that, and how it checks the log."""

import shutil
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest
import torch

from envqa.answering.log import LogAnswerer
from envqa.answering.router import Router
from envqa.io.bags.bag_records import read_records
from envqa.nodes.supervisor import Nodes
from envqa.records import Episode, Frame, Outcome, Sighting, Step
from envqa.records.answers import Question, Status
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from envqa.viewer.memory_file import MemoryFile
from envqa.viewer.moments import place_of
from envqa.viewer.questions import LocalAsker, Tickets
from envqa_vision.loading import Models
from envqa_vision.models import WEIGHTS, checkpoint, tensor_files
from envqa_vision.perceived.answerer import PerceivedAnswerer
from envqa_vision.perceived.model.encoder import RegionEncoder
from envqa_vision.perceived.model.story import unpacked
from envqa_vision.perceived.stories import Stories
from envqa_vision.trained import last_frames
from tests.envqa.nodes.support import until
from tests.envqa.store.test_forgetting import forget
from tests.envqa_vision.perceived.stories import SAMPLE

LAST_RELEASES_KEY = "perceived 100b653d19b3f9ec1926a075974e7082b09fc161c1b17552194195fe814e2c75"
MODELS = Models()
perceiver = cache(MODELS.perceiver)


@pytest.fixture(scope="module")
def records(cooling_bag):
    return [r for r in read_records(cooling_bag) if not (isinstance(r, Step) and r.outcome is Outcome.RUNNING)]


@pytest.fixture(scope="module")
def cooled(records):
    return next(r.args[0] for r in records if isinstance(r, Step) and r.action == "CoolObject")


def remembered(records, *without, path=None):
    memory = Store(path)
    memory.write(record for record in records if not isinstance(record, without))
    return memory


def stories(load=perceiver):
    return Stories(lambda: MODELS.perception, load)


def router(load=perceiver):
    """The model is loaded once, and its detections are reused."""
    made = Router()
    made._answerers["perceived"] = PerceivedAnswerer(stories(load), made._answerers["log"])
    return made


@pytest.mark.parametrize(
    "text",
    [
        "What did you do?",
        "How many times did you open the fridge?",
        "Did you take the {} out of the fridge?",
        "Where did you leave the {}?",
        "What were you holding just before you opened the fridge for the first time?",
        "How long did it take to cool the {}?",
        "Is the fridge open?",
        "Did you slice anything?",
    ],
)
def test_it_answers_the_logs_questions_as_the_log_does(text, records, cooled):
    memory = remembered(records)
    seen, logged = (router().ask(Question(text.format(cooled), answerer=name), memory) for name in ("perceived", "log"))
    assert logged.status is Status.ANSWERED and seen.answer == logged.answer
    assert 0 < seen.confidence <= 1 and all(memory.frame(evidence.image_id) for evidence in seen.evidence)


def test_auto_turns_to_it_only_for_what_was_not_logged(records, cooled):
    def who(text, *without):
        return router().ask(Question(text), remembered(records, *without)).answerer

    assert who("What did you do?", Step, Sighting) == who(f"What colour was the {cooled}?", Sighting) == "perceived"
    assert who("What did you do?") == who("When did you slice the bread?", Sighting) == "log"


@pytest.mark.parametrize("text", ["Did anything fail?", "What was the task?", "Did you finish the task?"])
def test_it_does_not_claim_to_know_of_failures_or_tasks(text, records):
    answer = router().ask(Question(text, answerer="perceived"), remembered(records))
    assert answer.status is Status.UNKNOWN and "Ask the log" in answer.sentence


def test_its_summary_says_nothing_of_failures(records):
    memory = remembered(replace(r, task="Chill it.") if isinstance(r, Episode) else r for r in records)
    seen, logged = (router().ask(Question("Summarise the day", answerer=name), memory) for name in ("perceived", "log"))
    assert "6 steps" in seen.sentence and "fail" not in seen.sentence
    assert 'The task was "Chill it". ' in logged.sentence and "Nothing failed." in logged.sentence


def test_frames_that_arrive_one_by_one_are_detected_once_and_tell_the_same_story(records):
    frames = [record for record in records if isinstance(record, Frame)]
    whole, model = perceiver().story(frames), MODELS.perceiver()
    batches = []
    model.surveyor.detector.proposer.register_forward_pre_hook(lambda _, given: batches.append(len(given[0])))
    for count in range(1, len(frames) + 1):
        story = model.story(frames[:count]) if count % 2 or count == len(frames) else None
    assert story.steps == whole.steps and len(frames) <= sum(batches) < 1.3 * len(frames)


def test_a_story_is_kept_apart_from_the_log_and_serves_without_the_model_until_it_is_forgotten(records, tmp_path):
    with remembered(records, path=tmp_path / "memory.db") as memory:
        logged, episode = list(memory.steps(StepFilter())), memory.episode("latest")
        assert sum(stories().catch_up(memory)) == 1 and not list(stories(pytest.fail).catch_up(memory))
        assert list(memory.steps(StepFilter())) == logged
        asking = router(pytest.fail)
        assert asking.ask(Question("Did you open the fridge?", answerer="perceived"), memory).answer == "yes"
        forget(memory, episode=episode.id)
        assert asking.ask(Question("Did you open the fridge?", answerer="perceived"), memory).status is Status.UNKNOWN


def test_a_question_covers_every_episode(records):
    def a_day_later(record):
        if isinstance(record, Episode):
            return replace(record, id="again", start=record.start + day, end=record.end and record.end + day)
        return replace(record, id=f"again/{record.id}", stamp=record.stamp + day, episode="again")

    day, footage = 86_400 * 10**9, [record for record in records if isinstance(record, Episode | Frame)]
    memory, asking = remembered([*footage, *map(a_day_later, footage)]), router()
    counts = [
        asking.ask(Question("How many times did you open the fridge?", episode, answerer="perceived"), memory).answer
        for episode in ("", "again", "")
    ]
    assert counts == ["4", "2", "4"]


def test_the_qa_node_perceives_and_stores_an_episode_by_itself(records, tmp_path, ros_domain):
    others = {"t5_checkpoint": "absent", "search_model": str(tmp_path)}
    with remembered(records, path=tmp_path / "m.db") as memory, Nodes({"qa": {"memory": str(memory.path), **others}}):
        until(lambda: memory.derived(MODELS.perception.key, memory.episode("latest").id), seconds=300)
        assert stories(pytest.fail).story(memory.episode("latest"), memory).frames == len(memory.frame_ids(Span()))


def test_the_camera_bears_out_a_true_log(records, cooled):
    memory = remembered(records)
    for text in ("Did that really happen?", f"Did you really cool the {cooled}?", "Does the video confirm the log?"):
        answer = router().ask(Question(text), memory)
        assert (answer.answerer, answer.answer) == ("perceived", "yes") and "bears out" in answer.sentence


@pytest.mark.parametrize("lie", [{"action": "HeatObject"}, {"args": ("teddybear",)}])
def test_a_step_that_the_camera_does_not_bear_out_is_flagged(lie, records, cooled):
    memory, asking = remembered(records), router()
    true = next(memory.steps(StepFilter(actions=["CoolObject"])))
    memory.write([false := replace(true, **lie)])
    answer = asking.ask(Question("Did everything really happen?"), memory)
    (evidence,) = answer.evidence
    assert answer.answer == "no" and f'the camera shows "coolobject {cooled}"' in answer.sentence
    assert (evidence.start, evidence.end) == (false.start, false.end) and memory.frame(evidence.image_id)

    def then_doubted(text):
        assert asking.ask(Question(text, conversation="c"), memory).answer == "yes"
        return asking.ask(Question("Did that really happen?", conversation="c"), memory).answer

    verb = false.action.removesuffix("Object").lower()
    assert (then_doubted("Did you open the fridge?"), then_doubted(f"Did you {verb} the {false.args[0]}?")) == (
        "yes",
        "no",
    )


def test_a_doubt_about_nothing_logged_is_a_plain_question_or_has_nothing_to_check(records):
    asking, memory = router(), remembered(records)
    assert asking.ask(Question("Did you really open the fridge?"), remembered(records, Step)).answer == "yes"
    denial = asking.ask(Question("Did you really slice the bread?", conversation="c"), memory)
    assert (denial.answerer, denial.answer) == ("log", "no") and "camera" not in denial.sentence
    assert asking.ask(Question("Did that really happen?", conversation="c"), memory).status is Status.UNKNOWN


def test_of_two_cameras_the_same_one_is_read_whichever_spoke_last(records):
    memory, frames = remembered(records, Frame), [record for record in records if isinstance(record, Frame)]
    for frame in frames[:3]:
        for camera, delay in (("front", 0), ("rear", 1)):
            memory.write([replace(frame, id=f"{camera}{frame.stamp}", camera=camera, stamp=frame.stamp + delay)])
            assert {shown.camera for shown in last_frames(None, memory, 100)} == {"front"}


def test_frames_of_another_kind_are_no_witness(records, cooled):
    memory = remembered(replace(r, renderer="") if isinstance(r, Episode) else r for r in records)
    answer = router(pytest.fail).ask(Question(f"Did you really cool the {cooled}?"), memory)
    assert (answer.answerer, answer.answer) == ("log", "yes") and "I cannot check that" in answer.sentence
    assert "Do not rely on that" in router().ask(Question("What did you do?", answerer="perceived"), memory).sentence


def test_an_episode_without_a_log_is_narrated_though_an_earlier_one_has_one(records):
    memory = remembered(records, Step, Sighting)
    old = memory.episode("latest").start - 10**12
    memory.write([Episode(id="old", start=old, end=old + 3), Step(id="old", action="Dock", start=old, episode="old")])
    answer = router().ask(Question("What did you do?"), memory)
    assert answer.answerer == "perceived" and "coolobject" in answer.answer and "1 of 2 episodes" in answer.sentence


def test_a_denial_says_when_frames_are_missing(records):
    memory, frames = remembered(records), [record for record in records if isinstance(record, Frame)]
    forget(memory, since=frames[1].stamp, until=frames[3].stamp)
    answer = router().ask(Question("Did you slice the bread?", answerer="perceived"), memory)
    assert answer.answer == "no" and "Part of my record was forgotten" in answer.sentence


def test_the_reader_holds_in_bfloat16_as_it_is_scored_in_training(records):
    frames = [record for record in records if isinstance(record, Frame)]
    exact = perceiver().story(frames)
    with torch.autocast("cpu", torch.bfloat16):
        assert [step.action for step in perceiver().story(frames).steps] == [step.action for step in exact.steps]


def test_in_the_viewer_each_question_has_a_new_thread_and_its_evidence_leads_to_a_frame(records, tmp_path):
    with remembered(records, path=tmp_path / "m.db") as memory, closing(MemoryFile(memory.path)) as file:
        tickets = Tickets(LocalAsker(router(), file))
        for text in ("Did you open the fridge?", "Did you close the fridge?", "Did all that really happen?"):
            answer = tickets.redeem(tickets.issue(Question(text, answerer="perceived")), seconds=300)
            assert answer.answer == "yes" and all(place_of(evidence, memory)["frame"] for evidence in answer.evidence)


def test_a_damaged_story_is_worked_out_again(records):
    memory = remembered(records)
    memory.keep_derived(MODELS.perception.key, memory.episode("latest").id, b"\x78\x9c rubbish", forgettings=0)
    assert (
        PerceivedAnswerer(stories(), LogAnswerer()).answer(Question("Did you open the fridge?"), memory).answer == "yes"
    )


def test_a_checkpoint_of_the_last_release_still_answers(records, tmp_path, monkeypatch):
    """It has the step reader alone, and so needs no image-text model."""
    card, path = MODELS.card_of("perceived"), tmp_path / "perceived.safetensors"
    words = {kind: card.vocabulary[kind] for kind in ("acts", "steps", "pairs", "names", "detector")}
    weights = tensor_files.read(MODELS.path_of("perceived"))
    old = {name: weight for name, weight in weights.items() if name.startswith(("reader.", "presence."))}
    checkpoint.save(path, replace(card, config={"width": 96, "dropout": 0.1}, vocabulary=words), old)
    shutil.copy(WEIGHTS / checkpoint.DETECTOR, tmp_path)
    monkeypatch.delattr(RegionEncoder, "network")
    asking, memory = Router(Models(perceived_checkpoint=str(path))), remembered(records)
    seen, logged = (asking.ask(Question("What did you do?", answerer=name), memory) for name in ("perceived", "log"))
    assert seen.answer == logged.answer


def test_a_story_of_the_last_release_answers_once_its_frames_are_gone(records):
    def told(load, *without):
        memory = remembered(records, *without)
        episode = memory.episode("latest")
        memory.keep_derived(LAST_RELEASES_KEY, episode.id, old.packed(), forgettings=0)
        return [step.action for step in stories(load).story(episode, memory).steps]

    frames = [record for record in records if isinstance(record, Frame)]
    old = replace(unpacked(SAMPLE.read_bytes()), last_frame=frames[-1].id, frames=len(frames))
    assert told(pytest.fail, Frame) == ["OpenObject", "SliceObject", "BreakObject"] and "CoolObject" in told(perceiver)
