"""What `read_log` makes of a small log."""

import json
from datetime import timezone
from typing import NamedTuple

from envqa.io.logs.log import read_log
from envqa.io.logs.settings import LogSettings

SECOND = 10**9


class Read(NamedTuple):
    by_robot: dict
    ignored: list
    faults: list

    @property
    def steps(self):
        return [step for steps in self.by_robot.values() for step in steps]

    @property
    def outcomes(self):
        return " ".join(step.outcome.value for step in self.steps)

    @property
    def deeds(self):
        return [(step.action, *step.args) for step in self.steps]

    @property
    def spans(self):
        return [(step.start / SECOND, step.end and step.end / SECOND) for step in self.steps]


def read(folder, content, **columns):
    """`content` is a table's text, or a list of objects."""
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    (folder / "log.txt").write_text(text + "\n")
    with read_log(folder / "log.txt", LogSettings(timezone=timezone.utc, columns=tuple(columns.items()))) as log:
        by_robot = {robot: [step for step, _ in log.steps(robot)] for robot in log.robots}
        return Read(by_robot, log.ignored, [fault.why for fault in log.faults])
