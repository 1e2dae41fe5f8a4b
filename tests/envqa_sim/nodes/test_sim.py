import json
import shutil

import numpy as np

from envqa.io.ros import topics
from envqa.nodes.supervisor import Nodes
from envqa.records import Outcome
from envqa.records.answers import Question
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from tests.envqa.nodes.support import SimClient, listen, until

QUICK = {"sim": "embedded", "frame_rate": 50.0, "wait_for_recorder": 60.0}


def system(memory_path, namespace="", **sim):
    memory = {"memory": str(memory_path)}
    recorder, qa = memory | {"max_frame_rate": 50.0}, memory | {"encode_ahead": False}
    return Nodes({"sim": QUICK | sim, "recorder": recorder, "qa": qa}, namespace=namespace)


def test_a_real_trajectory_in_its_real_room_is_narrated_exactly(client, memory_path, valid_unseen, scenes):
    path = min(valid_unseen.glob("pick_heat_then_place_in_recep-AppleSliced-*/*/traj_data.json"))
    plan = [step["discrete_action"] for step in json.loads(path.read_text())["plan"]["high_pddl"]]
    narration = ", ".join(" ".join([p["action"], *p["args"]]).lower() for p in plan if p["action"] != "NoOp")
    with system(memory_path, script="none", scenes=str(scenes)) as nodes:
        played = client.play(str(path))
        client.flush_recorder()
        answer = client.ask(Question("What did you do?", episode=path.parent.name))
    assert (played.success, played.reason) == (True, "")
    assert answer.answer == narration
    assert [process.returncode for process in nodes.processes.values()] == [0, 0, 0]
    memory = Store(memory_path)
    assert memory.episode("latest").scene == "FloorPlan10"
    assert all(memory.frame(evidence.image_id) and evidence.pose for evidence in answer.evidence)
    assert any(memory.frame(sighting.image_id) for sighting in memory.sightings(SightingFilter(types={"apple"})))


def test_a_person_can_drive_it_in_a_namespace_and_a_failure_is_recorded(memory_path):
    with system(memory_path, "/robot1", script="none", room="kitchen-0"), SimClient("/robot1") as client:
        infos = listen(client, topics.CAMERA_INFO)
        opened = client.perform("(OpenObject fridge)")
        empty_handed = client.perform("(PutObject apple fridge)")
        unknown = client.perform("(Juggle apple)")
        client.flush_recorder()
        answers = [
            client.ask(Question(q)).answer for q in ("Did you open the fridge?", "Did you put the apple in the fridge?")
        ]
        until(lambda: infos, client)
    assert (opened.success, empty_handed.success, unknown.success) == (True, False, False)
    assert opened.episode == empty_handed.episode and "Juggle" in unknown.reason
    assert answers == ["yes", "no"] and infos[0].width == 300
    memory = Store(memory_path)
    _, failed = memory.steps(StepFilter(top_level=True))
    assert failed.outcome is Outcome.FAILED and failed.reason and failed.reason in empty_handed.reason
    assert memory.episode("latest").end is not None


def test_a_recorder_that_starts_after_the_episode_loses_no_step(client, memory_path):
    steps, episodes = listen(client, topics.STEPS), listen(client, topics.EPISODES)
    with Nodes({"sim": QUICK | {"wait_for_recorder": 0.0}}):
        until(lambda: len(episodes) == 2, client)
        with Nodes({"recorder": {"memory": str(memory_path)}}):
            until(lambda: memory_path.exists() and (e := Store(memory_path).episode("latest")) and e.task and e.end)
            until(
                lambda: (
                    steps
                    and steps[-1].end == episodes[-1].end
                    and not steps[-1].parent_id
                    and steps[-1].outcome != "running"
                ),
                client,
            )
            until(lambda: Store(memory_path).last_sequence(steps[-1].source) == steps[-1].sequence)
    memory = Store(memory_path)
    assert {step.id: step.outcome for step in memory.steps(StepFilter())} == {step.id: step.outcome for step in steps}
    assert list(memory.notes(Span())) == []


def test_stopping_in_the_middle_cancels_the_step_and_ends_the_episode(client, memory_path):
    steps = listen(client, topics.STEPS)
    with system(memory_path, frame_rate=0.1):
        until(lambda: steps, client)
    memory = Store(memory_path)
    assert {step.outcome for step in memory.steps(StepFilter())} == {Outcome.CANCELLED}
    assert memory.episode("latest").end is not None


def test_a_script_that_cannot_be_set_up_is_skipped_and_a_mistyped_step_opens_no_episode(
    client, memory_path, scenes, tmp_path
):
    rooms, scripts = tmp_path / "rooms", tmp_path / "scripts.json"
    rooms.mkdir()
    shutil.copy(next(scenes.glob("FloorPlan10[._]*")), rooms)
    scripts.write_text(json.dumps({f"FloorPlan{n}_physics_00": ["open fridge"] for n in (1, 10)}))
    with system(memory_path, script="none", scenes=str(rooms)):
        played = client.play(str(scripts))
        assert not client.perform("(Juggle apple)").success
    assert not played.success and "FloorPlan1" in played.reason
    assert [(e.id, e.scene) for e in Store(memory_path).episodes()] == [(played.episodes[0], "FloorPlan10")]


def test_depth_and_masks_are_published_and_never_recorded(client, memory_path):
    depths, masks, legends = (listen(client, topic) for topic in (topics.DEPTH, topics.MASK, topics.LEGEND))
    with system(memory_path, script="none", room="kitchen-0", depth=True, masks=True):
        assert client.perform("(OpenObject fridge)").success
        until(lambda: depths and masks and legends, client)
        client.flush_recorder()
        heard = (client.node.get_subscriptions_info_by_topic(topic.name) for topic in (topics.MASK, topics.LEGEND))
        assert {reader.node_name for readers in heard for reader in readers} == {client.node.get_name()}
    metres = np.frombuffer(depths[-1].data, "<f4")
    assert (depths[-1].encoding, metres.size) == ("32FC1", 300 * 300) and 0.2 < np.median(metres) < 4
    objects = json.loads(legends[-1].data)["objects"]
    assert "fridge" in {objects[str(n)]["type"] for n in np.unique(np.frombuffer(masks[-1].data, "<u2")) if n}
    assert {frame.camera for frame in Store(memory_path).frames(Span())} == {topics.IMAGE.name}
