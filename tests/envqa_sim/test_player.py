from itertools import pairwise

import pytest

from envqa.ithor.room_state import COLOURS, MATERIALS, STATE_GROUPS, RoomState
from envqa.records import Episode, InputError, Outcome, Pose, Sighting, Step
from envqa.records.camera import CameraImage
from envqa.records.pddl import Deed
from envqa.records.types import image_id
from envqa_sim.interface import SimulatorError
from envqa_sim.player import Player
from envqa_sim.scripts.loading import idle_script, load_scripts
from tests.envqa_sim.blind import BlindSimulator

INSTRUCTIONS = ("move apple to fridge", "slice bread", "turn on stove", "fill mug with wine", "throw spoon")


@pytest.fixture(scope="module")
def filmed(rendering_runner):
    return rendering_runner.follow(*INSTRUCTIONS)


def time_of(emission):
    if isinstance(emission, Episode | Step):
        return emission.start if emission.end is None else emission.end
    return emission.stamp


def test_an_episode_runs_in_order_of_time_between_its_two_messages(filmed):
    opening, closing = filmed.of(Episode)
    assert (filmed[0], filmed[-1]) == (opening, closing)
    assert (opening.end, closing.end) == (None, filmed.of(CameraImage)[-1].stamp)
    assert (opening.scene, opening.renderer, opening.label) == ("kitchen-0", "embedded", "list")
    times = list(map(time_of, filmed))
    assert times == sorted(times)


def test_images_are_evenly_spaced_and_each_has_a_pose(filmed):
    stamps = [image.stamp for image in filmed.of(CameraImage)]
    assert stamps == list(range(5000, stamps[-1] + 1, 100))
    assert [pose.stamp for pose in filmed.of(Pose)] == stamps


def test_the_agent_moves_one_cell_or_turns_between_images_and_never_both(filmed):
    moves = [(round(abs(a.x - b.x) + abs(a.y - b.y), 3), a.yaw != b.yaw) for a, b in pairwise(filmed.of(Pose))]
    assert set(moves) == {(0.25, False), (0, True), (0, False)}


def test_each_step_is_announced_and_children_lie_within_their_parent(filmed):
    running = [step.id for step in filmed.of(Step) if step.outcome is Outcome.RUNNING]
    assert running == [step.id for step in filmed.steps] == [f"e/{n + 1}" for n in range(len(running))]
    by_id = {step.id: step for step in filmed.steps}
    children = [step for step in filmed.steps if step.parent_id]
    assert children
    assert all(by_id[step.parent_id].start <= step.start < step.end <= by_id[step.parent_id].end for step in children)


def test_the_true_state_follows_the_start_and_each_top_level_step(filmed):
    first, *later = filmed.of(RoomState)
    assert (first.action, first.stamp) == ("", 5000)
    assert [(s.action, s.args, s.stamp) for s in later] == [(s.action, s.args, s.end) for s in filmed.top_level]
    assert list(later[0].child_steps) == filmed.children(0)


def test_sightings_belong_to_their_images_and_use_the_agreed_words(filmed):
    sightings = filmed.of(Sighting)
    assert len({sighting.id for sighting in sightings}) == len(sightings) > 100
    attributes = {f"colour:{word}" for word in COLOURS} | {f"material:{word}" for word in MATERIALS}
    for sighting in sightings:
        assert sighting.image_id == image_id("camera_optical_frame", sighting.stamp)
        assert sighting.type != "floor"
        assert sighting.box.left < sighting.box.right
        assert set(sighting.attributes) <= attributes
        counts = [len(set(group) & set(sighting.states)) for group in STATE_GROUPS]
        assert max(counts) <= 1
        assert sum(counts) == len(sighting.states)


def test_the_camera_shows_the_outcome_of_every_step(filmed):
    seen = {(sighting.type, fact) for sighting in filmed.of(Sighting) for fact in (sighting.place, *sighting.states)}
    assert seen >= {("apple", "fridge"), ("bread", "sliced"), ("stoveburner", "on"), ("mug", "wine")}
    last = [sighting.type for sighting in filmed.of(Sighting) if sighting.stamp == filmed[-1].end]
    assert "spoon" in last


def test_a_held_object_is_in_no_place(filmed):
    held = [sighting for sighting in filmed.of(Sighting) if "held" in sighting.states]
    assert {(sighting.type, sighting.place) for sighting in held} == {("apple", ""), ("spoon", "")}


def test_rendering_changes_no_step(filmed, runner):
    assert runner.follow(*INSTRUCTIONS).steps == filmed.steps


def test_finishing_after_an_early_stop_cancels_the_open_steps_innermost_first(runner):
    runner.drive()
    emissions = runner.player.perform(Deed("MoveObject", ("apple", "fridge")), not_before=0)
    parent, child = next(emissions), next(step for step in emissions if isinstance(step, Step))
    emissions.close()
    *steps, episode = runner.player.finish()
    assert [(step.id, step.outcome) for step in steps] == [(child.id, "cancelled"), (parent.id, "cancelled")]
    assert episode.end == steps[0].end
    assert list(runner.player.finish()) == []


def test_a_step_stopped_with_something_in_the_air_does_not_freeze_the_next(runner):
    runner.drive("PickupObject apple")
    emissions = runner.player.perform(Deed("ThrowObject", ("apple",)), not_before=0)
    next(image for image in emissions if runner.simulator.step("Pass")["isSceneAtRest"] is False)
    emissions.close()
    later = list(runner.player.perform(Deed("PushObject", ("bread",)), not_before=0))
    outcomes = [step.outcome for step in later if isinstance(step, Step) and not step.parent_id]
    assert outcomes == ["cancelled", "running", "succeeded"]


def test_a_step_after_a_pause_starts_at_a_fresh_image_on_the_same_beat(runner):
    runner.drive()
    image, _, step, *_ = runner.player.perform(Deed("Wait"), not_before=5730)
    assert image.stamp == step.start == 5800


def test_resuming_keeps_the_room_as_it_was_left(runner):
    runner.follow("pick up apple")
    episode, *_, state = runner.player.resume(episode_id="next", start=10**6)
    assert (episode.id, episode.task, episode.scene) == ("next", "", "kitchen-0")
    assert [thing.type for thing in state.objects if "held" in thing.states] == ["apple"]


def test_driving_needs_a_room_and_an_episode():
    player = Player(BlindSimulator(), frame_period=1)
    with pytest.raises(InputError, match="no episode is open"):
        player.perform(Deed("Wait"), not_before=0)
    with pytest.raises(InputError, match="no room is loaded"):
        list(player.resume(episode_id="e", start=0))
    with pytest.raises(InputError, match="there is no room 'attic'"):
        idle_script("attic")


class DyingSimulator(BlindSimulator):
    def step(self, action, **arguments):
        if action == "MoveAhead":
            raise SimulatorError("the player died")
        return super().step(action, **arguments)


def test_a_lost_simulator_fails_the_open_steps_and_ends_the_episode_before_raising():
    (script,) = load_scripts("generated:exploring")
    player, emissions = Player(DyingSimulator(), frame_period=1), []
    with pytest.raises(SimulatorError, match="the player died"):
        emissions.extend(player.play(script, episode_id="e", start=0))
    child, parent, episode = emissions[-3:]
    assert (child.action, parent.action) == ("GotoLocation", "FindObject")
    assert {(step.outcome, step.reason) for step in (child, parent)} == {("failed", "the player died")}
    assert episode.end == parent.end
    assert list(player.finish()) == []
