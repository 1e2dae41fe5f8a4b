"""What Nav2, PlanSys2 and other nodes publish, as real CDR, and a recording of it that can be asked questions."""

from functools import cache
from itertools import count

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from envqa.answering.log import LogAnswerer
from envqa.io.ros import recording
from envqa.io.ros.live_recording import LiveRecording
from envqa.io.ros.robot import definitions as types
from envqa.records.answers import Question, Status
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from tests.envqa.io.recordings import write_ros2

T = 1_772_460_000  # 2026-03-02 at 14:00 UTC, in seconds
EXECUTING, SUCCEEDED, CANCELED, ABORTED = 2, 4, 5, 6
INFO, WARN, ERROR = 20, 30, 40
NAVIGATE = "/navigate_to_pose/_action/status"
_BAGS = count()


@cache
def store(layout=0):
    """`layout` 1 has Humble's behaviour tree log."""
    found = get_typestore(Stores.ROS2_JAZZY)
    for name, layouts in types.FALLBACK_DEFINITIONS.items():
        found.register(get_types_from_msg(layouts[min(layout, len(layouts) - 1)], name))
    return found


def build(kind, values, types_of=None):
    """A message from nested dictionaries. What is left out is zero or empty."""
    types_of = types_of or store()

    def value(description, given):
        node, detail = description
        if node.name == "NAME":
            return build(detail, given or {}, types_of)
        if node.name == "BASE":
            return given if given is not None else "" if detail[0] == "string" else 0
        item, length = detail
        if item[0].name == "BASE" and item[1][0] != "string":
            return np.array(given if given is not None else [0] * length * (node.name == "ARRAY"), item[1][0])
        return [value(item, each) for each in given or ()]

    fields = types_of.fielddefs[kind][1]
    return types_of.types[kind](**{name: value(description, values.get(name)) for name, description in fields})


def time(seconds):
    whole, nanoseconds = divmod(round(seconds * 1000) * 10**6, 10**9)
    return {"sec": whole, "nanosec": nanoseconds}


class Traffic:
    """Times are seconds from `origin`, which is when the first message could be received."""

    def __init__(self, origin=T, layout=0):
        self.origin, self.store, self.messages, self._goals = origin, store(layout), [], {}

    def add(self, at, topic, kind, **values):
        data = bytes(self.store.serialize_cdr(build(kind, values, self.store), kind))
        self.messages.append((topic, kind, data, round((self.origin + at) * 1000) * 10**6))
        return self

    def _header(self, at, frame, stamp):
        return {"stamp": time(self.origin + at if stamp is None else stamp), "frame_id": frame}

    def status(self, at, goal, state, topic=NAVIGATE, accepted=None):
        """Like a server, it repeats every earlier goal."""
        goals = self._goals.setdefault(topic, {})
        stamp = goals[goal][0] if goal in goals else self.origin + at if accepted is None else accepted
        goals[goal] = stamp, state
        listed = [
            {"goal_info": {"goal_id": {"uuid": [number] * 16}, "stamp": time(stamp)}, "status": status}
            for number, (stamp, status) in goals.items()
        ]
        return self.add(at, topic, types.ACTION_STATUS, status_list=listed)

    def log(self, at, level, name, text):
        return self.add(at, "/rosout", types.LOG, stamp=time(T + at), level=level, name=name, msg=text)

    def begins(self, at, x, y):
        text = f"Begin navigating from current location (0.00, 0.00) to ({x:.2f}, {y:.2f})"
        return self.log(at, INFO, "bt_navigator", text)

    def goal(self, at, x, y):
        header = self._header(at, "map", None)
        return self.add(at, "/goal_pose", types.GOAL, header=header, pose={"position": {"x": x, "y": y}})

    def amcl(self, at, x, y, topic="/amcl_pose", stamp=None):
        pose = {"pose": {"position": {"x": x, "y": y}}}
        return self.add(at, topic, types.LOCALISATION, header=self._header(at, "map", stamp), pose=pose)

    def odom(self, at, x, y=0.0, topic="/odom", stamp=None):
        pose = {"pose": {"position": {"x": x, "y": y}}}
        return self.add(at, topic, "nav_msgs/msg/Odometry", header=self._header(at, "odom", stamp), pose=pose)

    def tree(self, at, *changes):
        """Each change is "node previous current"."""
        names = ("node_name", "previous_status", "current_status")
        events = [dict(zip(names, change.split(), strict=True), timestamp=time(T + at), uid=7) for change in changes]
        return self.add(at, "/behavior_tree_log", types.TREE_LOG, timestamp=time(self.origin + at), event_log=events)

    def hub(self, at, kind, step, node="performer", **values):
        number = ("request", "response", "confirm", "reject", "feedback", "finish", "cancel").index(kind) + 1
        action, *arguments = step.split()
        fields = {"type": number, "node_id": node, "action": action, "arguments": arguments}
        return self.add(at, "/actions_hub", types.PLAN_HUB, **fields, **values)

    def info(self, at, state, step, start=0, text=""):
        number = ("waiting", "executing", "failed", "succeeded", "cancelled").index(state) + 1
        action, *arguments = step.split()
        fields = {"status": number, "action_full_name": f"({step}):0", "action": action, "arguments": arguments}
        stamps = {"start_stamp": time(self.origin + start), "status_stamp": time(self.origin + at)}
        return self.add(at, "/action_execution_info", types.PLAN_INFO, **fields, **stamps, message_status=text)

    def in_order(self):
        self.messages.sort(key=lambda message: message[3])
        return self

    def bag(self, path, silent=()):
        """`silent` are topics, with their types, that were recorded and had no message."""
        messages = ((topic, kind, received, data) for topic, kind, data, received in self.messages)
        write_ros2(path, messages, types=self.store, silent=silent)
        return path

    def record(self, robot=None, *, memory=None, finish=True, live_from=None):
        """As a bag, or as a recorder that starts at `live_from`."""
        memory = memory or Store()
        stream = recording.Recording(f"bag{next(_BAGS)}", robot=robot)
        if live_from is not None:
            stream = LiveRecording(lambda: (self.origin + live_from) * 10**9, robot=robot, stored=memory)
        for topic, kind, data, received in self.messages:
            if stream.reads(topic, kind):
                memory.write(stream.convert(topic, kind, self.store.deserialize_cdr(data, kind), received))
        memory.write(stream.finish() if finish else [])
        return Recording(memory)


class Recording:
    def __init__(self, memory):
        self.memory = memory

    @property
    def steps(self):
        return list(self.memory.steps(StepFilter()))

    @property
    def story(self):
        """ "navigate kitchen: failed", with a dash before a child."""
        return [f"{'- ' * bool(s.parent_id)}{' '.join((s.action, *s.args))}: {s.outcome}" for s in self.steps]

    @property
    def poses(self):
        return list(self.memory.poses(Span()))

    def ask(self, text, **request):
        return LogAnswerer().answer(Question(text, **request), self.memory)

    def says(self, text, **request):
        answer = self.ask(text, **request)
        return answer.answer if answer.status is Status.ANSWERED else str(answer.status)


def delivery_round():
    """A goal that is reached, one that is replaced, and one that fails after recoveries and is reached on a retry."""
    traffic = Traffic().log(0, INFO, "lifecycle_manager", "Managed nodes are active")
    for second in range(181):
        x = min(second, 20) * 0.2 + min(max(second - 60, 0), 20) * 0.1 + min(max(second - 150, 0), 15) * 0.2
        traffic.odom(second, x + 100).amcl(second + 0.01, x, 0)
    traffic.status(0.1, 1, EXECUTING).begins(0.11, 4, 0).status(20.5, 1, SUCCEEDED)
    traffic.status(60, 2, EXECUTING).begins(60.01, -3, 2.5)
    traffic.status(65, 3, EXECUTING).status(65.01, 2, ABORTED).begins(65.02, 9, 0)
    traffic.log(70, WARN, "camera_driver", "Dropped a frame")
    traffic.tree(90, "ClearLocalCostmap-Subtree IDLE SUCCESS", "ClearGlobalCostmap-Subtree IDLE SUCCESS")
    traffic.tree(100, "GoalUpdated IDLE FAILURE", "Spin IDLE RUNNING").tree(103, "Spin RUNNING SUCCESS")
    traffic.status(100.01, 1, EXECUTING, "/spin/_action/status").status(102.99, 1, SUCCEEDED, "/spin/_action/status")
    traffic.log(129, ERROR, "controller_server", "Failed to make progress")
    traffic.log(129.1, WARN, "controller_server", "[follow_path] [ActionServer] Aborting handle.")
    traffic.log(130, ERROR, "bt_navigator", "Goal failed").status(130.01, 3, ABORTED)
    traffic.status(150, 4, EXECUTING).begins(150.01, 9, 0).status(165.5, 4, SUCCEEDED)
    return traffic.in_order()


def coffee_plan():
    traffic = Traffic()
    for start, step, success, text in (
        (0, "move r2d2 entrance kitchen", True, "Move completed"),
        (20, "pick r2d2 cup kitchen", True, ""),
        (40, "move r2d2 kitchen bedroom", False, "The door is closed"),
    ):
        traffic.hub(start, "request", step, "executor").hub(start + 0.01, "response", step)
        traffic.hub(start + 0.02, "confirm", step).hub(start + 0.03, "reject", step, "spare")
        traffic.hub(start + 5, "feedback", step).hub(start + 10.02, "finish", step, success=success, status=text)
        for second in range(60):
            ending = "succeeded" if success else "failed"
            state = "waiting" if second < start else "executing" if second < start + 10 else ending
            traffic.info(second + 0.5, state, step, start, text)
    return traffic.in_order()
