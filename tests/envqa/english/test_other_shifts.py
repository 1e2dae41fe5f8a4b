"""What people ask of a cleaner, a courier and an arm, and steps that a robot file makes of alarms."""

from dataclasses import replace

import pytest

from envqa.records import Outcome, Step
from envqa.records.types import Quantity
from envqa.viewer.moments import as_shown
from tests.envqa.english.test_incidents import at, heard, log, robot, signal, trip
from tests.envqa.english.worlds import Robot, cases, episode


@pytest.fixture(scope="module")
def courier():
    health = {"topic": "/diagnostics", "quantity": Quantity.HEALTH}
    return robot(
        [trip("library", 0, 100)],
        heard("/status", "action:navigate"),
        signal("/mode", {0: "idle", 10: "driving", 200: "manual", 260: "idle"}),
        signal("/gps/fix/status", {0: "none", 20: "fix", 300: "none", 330: "fix"}, "/gps/fix", quantity=Quantity.FIX),
        signal("/diagnostics/wifi", {0: "ok: OK", 50: "warn: Weak signal", 90: "ok: OK"}, part="wifi", **health),
        signal("/diagnostics/camera", {0: "ok: OK", 70: "warn: Slow", 80: "ok: OK"}, part="camera", **health),
        log(
            (110, "info", "orders", "Order 17 delivered"),
            (400, "warn", "orders", "Order 18 not collected: customer timeout"),
            (410, "error", "vacuum_driver", "Failed to empty the bin"),
        ),
    )


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    how often did the mode change? => 3
    when did the mode last change? => 2026-03-31T14:04:20+02:00
    did the mode change after 14:05? => no
    did it finish in manual? => no
    did it finish in idle? => yes
    was the wifi weak? => yes
    was the camera ok? => no
    any GPS problems? => yes
    how many incidents were there? => 1
    was order 17 delivered? => yes
    was order 1 delivered? => unknown
    was order 18 collected? => unknown
    did it empty the bin? => unknown
    why wasn't order 18 collected? => Order 18 not collected: customer timeout
    were there any problems with the vacuum? => yes
    """),
)
def test_a_courier(courier, question, expected):
    assert courier.says(question).replace("not_understood", "unknown") == expected


@pytest.fixture(scope="module")
def sprayer():
    return robot(
        signal("/mode", {0: "idle", 10: "spraying", 100: "refilling", 250: "manual", 300: "refilling", 360: "parked"}),
        signal("/geofence/inside", {0: True, 200: False, 240: True}),
        signal("/nozzle_clogged", {0: False, 50: True, 60: False}),
        signal("/pump_on", {0: True, 100: False}),
        signal("/is_docked", {0: False, 400: True}),
        signal("/tank_level", {0: 80.0, 90: 10.0, 200: 100.0}),
        signal("/rows_completed", {0: 0.0, 40: 3.0, 90: 8.0}),
        signal("/people_count", {0: 0.0, 70: 4.0, 80: 0.0}),
        signal("/current_floor", {0: 1.0, 100: 3.0, 200: 1.0}),
        signal("/lift/state", {0: "none", 20: "waiting", 80: "none"}),
        log(
            (50, "error", "sprayer", "Nozzle 3 clogged"),
            (30, "warn", "lift", "Lift is full, waiting for the next one"),
            (60, "warn", "traction", "Wheel slip detected"),
            (350, "warn", "mission", "Mission aborted: rain"),
            (95, "warn", "perception", "Deer detected in row 9, slowing down"),
            (120, "warn", "network", "WiFi connection lost"),
            (130, "info", "network", "WiFi reconnected"),
            (140, "info", "hatch", "Hatch unlocked by nurse Patel"),
            (150, "warn", "hatch", "Parcel handover, failed"),
        ),
    )


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    did refilling take longer than two minutes? => yes
    was it refilling for more than 3 minutes? => unknown
    was it refilling for more than 3 minutes in total? => yes
    was it ever refilling for more than 3 minutes? => no
    was it in manual mode for at least 50 seconds? => yes
    was it in manual mode for more than 50 seconds? => no
    did it refill more than once? => yes
    did the nozzle clog more than once? => no
    were there more than 3 warnings? => yes
    were there at least 2 errors? => no
    did the tank level rise? => yes
    did it complete at least 8 rows? => yes
    did it complete more than 8 rows? => no
    was it on row 3? => unknown
    did it leave the geofence? => yes
    how long was it outside the geofence? => 40
    did it turn the pump off? => yes
    what was the tank level when the wheels slipped? => 80
    what was the tank level when the mission was aborted? => 100
    did it undock? => unknown
    did it finish in parked mode? => yes
    what was it doing at 14:02:00? => refilling
    what mode came after manual? => refilling
    did it go to floor 3? => yes
    did it reach floor 5? => no
    which floors did it visit? => 1, 3
    which floor did it go to? => unknown
    did it see any people? => yes
    how many people did it see? => unknown
    what was the most people it saw at once? => 4
    did it wait for the elevator? => yes
    did it use the elevator? => unknown
    was the lift full? => yes
    was there a parcel handover? => unknown
    which nozzle got clogged? => Nozzle 3 clogged
    did it see a deer? => yes
    did it see a fox? => unknown
    why did it slow down? => Deer detected in row 9, slowing down
    why was the wifi connection lost? => unknown
    did the wifi drop? => yes
    did the wifi come back? => yes
    who unlocked the hatch? => Hatch unlocked by nurse Patel
    what was the tank level when the deer was detected? => 10
    """),
)
def test_a_sprayer(sprayer, question, expected):
    assert sprayer.says(question).replace("not_understood", "unknown") == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    how many trajectories were executed? => 2
    why did the trajectory fail? => path tolerance
    what went wrong with the arm? => follow_joint_trajectory arm_controller
    what was the peak force? => 120
    """),
)
def test_an_arm(question, expected):
    move = Step(id="a", action="follow_joint_trajectory", args=("arm_controller",), start=at(0), end=at(5), run=1)
    arm = robot(
        [move, replace(move, id="b", start=at(10), end=at(15), outcome=Outcome.FAILED, reason="path tolerance")],
        heard("/status", "action:follow_joint_trajectory"),
        signal("/joint_states/elbow/effort", {0: 130.0}, "/joint_states", quantity=Quantity.EFFORT, unit="N·m"),
        signal("/wrench/force/z", {0: 5.0, 14: 120.0}, "/wrench"),
    )
    assert arm.says(question) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    what is your success rate? => 50
    how many steps per outcome? => succeeded: 1, failed: 1
    how many tasks failed? => 1
    how many tasks did you complete? => 0
    """),
)
def test_an_alarm_is_no_success(question, expected):
    script = "5 navigate_to hall\n5 emergency_stop\n5 navigate_to lab ! failed\n1 collide"
    assert Robot(episode("e", "patrol", "2026-03-31T14:00:00+02:00", script)).says(question) == expected


def test_the_viewer_gives_an_alarm_no_tick():
    actions = ("collide", "emergency_stop", "release_emergency_stop", "contact")
    shown = [as_shown(Step(id="s", action=action, start=0, end=1)).outcome for action in actions]
    assert shown == [Outcome.FAILED, Outcome.FAILED, Outcome.SUCCEEDED, Outcome.SUCCEEDED]
