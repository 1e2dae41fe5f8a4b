"""Action servers' status arrays, and the log lines of Nav2 Jazzy."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from measurements.shifts.motion import Base
from measurements.shifts.shift import ERROR, INFO, WARN, Fields, Shift

ACCEPTED, EXECUTING, CANCELING, SUCCEEDED, CANCELED, ABORTED = range(1, 7)
RESULT_TIMEOUT = 10  # finished goals stay in the array for this long


class Action:
    def __init__(self, shift: Shift, name: str) -> None:
        self._shift, self._topic = shift, f"{name}/_action/status"
        self._finished: list[tuple[float, Fields]] = []

    def goal(self, start: float, end: float, outcome: int = SUCCEEDED) -> None:
        uuid = self._shift.chance.integers(0, 256, 16, dtype=np.uint8)
        info = {"goal_id": {"uuid": uuid}, "stamp": self._shift.stamp(start)}
        cancelling = [(end - 0.02, CANCELING)] if outcome == CANCELED else []
        for t, state in [(start, ACCEPTED), (start + 0.002, EXECUTING), *cancelling, (end, outcome)]:
            goals = [old for ended, old in self._finished if t - ended < RESULT_TIMEOUT]
            goals.append({"goal_info": info, "status": state})
            self._shift.publish(self._topic, "action_msgs/GoalStatusArray", t, status_list=goals)
        self._finished.append((end, {"goal_info": info, "status": outcome}))


class Nav2:
    def __init__(self, shift: Shift, base: Base) -> None:
        self._shift, self._base, self._goals = shift, base, 0
        self._actions = {name: Action(shift, f"/{name}") for name in ("navigate_to_pose", "spin", "wait", "backup")}
        shift.log(1.2, INFO, "lifecycle_manager_navigation", "Managed nodes are active")

    @contextmanager
    def goal(self, start: float, place: str, outcome: int = SUCCEEDED) -> Iterator[None]:
        """Lasts for the manoeuvres within it, and marks `goalN` and `goalN_end`."""
        shift, base = self._shift, self._base
        base.until(start)
        x, y, _ = shift.places[place]
        route = f"({base.x:.2f}, {base.y:.2f}) to ({x:.2f}, {y:.2f})"
        shift.log(start + 0.003, INFO, "bt_navigator", f"Begin navigating from current location {route}")
        shift.log(start + 0.05, INFO, "controller_server", "Received a goal, begin computing control effort.")
        base.wait(0.2)
        yield
        base.wait(0.2)
        end = base.now
        if outcome == SUCCEEDED:
            shift.log(end - 0.03, INFO, "controller_server", "Reached the goal!")
            shift.log(end, INFO, "bt_navigator", "Goal succeeded")
        elif outcome == CANCELED:
            shift.log(end - 0.03, INFO, "controller_server", "Cancellation was successful. Stopping the robot.")
            shift.log(end, INFO, "bt_navigator", "Goal canceled")
        else:
            shift.log(end - 0.001, WARN, "bt_navigator", "[navigate_to_pose] [ActionServer] Aborting handle.")
            shift.log(end, ERROR, "bt_navigator", "Goal failed")
        self._actions["navigate_to_pose"].goal(start, end, outcome)
        self._goals += 1
        shift.marks |= {f"goal{self._goals}": start, f"goal{self._goals}_end": end}

    def no_progress(self, seconds: float, commanded: float) -> None:
        self._base.wait(seconds, commanded)
        log, t = self._shift.log, self._base.now
        log(t, ERROR, "controller_server", "Failed to make progress")
        log(t + 0.001, WARN, "controller_server", "[follow_path] [ActionServer] Aborting handle.")
        log(t + 0.02, INFO, "local_costmap.local_costmap", "Received request to clear entirely the local_costmap")
        self._base.wait(0.2)

    def recover(self, behaviour: str) -> None:
        start = self._base.now
        self._shift.log(start, INFO, "behavior_server", f"Running {behaviour}")
        if behaviour == "spin":
            self._base.turn(1.57)
        elif behaviour == "backup":
            self._base.reverse(0.3)
        else:
            self._base.wait(5)
        self._shift.log(self._base.now, INFO, "behavior_server", f"{behaviour} completed successfully")
        self._actions[behaviour].goal(start, self._base.now)
