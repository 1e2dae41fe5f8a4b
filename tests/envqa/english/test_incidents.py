"""Incidents, timelines and the log, on records that are written here."""

import pytest

from envqa.records import Coverage, Note, Outcome, Pose, Run, Step
from envqa.records.types import Loss, Medium, Quantity, Readings, Signal
from tests.envqa.english.worlds import SECOND, Robot, cases, episode, stamp

START, LENGTH = stamp("2026-03-31T14:00:00+02:00"), 600


def at(seconds):
    return START + round(seconds * SECOND)


def heard(topic, shows, *stretches):
    return [
        Coverage(source=topic, shows=shows, start=at(since), end=at(until), number=number, run=1)
        for number, (since, until) in enumerate(stretches or [(0, LENGTH)])
    ]


def signal(name, changes, topic="", **meaning):
    first, topic = min(changes), topic or name
    kind = {bool: "flag", str: "state", float: "number"}[type(changes[first])]
    block = Readings(
        signal=Signal(name=name, topic=topic, kind=kind, **meaning),
        start=at(first),
        end=at(LENGTH),
        offsets=tuple(at(time) - at(first) for time in changes),
        values=tuple(changes.values()),
        run=1,
    )
    return [block, *heard(topic, f"signal:{topic}")]


def log(*lines):
    notes = [Note(stamp=at(time), level=level, source=node, text=text, run=1) for time, level, node, text in lines]
    return [*notes, *heard("/rosout", "notes")]


def trip(place, since, until, outcome="succeeded", reason=""):
    times = {"start": at(since), "end": at(until), "outcome": Outcome(outcome), "reason": reason}
    return Step(id=f"{place}{since}", action="navigate", args=(place,), source="topic:/status", run=1, **times)


def robot(*records):
    run = Run(run=1, id="shift", start=at(0), end=at(LENGTH), medium=Medium.BAG)
    return Robot([run, *(record for each in records for record in each)])


def drive(jump=0.0, odometry_until=LENGTH):
    """East at 0.7 m/s for 100 s. The position on the map leaps sideways half way."""
    poses = [Pose(stamp=at(t), x=0.7 * t, y=0, source="/odom", run=1) for t in range(min(100, odometry_until))]
    poses += [
        Pose(stamp=at(t) + 1, x=0.7 * t, y=jump * (t >= 50), frame_id="map", place="hall" * (t < 40), run=1)
        for t in range(100)
    ]
    return [*poses, *heard("/odom", "poses", (0, odometry_until)), *heard("/amcl_pose", "poses", (0, 99))]


@pytest.fixture(scope="module")
def shift():
    motor = {0: "ok: OK", 280: "warn: Warm", 300: "error: Overheating", 340: "ok: OK"}
    return robot(
        [trip("lab", 0, 100), trip("store", 110, 200), trip("dock", 420, 450, "cancelled")],
        heard("/status", "action:navigate"),
        drive(jump=1.5),
        signal("/bumper", {0: False, 30: True, 32: False}),
        signal("/safety/estop_ok", {0: True, 130: False, 190: True}),
        signal("/battery/percentage", {0: 30.0, 440: 19.9, 442: 20.1, 445: 19.0}, quantity=Quantity.BATTERY),
        signal("/diagnostics/left_motor", motor, "/diagnostics", quantity=Quantity.HEALTH, part="left motor"),
        heard("/scan", "signal:/scan", (0, 360), (380, LENGTH)),
        log(
            (20, "warn", "controller_server", "Control loop missed its desired rate"),
            (30.2, "error", "safety", "Bumper pressed, not moving"),
            (130, "warn", "safety", "Emergency stop engaged"),
            (190, "info", "safety", "Emergency stop released"),
            (210, "info", "lift_driver", "Pallet lowered"),
            (301, "error", "motor_driver", "Limiting current"),
            (302, "error", "motor_driver", "Limiting speed"),
            (449.5, "info", "missions", "Cancelling the mission: shift is over"),
        ),
    )


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    what went wrong? => collision, localisation_jump, emergency_stop, diagnostic_error, silent_sensor, low_battery
    did everything go well? => no
    did the last run go well? => no
    were there any problems before 14:00:20? => no
    how many incidents were there? => 6
    what was the first incident? => collision
    which run had the most incidents? => shift
    did the robot hit anything? => yes
    how many collisions were there? => 1
    did you collide twice? => no
    when was the bumper pressed? => 2026-03-31T14:00:30+02:00
    where do you crash most often? => hall
    did you collide after the e-stop was released? => no
    did you hit a wall? => unknown
    why did you collide? => unknown
    what were you doing when you collided? => navigate lab
    was there an e-stop? => yes
    number of emergency stops => 1
    how long was the estop active? => 60
    when was the emergency stop released? => 2026-03-31T14:03:10+02:00
    was the e-stop on at 14:03? => yes
    was the e-stop on at 14:04? => no
    is the e-stop pressed? => unknown
    was the e-stop tested? => not_understood
    how long after the collision was the e-stop pressed? => 98
    did you get stuck? => no
    which motor overheated? => left motor
    why did the motor overheat? => unknown
    what was wrong with the left motor? => diagnostic_error
    what did the log say at 14:03:30? => Pallet lowered
    did the right motor overheat? => unknown
    any errors in diagnostics? => yes
    when did the battery get low? => 2026-03-31T14:07:20+02:00
    how often did you run low on battery? => 1
    how big was the localisation jump? => 1.5
    which sensor dropped out? => /scan
    how long was the lidar out? => 20
    were there any gaps in the odometry? => no
    did you lose gps? => unknown
    what happened at 14:02? => emergency_stop, navigate store
    what happened just before the collision? => navigate lab
    what happened at 15:00? => unknown
    why did you stop at 14:03? => emergency_stop
    why did the robot stop at 14:04? => finished navigate store
    why did you stop? => Cancelling the mission: shift is over
    what did lift_driver log? => Pallet lowered
    how many errors did the motor driver log? => 2
    how many times does "limiting" appear in the logs? => 2
    did the log mention pallets? => yes
    did the log mention pallets before 14:03? => no
    which node complained about missing its rate? => controller_server
    which node logged the most errors? => motor_driver
    how many errors did each node log? => safety: 1, motor_driver: 2
    any fatal log messages? => no
    when was the error? => 2026-03-31T14:05:02+02:00
    how long is the bag? => 600
    which days were recorded? => 2026-03-31
    which signals do you have? => /battery/percentage, /bumper, /diagnostics/left_motor, /safety/estop_ok
    """),
)
def test_a_bad_shift(shift, question, expected):
    assert shift.says(question) == expected


def test_a_timeline_is_to_the_second_and_in_order(shift):
    assert shift.ask("what happened at 14:00:30?").sentence == (
        "At 14:00:00 I began to navigate to the lab. "
        'At 14:00:20 controller_server warned "Control loop missed its desired rate". '
        'At 14:00:30 I collided ("Bumper pressed, not moving"). At 14:00:32 /bumper became false.'
    )


def test_what_came_before_is_told_and_not_called_a_cause(shift):
    sentence = shift.ask("why did you collide?").sentence
    assert sentence.startswith("My record gives no cause.") and "missed its desired rate" in sentence


def test_a_summary_leads_with_the_incidents(shift):
    answer = shift.ask("summarize")
    assert answer.answer.startswith("collision, ") and answer.sentence.startswith("I had 1 collision, ")
    assert "Nothing failed" not in answer.sentence


def test_a_collision_is_not_among_the_steps_done():
    answer = Robot(episode("e", "", "2026-03-31T10:00+02:00", "9 collide wall\n9 navigate lab")).ask("summarize")
    assert answer.answer == "collision, navigate" and "I did 1 step" in answer.sentence


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        (signal("/collision_event/count", {10: 1.0, 11: 2.0, 50: 3.0}, "/collision_event"), "2"),
        (signal("/base/collision_count", {0: 7.0, 50: 8.0}, "/base"), "1"),
        (signal("/contacts/count", {t: t + 1.0 for t in range(100)}, "/contacts"), "unknown"),
        (signal("/bump/state", {0: "released", 9: "pressed", 10: "released"}, "/bump"), "1"),
        (signal("/bumper", {0: False}), "0"),
        (heard("/collision_event", "signal:/collision_event"), "0"),
        (signal("/collision_monitor_state/action_type", {0: "do_nothing", 9: "stop"}), "unknown"),
        (signal("/foot_contact", {0: False, 9: True}), "unknown"),
        (log((9, "warn", "base", "Collision detected")), "1"),
        (log((9, "warn", "controller_server", "RegulatedPurePursuitController detected collision ahead!")), "unknown"),
        (log((9, "error", "move_group", "Found a collision with the table")), "unknown"),
        (log((9, "info", "base", "No collision detected")), "unknown"),
    ],
)
def test_signs_of_collisions(records, expected):
    assert robot(records).says("how many times did you collide?") == expected


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        (signal("/e_stop", {0: False, 10: True, 40: False}), "30"),
        (signal("/estop_released", {0: True, 10: False, 40: True}), "30"),
        (signal("/safety_mode", {0: "normal", 10: "protective_stop", 40: "normal"}), "30"),
        (signal("/diagnostics/base", {0: "ok: OK", 10: "error: E-Stop pressed", 40: "ok: OK"}), "30"),
        (log((10, "warn", "base", "E-stop pressed"), (40, "info", "base", "E-stop released")), "30"),
        (log((10, "warn", "base", "E-stop pressed")), "unknown"),
        (log((10, "info", "base", "Subscribed to emergency_stop")), "unknown"),
    ],
)
def test_signs_of_emergency_stops(records, expected):
    assert robot(records).says("how long was the emergency stop on?") == expected


@pytest.mark.parametrize(
    "question", ["was there an e-stop?", "did the battery run low?", "did you lose the lidar?", "did amcl jump?"]
)
def test_a_no_needs_a_source_that_would_have_shown_it(question):
    assert robot(log((9, "info", "base", "Ready"))).says(question) == "unknown"


def test_an_error_may_be_a_diagnostics_alone():
    health = {"topic": "/diagnostics", "quantity": Quantity.HEALTH, "part": "front_laser"}
    broken = robot(signal("/diagnostics/front_laser", {0: "ok: OK", 9: "error: No data"}, **health))
    assert "front_laser" in broken.ask("were there any errors?").sentence
    assert broken.says("were there any errors?") == broken.says("did the laser drop out?") == "yes"
    assert robot(signal("/diagnostics/front_laser", {0: "ok: OK"}, **health)).says("were there any errors?") == "no"


def test_a_recording_without_steps_is_summed_up_and_says_what_it_would_not_show():
    assert robot(signal("/bumper", {0: False, 9: True})).says("summarize") == "collision"
    calm = robot(signal("/bumper", {0: False}))
    assert calm.ask("summarize").sentence == "The recording lasts 10 minutes. I read 1 topic: /bumper."
    assert calm.says("did anything go wrong?") == "no"
    assert "would not show failed steps, emergency stops" in calm.ask("what went wrong?").sentence


def test_sensors_that_merely_went_on_do_not_show_that_nothing_went_wrong():
    filmed = robot(heard("wrist", "frames"), signal("/joints/elbow", {0: 0.0, 9: 1.0}, quantity=Quantity.POSITION))
    assert filmed.ask("did anything go wrong?").status == filmed.ask("what went wrong?").status == "unknown"
    assert robot(heard("wrist", "frames", (0, 100), (300, LENGTH))).says("did anything go wrong?") == "yes"


def test_a_steps_reason_is_a_sign_too():
    script = "9 navigate lab ! failed collided with a trolley\n9 navigate lab ! cancelled emergency stop pressed"
    logged = Robot(episode("e", "", "2026-03-31T10:00+02:00", script))
    assert logged.says("did you collide?") == logged.says("was there an e-stop?") == "yes"
    assert logged.says("what went wrong?") == "navigate lab"


def test_a_goal_fails_at_its_end():
    failed = robot([trip("lab", 0, 50, "failed")], heard("/status", "action:navigate"))
    assert failed.says("when was the goal aborted?") == "2026-03-31T14:00:50+02:00"


def test_driving_is_no_jump_even_where_odometry_falls_silent():
    assert robot(drive()).says("did your localisation jump?") == "no"
    deaf = robot(drive(odometry_until=40))
    assert (deaf.says("did your localisation jump?"), deaf.says("which sensor went silent?")) == ("no", "/odom")


def test_a_hole_in_the_whole_recording_is_no_silent_sensor():
    hole = Coverage(source="", shows="", start=at(100), end=at(120), loss=Loss.UNHEARD, run=1)
    assert robot(heard("/scan", "signal:/scan", (0, 100), (120, LENGTH)), [hole]).says("any sensor dropouts?") == "no"
