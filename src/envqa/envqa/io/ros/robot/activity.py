"""Which part reads which of a robot's topics."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from envqa.io.ros import decoding
from envqa.io.ros.robot import definitions as types
from envqa.io.ros.robot.actions import ActionGoals, action_name, deed_of
from envqa.io.ros.robot.causes import Causes
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.io.ros.robot.journal import GONE, NAVIGATE, StepJournal, StoredSteps
from envqa.io.ros.robot.mapped import MappedTopics
from envqa.io.ros.robot.moveit import Motions
from envqa.io.ros.robot.nav2_log import Nav2Log
from envqa.io.ros.robot.navigation import Navigation
from envqa.io.ros.robot.plansys import Plans
from envqa.io.ros.robot.plansys_log import Executions
from envqa.io.ros.robot.recoveries import Recoveries
from envqa.io.ros.robot.robot_map import FIELD, RobotMap, TopicRule
from envqa.io.ros.robot.rosout import Log, is_debug, note_from
from envqa.io.ros.robot.served import Server
from envqa.io.ros.robot.statuses import StatusChange, Statuses
from envqa.io.ros.robot.waypoints import Waypoints
from envqa.io.ros.robot.wordings import BEHAVIOURS, MOVEIT, MOVEIT_STEPS
from envqa.records import InputError, Note, Pose, Record, Step
from envqa.records.pddl import parse_step
from envqa.records.types import INFERRED, RECORDER, Shows

_STATUS_TYPES = (types.ACTION_STATUS, types.ACTION_STATUS_ROS1)
_GOAL_TOPIC = re.compile(r"(^|/)(goal_pose|move_base_simple/goal|move_base/current_goal)$")
_NAVIGATORS = ("navigate_to_pose", "navigate_through_poses", "move_base")
# The navigator calls these once a second, and each call replaces the last.
_NAVIGATORS_OWN = ("compute_path_to_pose", "compute_path_through_poses", "follow_path", "smooth_path", "compute_route")
_RECOVERIES = ["recover", "spin", "back_up"]
_FARTHEST = 1e8  # metres; UTM coordinates stay under a tenth of it
_NO_OUTCOMES = (
    "the outcomes of goals were not recorded; action status is a hidden topic, "
    "so record with: ros2 bag record -a --include-hidden-topics"
)


class Activity:
    """Steps and notes from a robot that knows nothing of this project."""

    def __init__(
        self, robot: RobotMap, clock: ClockAligner, stored_steps: StoredSteps, on_map: Callable[[Pose], Pose]
    ) -> None:
        self._clock, self._on_map = clock, on_map
        self._rules = lru_cache(maxsize=4096)(lambda topic: [rule for rule in robot.rules if rule.covers(topic)])
        self._log, self._causes = Log(), Causes()
        self._journal = StepJournal(self._causes, stored_steps)
        self._plans = Plans(self._journal)
        self._executions = Executions(self._journal, self._plans)
        self._waypoints = Waypoints(self._journal)
        self._motions = Motions(self._journal)
        self._servers = {
            "move_action": self._motions.moves,
            "execute_trajectory": self._motions.executions,
            "follow_waypoints": self._waypoints.server,
            "follow_gps_waypoints": self._waypoints.server,
            "execute_plan": self._executions.server,
            **{name: Server(self._journal, action) for name, action in BEHAVIOURS.items()},
        }
        for rule in robot.rules:
            for name, server in self._servers.items():
                if f"/{rule.topic}".endswith(f"/{name}/_action/status"):
                    server.deed = parse_step(rule.step)
        self._navigation = Navigation(
            self._journal, robot, lambda: self._waypoints.server.under_way() or self._plans.under_way()
        )
        self._recoveries = Recoveries(self._journal, self._navigation)
        self._nav2_log = Nav2Log(self._navigation, self._recoveries, self._servers)
        self._mapped = MappedTopics(self._journal)
        self._statuses = defaultdict[str, Statuses](Statuses)
        self._actions: dict[str, ActionGoals] = {}
        self._notes: list[Note] = []
        self._readers: dict[str, Callable[[str, Any], None]] = {
            types.ACTION_STATUS: self._from_status,
            types.ACTION_STATUS_ROS1: self._from_status,
            types.LOG: lambda topic, message: self._from_log(topic, message, ros1=False),
            types.LOG_ROS1: lambda topic, message: self._from_log(topic, message, ros1=True),
            types.GOAL: self._from_goal,
            types.TREE_LOG: lambda topic, message: self._recoveries.hear_tree(message, topic, clock.now),
            types.PLAN_HUB: lambda topic, message: self._plans.hear_hub(message, topic, clock.now),
            types.PLAN_INFO: lambda topic, message: self._plans.hear_info(message, topic, clock),
        }

    def reads(self, topic: str, message_type: str) -> bool:
        return bool(self._rules(topic)) or self._knows(topic, message_type)

    def hear(self, topic: str, message_type: str, message: Any) -> None:
        if self._knows(topic, message_type):
            self._readers[message_type](topic, message)
        if message_type not in _STATUS_TYPES:
            self._mapped.hear(self._rules(topic), message, topic, self._clock.now)

    def locate(self, pose: Pose) -> None:
        self._navigation.locate(pose)

    def take(self) -> list[Record]:
        """What has changed, by the messages that were heard or by the passing of time."""
        self._navigation.tick(self._clock.now)
        self._plans.tick(self._clock.now)
        steps = self._journal.take()
        if steps:
            self._recoveries.tidy()
            steps += self._journal.take()
        notes, self._notes = self._notes, []
        return [*notes, *self._log.counted(self._clock.now), *steps]

    def finish(self) -> list[Record]:
        self._plans.tick(self._clock.now, is_last=True)
        self._navigation.finish()
        self._journal.close()
        self._notes += self._log.counted(None)
        if self._navigation.lacks_outcomes:
            self._notes.append(Note(stamp=self._clock.now, level="warn", source=RECORDER, text=_NO_OUTCOMES))
        return self.take()

    def shows(self, topic: str, message_type: str) -> set[str]:
        """What the topic would tell of, so that "none" can be told from "not recorded". A log's set grows."""
        if message_type == types.LOG and not self._rules(topic):  # asked for every line
            return {Shows.NOTES, *(Shows.ACTION + action for action in self._logged_actions())}
        steps = (rule.step for rule in self._rules(topic))
        actions = {"" if FIELD.match(step.lstrip("( ")) else parse_step(step).action for step in steps}
        name = action_name(topic).rpartition("/")[2]
        if message_type in _STATUS_TYPES and name in _NAVIGATORS:
            actions |= {NAVIGATE, *_RECOVERIES * (message_type == types.ACTION_STATUS)}
        elif message_type in _STATUS_TYPES and not (actions or name in _NAVIGATORS_OWN):
            actions.add(deed_of(action_name(topic)).action)
        elif message_type in (types.PLAN_HUB, types.PLAN_INFO):
            actions.add("")
        elif message_type == types.LOG:
            actions |= self._logged_actions()
        elif message_type == types.TREE_LOG or (message_type == types.GOAL and self._knows(topic, message_type)):
            actions.update(_RECOVERIES if message_type == types.TREE_LOG else [NAVIGATE])
        shown = {Shows.ACTION + action if action else Shows.ACTIONS for action in actions}
        return shown | ({Shows.NOTES} if message_type in (types.LOG, types.LOG_ROS1) else set())

    def abandon(self, topic: str, message_type: str, is_its: Callable[[Step], bool]) -> None:
        """Its publisher has gone. Whoever sent a goal need not stay for it."""
        if message_type in _STATUS_TYPES and action_name(topic).rpartition("/")[2] in _NAVIGATORS:
            self._journal.close(GONE, lambda step: step.action == NAVIGATE and is_its(step))
        elif message_type not in (types.GOAL, types.LOG, types.LOG_ROS1):
            self._journal.close(GONE, lambda step: step.source == INFERRED + topic and is_its(step))

    def _logged_actions(self) -> set[str]:
        """A node that has logged the start of one goal logs them all."""
        actions = {server.deed.action for server in self._servers.values() if server.is_logged}
        if not actions.isdisjoint(MOVEIT_STEPS):
            actions.update(MOVEIT_STEPS)
        nav2 = self._nav2_log
        return actions.union([NAVIGATE] * nav2.tells_of_goals, _RECOVERIES * nav2.tells_of_recoveries)

    def _knows(self, topic: str, message_type: str) -> bool:
        if message_type == types.GOAL:
            return bool(_GOAL_TOPIC.search(topic))
        return message_type in self._readers

    def _from_goal(self, topic: str, message: Any) -> None:
        goal = self._on_map(decoding.pose_from(message.header, message.pose, self._clock.now))
        if max(abs(goal.x), abs(goal.y)) > _FARTHEST:
            raise InputError("a goal is farther away than any map reaches")
        self._navigation.aim((goal.x, goal.y), goal.frame_id or "map", self._clock.now, topic)

    def _from_log(self, topic: str, message: Any, *, ros1: bool) -> None:
        if is_debug(message, ros1=ros1):
            return
        note = note_from(message, self._clock.now, ros1=ros1)
        self._notes += self._log.hear(note)
        if self._causes.hear(note):
            self._journal.explain(note.stamp)
        if "waypoint_follower" in note.source:
            self._waypoints.hear(note, topic)
        elif MOVEIT.search(note.source):
            self._motions.hear(note, topic)
        elif "executor" in note.source:
            self._executions.hear(note, topic)
        else:
            self._nav2_log.hear(note, topic)

    def _from_status(self, topic: str, message: Any) -> None:
        name = action_name(topic).rpartition("/")[2]
        for change in self._statuses[topic].changes(message, self._clock):
            if name in _NAVIGATORS:
                self._navigation.hear(change, topic)
            elif not self._is_part_of_navigation(name, change, topic):
                self._action(topic).hear(change)

    def _is_part_of_navigation(self, name: str, change: StatusChange, topic: str) -> bool:
        if name in BEHAVIOURS:
            return self._recoveries.hear_server(name, change, topic)
        return name in _NAVIGATORS_OWN and not self._rules(topic)

    def _action(self, topic: str) -> ActionGoals:
        if topic not in self._actions:
            rules: list[TopicRule] = self._rules(topic)
            deed = parse_step(rules[0].step) if rules else deed_of(action_name(topic))
            if server := self._servers.get(action_name(topic).rpartition("/")[2]):
                server.topics.add(topic)
            self._actions[topic] = ActionGoals(self._journal, topic, deed, server)
        return self._actions[topic]
