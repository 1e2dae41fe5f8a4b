"""What an arm picked up."""

import json

import numpy as np
import pytest

from envqa.answering.log import LogAnswerer
from envqa.answering.router import Router
from envqa.io.ros import topics
from envqa.io.ros.typestore import typestore
from envqa.io.video.video_file import VideoFile
from envqa.records.answers import Question
from envqa.records.stamps import SECOND, to_iso
from envqa_vision.loading import Models
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.grasps import naming
from envqa_vision.vlm.grasps.answerer import GraspAnswerer
from envqa_vision.vlm.grasps.gripper import grasps
from tests.envqa.io.recordings import header, imported, message, write_ros2
from tests.envqa.io.sample import T
from tests.envqa.io.video.clips import write_video

JOINTS = "sensor_msgs/msg/JointState"
HOLDS = {(2, 5): (220, 30, 30), (8, 11): (30, 30, 220)}  # seconds, and the colour of what is held


def closure(time):
    """It takes 0.4 s to close or to open, and twitches once at the end."""
    return max(np.clip(min(time - start + 0.4, end + 0.4 - time) / 0.4, 0, 1) for start, end in (*HOLDS, (13, 13.2)))


def joint_states(names, samples):
    for time, positions in samples:
        stamp, empty = T + round(time * SECOND), np.zeros(0)
        state = message(JOINTS, header(stamp), names, np.array(positions, float), empty, empty)
        yield "/joint_states", JOINTS, stamp, typestore().serialize_cdr(state, JOINTS)


def assert_held(memory, expected, origin=0):
    """To within a second, since a signal is thinned."""
    found = [(stamp - origin) / SECOND for grasp in grasps(memory) for stamp in (grasp.start, grasp.end)]
    assert found == pytest.approx([time for hold in expected for time in hold], abs=1)


@pytest.mark.parametrize(
    ("joints", "expected"),
    [
        ({"panda_finger_joint1": (0.04, 0.015), "panda_finger_joint2": (0.04, 0.015), "panda_joint1": (0, 1)}, HOLDS),
        ({"left_finger": (0.057, 0.021), "right_finger": (-0.057, -0.021)}, HOLDS),
        ({"finger_joint": (0, 0.6), "right_outer_knuckle_joint": (0, -0.6)}, HOLDS),
        ({"gripper": (1.5, 0.2)}, HOLDS),
        ({"panda_finger_joint1": (0.04, 0.04), "wrist_3_joint": (0, 1)}, ()),
    ],
)
def test_a_fingers_joint_marks_the_grasps_through_its_noise(joints, expected, tmp_path):
    opened, closed = np.array(list(joints.values())).T
    noise = np.random.default_rng(0).normal(0, 1e-4, (750, len(joints)))
    samples = ((n / 50, opened + closure(n / 50) * (closed - opened) + noise[n]) for n in range(750))
    write_ros2(tmp_path / "bag", joint_states(list(joints), samples))
    assert_held(imported(tmp_path)[0], expected, T)


def filmed(folder, heading="gripper", value=closure, camera="wrist", moves=True, tags=()):
    """A room goes by behind what is held."""
    room = np.random.default_rng(0).integers(90, 200, (6, 90), np.uint8).repeat(16, 0).repeat(16, 1)
    pictures = [np.dstack([room[:, 16 * n * moves :][:, :160]] * 3) for n in range(75)]
    for (start, end), colour in HOLDS.items():
        for pixels in pictures[5 * start - 2 : 5 * end + 1]:
            pixels[40:70, 85:115] = colour
    write_video(folder / f"{camera}.mp4", pictures, tags=tags)
    (folder / "arm.csv").write_text("\n".join([f"time,{heading}", *(f"{n / 5},{value(n / 5)}" for n in range(75))]))
    return imported(folder)[0]


@pytest.mark.parametrize(
    ("heading", "value", "expected"),
    [
        ("Gripper width (mm)", lambda time: 85 - 50 * closure(time), HOLDS),
        ("gripper_position", lambda time: round(255 * closure(time)), HOLDS),
        ("gripperClosed", lambda time: closure(time) == 1, HOLDS),
        ("is_gripper_open", lambda time: closure(time) < 1, HOLDS),
        ("gripper_state", lambda time: {0: "OPEN", 1: "CLOSED"}.get(closure(time), "MOVING"), HOLDS),
        ("gripper_opening", lambda time: (time > 0.5) * (1 - closure(time)), HOLDS),
        ("gripper_current", closure, ()),
    ],
)
def test_a_column_of_a_table_marks_them_too(heading, value, expected, tmp_path):
    assert_held(filmed(tmp_path, heading, value), expected)


class ByColour:
    """Stands in for SigLIP, and names only what is in the middle of the close-up."""

    def __init__(self, blue="cup"):
        self._blue = blue

    def thing_in(self, views):
        picture = views.near[-1].picture
        red, _, blue = picture.getpixel((picture.width // 2, picture.height // 2))
        name, colour = ("block", "red") if red > blue + 99 else (self._blue, "blue") if blue > red + 99 else ("", "")
        return naming.Thing(name, colour, frozenset(), 0.7, name == "handle") if name else None


def ask(text, memory, namer=None):
    log = LogAnswerer()
    return GraspAnswerer(lambda: namer or ByColour(), log, VlmAnswerer(Models().object_finder, log)).answer(
        Question(text), memory
    )


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("arm"), tags={"creation_time": to_iso(T)})


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("What did you pick up?", "red block, blue cup"),
        ("What did you grab first?", "red block"),
        ("What was the last thing you picked up?", "blue cup"),
        ("Did you pick up anything?", "yes"),
        ("Did you pick up the red block?", "yes"),
        ("Did you pick up the blue block?", ""),
        ("Did you pick up a banana?", ""),
        ("When did you pick up the block?", to_iso(T + 2 * SECOND)),
        (f"What were you holding at {to_iso(T + 9 * SECOND)[11:19]}?", "blue cup"),
        (f"What were you holding at {to_iso(T + 7 * SECOND)[11:19]}?", ""),
        ("What are you holding?", ""),
    ],
)
def test_questions_about_the_grasps(text, short, arm):
    answer = ask(text, arm)
    assert (answer.answer, answer.status) == (short, "answered" if short else "unknown")


def test_the_evidence_is_a_frame_of_each_hold_with_the_thing_in_its_box(arm):
    for evidence, (start, end) in zip(ask("What did you pick up?", arm).evidence, HOLDS, strict=True):
        left, top, right, bottom = evidence.box
        assert T + start * SECOND < arm.frame(evidence.image_id).stamp < T + end * SECOND
        assert left < 85 / 160 < 115 / 160 < right and top < 40 / 96 < 70 / 96 < bottom


@pytest.mark.parametrize(("blue", "told"), [("", "can't tell on what"), ("handle", "gripped the blue handle")])
def test_what_has_no_name_or_is_fixed_is_told_of_and_not_counted(blue, told, arm):
    answer = ask("What did you pick up?", arm, ByColour(blue))
    assert answer.answer == "red block" and told in answer.sentence
    assert ask("What did you pick up last?", arm, ByColour(blue)).answer == ("red block" if blue else "")


def test_a_later_grasp_without_a_name_may_have_been_the_last(arm):
    assert "can't tell on what" in ask("When did you last pick up the block?", arm, ByColour("")).sentence


def test_the_camera_on_the_arm_is_told_by_its_motion_and_a_fixed_one_names_nothing(tmp_path):
    fixed = ask("What did you pick up?", filmed(tmp_path, camera="0", moves=False))
    assert fixed.status == "unknown" and "no camera on my arm" in fixed.sentence
    answer = ask("What did you pick up?", filmed(tmp_path, camera="1"))
    assert answer.answer == "red block, blue cup" and answer.evidence[0].image_id.startswith("1@")


def test_an_unknown_answer_speaks_of_the_gripper_and_not_of_steps(tmp_path):
    answer = Router().ask(Question("What did you pick up?"), filmed(tmp_path, camera="0", moves=False))
    assert answer.status == "unknown" and answer.sentence.startswith("My gripper closed")


def test_each_run_has_its_own_grasps(tmp_path):
    filmed(tmp_path / "first", value=lambda time: closure(time) * (time < 6))
    filmed(tmp_path / "second", value=lambda time: closure(time) * (time > 6), camera="hand")
    memory = imported(tmp_path)[0]
    assert ask("What did you pick up?", memory).answer == "red block, blue cup"
    answerer = GraspAnswerer(ByColour, LogAnswerer(), None)
    assert answerer.answer(Question("What did you pick up?", "wrist"), memory).answer == "red block"


def test_the_shipped_vectors_are_the_models_own_for_every_prompt(models):
    shipped = naming.shipped_vectors(models.search_model)
    assert list(shipped) == naming.PROMPTS and not naming.shipped_vectors("another/model")
    for prompt in naming.PROMPTS[::139]:
        assert shipped[prompt] @ models.embedder().of_text(prompt) > 0.999


@pytest.fixture(scope="module")
def models():
    return Models(device="cpu")


def test_a_real_arms_bag_is_answered_with_the_default_settings(data, models, tmp_path, monkeypatch):
    """A DROID episode as a bag with a Panda's finger joint, and with no instruction."""
    episode = data / "videos" / "droid" / "new_setup_0001"
    states = json.loads((episode / "annotation.json").read_text())["states"]
    sent = list(joint_states(["panda_finger_joint1"], ((n / 4, [0.04 * (1 - row[6])]) for n, row in enumerate(states))))
    for frame in VideoFile(episode / "wrist.mp4").frames():
        pixels = np.asarray(frame.picture()).ravel()
        image = message(topics.IMAGE.type, header(T + frame.stamp), 192, 320, "rgb8", 0, 960, pixels)
        sent.append(
            ("/cam/image", topics.IMAGE.type, T + frame.stamp, typestore().serialize_cdr(image, topics.IMAGE.type))
        )
    write_ros2(tmp_path / "bag", sorted(sent, key=lambda each: each[2]))
    monkeypatch.setattr(Models, "of", lambda _: models)  # so that SigLIP is loaded once
    answer = Router().ask(Question("What did you pick up?"), imported(tmp_path)[0])
    assert (answer.answer, answer.answerer) == ("blue block", "vlm")
    assert 8 * SECOND < answer.evidence[0].start - T < 15 * SECOND
