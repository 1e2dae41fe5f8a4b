from types import SimpleNamespace

import pytest

from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.io.ros.stream import RecordStream
from envqa.io.ros.typestore import typestore
from envqa.records import Episode, Frame, InputError, Note, Outcome, Pose
from envqa.records.camera import CameraImage
from tests.envqa.io.sample import PERIOD, T, picture

LATER = T + 3600 * 10**9
ZERO = SimpleNamespace(sec=0, nanosec=0)


def hear_step(stream, received=1000, **fields):
    empty = dict.fromkeys(("id", "source", "episode", "parent_id", "outcome", "reason"), "")
    message = SimpleNamespace(
        **empty | {"action": "Dock", "args": [], "sequence": 0, "start": ZERO, "end": ZERO} | fields
    )
    return stream.convert("/steps", topics.STEPS.type, message, received)


def test_a_step_needs_only_its_action():
    (step,) = hear_step(RecordStream(), action="(PutObject mug fridge)")
    assert (step.action, step.args, step.start, step.outcome) == ("PutObject", ("mug", "fridge"), 1000, "succeeded")


def test_an_update_without_times_keeps_the_start():
    stream = RecordStream()
    hear_step(stream, 1000, id="a", outcome="running")
    (step,) = hear_step(stream, 2000, id="a", outcome="FAILED")
    assert (step.start, step.outcome) == (1000, Outcome.FAILED)


def test_a_gap_is_noted_once_and_a_repeat_is_no_gap():
    stream = RecordStream(last_sequence={"arm": 10}.__getitem__)
    records = [record for n in (9, 11, 11, 15, 16) for record in hear_step(stream, source="arm", sequence=n)]
    assert [r.text for r in records if isinstance(r, Note)] == ["step messages 12 to 14 from 'arm' never arrived"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"action": " "}, "no action"), ({"outcome": "meh"}, "'meh', not one of"), ({"sequence": 2**64 - 1}, "sequence")],
)
def test_a_malformed_step_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        hear_step(RecordStream(), **fields)


def heard(emissions):
    stream, encoder = RecordStream(has_episodes=lambda: True), MessageEncoder("robot", compress=True)
    return [  # received an hour later, as a replayed bag is
        record
        for emission in emissions
        for topic, data in encoder.encode(emission)
        if stream.reads(topic.name, topic.type)
        for record in stream.convert(topic.name, topic.type, typestore().deserialize_cdr(data, topic.type), LATER)
    ]


def standing_still(*stamps):
    for stamp in stamps:
        yield CameraImage(stamp=stamp, frame_id="eye", rgb=picture(0), field_of_view=60)
        yield Pose(stamp=stamp, x=1.0, y=2.0)


def test_the_message_that_ends_an_episode_need_not_repeat_its_task():
    *_, ended = heard([Episode(id="e", start=T, task="make tea", label="tea"), Episode(id="e", start=0, end=T + 5)])
    assert ended == Episode(id="e", start=T, end=T + 5, task="make tea", label="tea")


def test_the_message_that_ends_a_step_need_not_repeat_its_arguments():
    stream = RecordStream()
    hear_step(stream, id="a", args=["charger"], episode="e", parent_id="p", outcome="running")
    (step,) = hear_step(stream, id="a")
    assert (step.args, step.episode, step.parent_id, step.outcome) == (("charger",), "e", "p", "succeeded")


@pytest.mark.parametrize("start", [T + 2 * PERIOD, T + PERIOD - 1], ids=["following", "overlapping"])
def test_every_episode_of_a_robot_that_stands_still_has_a_frame_and_a_pose(start):
    first = [Episode(id="a", start=T), *standing_still(T, T + PERIOD), Episode(id="a", start=T, end=T + PERIOD)]
    records = heard([*first, Episode(id="b", start=start), *standing_still(start, start + PERIOD)])
    for kind in (Frame, Pose):
        assert [(r.episode, r.stamp) for r in records if isinstance(r, kind)] == [("a", T), ("b", start)]


def test_a_frame_that_overtakes_its_episode_is_not_kept_twice():
    records = heard([*standing_still(T), Episode(id="a", start=T), *standing_still(T + PERIOD)])
    assert [r.stamp for r in records if isinstance(r, Frame | Pose)] == [T, T]
