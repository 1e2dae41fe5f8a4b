from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.io.ros.stream import RecordStream
from envqa.io.ros.typestore import typestore
from envqa.records import Frame, InputError, Sighting, Step
from envqa.records.camera import CameraImage
from envqa.records.stamps import SECOND
from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, SUCCEEDED, T, Traffic
from tests.envqa.io.sample import picture


def seconds(records, origin=T):
    return [round(record.stamp / 1e9 - origin, 2) for record in records]


@pytest.mark.parametrize("behind", [T, T - 462, 287 * 86400, -3600], ids=["zero", "simulated", "behind", "ahead"])
def test_a_stamp_on_another_clock_gives_way_to_the_time_of_receipt(behind):
    traffic = Traffic()
    for second in range(3):
        traffic.odom(second, second, stamp=0 if behind == T else T + second - behind)
    assert seconds(traffic.record().poses) == [0, 1, 2]


def test_a_stamp_that_agrees_with_the_time_of_receipt_is_kept():
    assert seconds(Traffic().odom(1, 0, stamp=T + 0.75).record().poses) == [0.75]


def test_a_goal_accepted_in_simulated_time_is_placed_by_the_sensors():
    recording = Traffic().odom(0, 0, stamp=462).status(1, 1, EXECUTING, accepted=450).status(8, 1, SUCCEEDED).record()
    assert recording.says("how long did it take to reach the goal?") == "20"


def test_a_bag_in_simulated_time_is_never_in_1970():
    traffic = Traffic(origin=462).status(0, 1, EXECUTING).begins(0.01, 1, 2).amcl(1, 0, 0)
    recording = traffic.log(7.9, ERROR, "planner_server", "No valid path").status(8, 1, ABORTED).record()
    assert recording.says("when did you fail?") == "PT462S"
    assert recording.says("why did you fail?") == "planner_server: No valid path"
    for question in ("when did you fail?", "summarize", "where are you?", "were there any errors?"):
        sentence = recording.ask(question).sentence
        assert "1970" not in sentence
        assert "s on my clock" in sentence


def test_messages_from_before_the_first_tick_stay_out_of_durations():
    traffic = Traffic(origin=0).goal(0, 1, 2).status(0, 1, EXECUTING).odom(0, 0).odom(462, 0).status(470, 1, SUCCEEDED)
    recording = traffic.record()
    assert recording.story == ["navigate 1.00,2.00: succeeded"]
    assert recording.says("how long did it take to reach the goal?") == "8"


@pytest.mark.parametrize("jumps", ["receipt", "stamps"])
def test_a_clock_that_jumps_back_goes_on_in_a_new_segment(jumps):
    traffic = Traffic(origin=100 if jumps == "receipt" else T)
    for lap in range(2):
        start = 0 if jumps == "receipt" else lap * 11
        for second in range(11):
            traffic.odom(start + second, second / 2, stamp=100 + second)
            if second in (1, 9):
                traffic.status(start + second, lap + 1, EXECUTING if second == 1 else SUCCEEDED)
    recording = traffic.record()
    first, second = recording.steps
    assert first.end < second.start
    assert first.end - first.start == second.end - second.start == 8 * SECOND
    assert [pose.x for pose in recording.poses] == [second / 2 for second in range(11)] * 2
    assert recording.says("how far did you drive?") == "10"


def test_a_message_from_before_the_jump_that_comes_late_does_not_jump_again():
    clock, times = ClockAligner(), []
    for topic, second in (("a", 100), ("b", 100), ("a", 5), ("b", 100), ("b", 6), ("a", 7)):
        clock.receive(topic, second * SECOND, in_order=True)
        times.append(round(clock.now / SECOND))
    assert (times, clock.jumps) == ([100, 100, 100, 100, 101, 102], 1)


@given(st.lists(st.tuples(st.integers(1, 1000), st.one_of(st.none(), st.integers(1, 2**31))), min_size=1))
def test_whatever_the_clocks_do_the_timeline_goes_back_by_no_more_than_their_tolerance(readings):
    clock, stamps = ClockAligner(), []
    for received, stamp in readings:
        clock.receive("odom", received * 10 * SECOND, in_order=True)
        stamps.append(clock.sensed("odom", stamp and stamp * SECOND))
    assert all(later >= earlier - 4 * SECOND for earlier, later in pairwise(stamps))


@pytest.mark.parametrize("own", [462 * SECOND, (T - 287 * 86400) * SECOND], ids=["simulated", "behind"])
def test_frames_steps_and_sightings_move_to_the_timeline_together(own):
    stream, encoder = RecordStream(), MessageEncoder("robot", compress=True)
    emissions = (
        CameraImage(stamp=own, frame_id="eye", rgb=picture(0), field_of_view=60),
        Sighting(id="s", stamp=own, type="mug", image_id=f"eye@{own}"),
        Step(id="a", action="look", start=own - 3 * SECOND, end=own),
    )
    frame, sighting, step = (
        record
        for emission in emissions
        for topic, data in encoder.encode(emission)
        if stream.reads(topic.name, topic.type)
        for record in stream.convert(topic.name, topic.type, typestore().deserialize_cdr(data, topic.type), T * SECOND)
    )
    assert isinstance(frame, Frame)
    assert (frame.stamp, sighting.stamp, sighting.image_id) == (T * SECOND, T * SECOND, frame.id)
    assert (step.start, step.end) == ((T - 3) * SECOND, T * SECOND)


def test_two_odometers_and_amcl_do_not_add_up_and_a_reset_is_not_driven():
    traffic = Traffic()
    for tick in range(41):
        x = tick / 10 if tick <= 20 else (tick - 21) / 10 - 50
        traffic.odom(tick / 5, x).odom(tick / 5 + 0.1, x + 7, topic="/wheel/odom").amcl(tick / 5, 3, tick / 9)
    assert traffic.record().says("how far did you drive?") == "3.9"


def test_nothing_is_driven_between_two_bags():
    first = Traffic().odom(0, 0).odom(5, 2).record()
    assert Traffic(T + 3600).odom(0, 40).odom(5, 41).record(memory=first.memory).says("how far did you drive?") == "3"


def test_amcl_alone_gives_the_distance_and_an_initial_pose_is_not_where_the_robot_was():
    recording = Traffic().amcl(0, 0, 0).amcl(5, 3, 4).amcl(9, 50, 50, topic="/initialpose").record()
    assert (recording.says("how far did you drive?"), recording.says("where are you?")) == ("5", "3.00,4.00")


def test_odometry_alone_gives_a_position_and_says_in_which_frame():
    assert (
        "(2.00, 0.00) in the odometry frame" in Traffic().odom(0, 0).odom(5, 2).record().ask("where are you?").sentence
    )


def test_a_type_with_other_fields_is_refused_with_the_cause():
    with pytest.raises(InputError, match="does not have the fields of nav_msgs/msg/Odometry"):
        RecordStream().convert("/odom", topics.ODOMETRY.type, SimpleNamespace(data=1), T * SECOND)
