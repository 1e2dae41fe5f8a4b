"""The recorder node: writes what it hears to the memory."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from envqa.io.ros import topics
from envqa.io.ros.robot.robot_map import read_robot_map
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.nodes.base import ERROR, OK, WARN, EnvqaNode, Health, run
from envqa.nodes.listening.intake import Intake
from envqa.nodes.listening.subscriptions import ROUND_SECONDS, SURVEY_SECONDS
from envqa.nodes.replacements import Replacements
from envqa.records import stamps
from envqa.records.errors import StorageError
from envqa.store import Store
from envqa.store.backlog import Backlog
from envqa.store.budget import REPEATS, Budget

TRIM_SECONDS = 0.1
_TELEMETRY_ROUND_SECONDS = 0.05
LINGER_SECONDS = 1.0
MEGABYTE = 10**6
_DROPPED = {REPEATS: "repeats of log lines", "derived": "results of perception"}


class RecorderNode(EnvqaNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        default_rate = stamps.SECOND / FRAME_INTERVAL
        rate = self.setting("max_frame_rate", default_rate, "Key frames kept a second, at most", (0.001, 1000.0))
        budget = self.setting("disk_budget_mb", 10_000, "The memory file's size, at most; 0: no limit", (0, 10**9))
        robot = self.setting("robot", "", "A YAML file that maps the robot's topics to steps, and names its places")
        robot_map = read_robot_map(Path(robot).expanduser()) if robot else None
        self._memory = Store(path := self.memory_setting())
        self._replacements = Replacements(path, self.get_logger().warning)
        self._backlog = Backlog(self._memory)
        self._budget = Budget(self._memory, budget * MEGABYTE)
        self._warning = ""
        self._budget_warning = ""
        self._logged_error = ""
        self._intake = Intake(self, self._memory, self._backlog, robot_map, stamps.from_seconds(1 / rate), self._warn)
        self._inputs = self._intake.subscriptions
        self._surveyed = self._trimmed = 0.0
        # One timer for all of its chores, since each waking of the executor costs as much as several messages.
        self._timer = self.every(ROUND_SECONDS, self._on_timer)
        self.create_service(Trigger, "~/flush", self._on_flush)
        self.get_logger().info(f"Recording to {self._memory.path}")

    def health(self) -> Health:
        values: dict[str, object] = {"memory": self._memory.path, **self._replacements.values, **self._intake.counts}
        values |= {"lost": self._backlog.lost, "kept_out_as_forgotten": self._memory.kept_out}
        values |= {f"dropped_{kind}": count for kind, count in self._budget.dropped.items()}
        if self._backlog.error:
            return ERROR, self._backlog.error, values | {"unwritten": len(self._backlog)}
        lost = f"{self._backlog.lost} records were lost while the file could not be written." * bool(self._backlog.lost)
        warnings = (*self._inputs.warnings, lost, self._replacements.warning, self._budget_warning, self._warning)
        warning = " ".join(filter(None, warnings))
        return (WARN, warning, values) if warning else (OK, "Recording", values)

    def stop(self) -> None:
        """Ctrl-C reaches all nodes at once, and the others have last words, such as that a step was cancelled."""
        deadline = time.monotonic() + LINGER_SECONDS
        while self._inputs.is_published(topics.STEPS) and time.monotonic() < deadline:
            time.sleep(ROUND_SECONDS)
        self._intake.finish()
        self._backlog.flush()
        if self._backlog.error:
            self.get_logger().error(f"Stopping with {len(self._backlog)} records unwritten: {self._backlog.error}")
        self._memory.close()

    def _warn(self, text: str) -> None:
        self._warning = text
        self.get_logger().warning(text)

    def _on_timer(self) -> None:
        self._round()
        now, slack = time.monotonic(), ROUND_SECONDS / 2
        if now - self._surveyed > SURVEY_SECONDS - slack:
            self._surveyed = now
            self._intake.survey()
            period = ROUND_SECONDS if self._intake.is_pressing else _TELEMETRY_ROUND_SECONDS
            self._timer.timer_period_ns = stamps.from_seconds(period)
        if self._budget.limit and now - self._trimmed > TRIM_SECONDS - slack:
            self._trimmed = now
            self._trim()

    def _round(self) -> None:
        self._intake.take_round()
        self._backlog.commit()
        self._replacements.see(self._memory.generation)
        if self._backlog.error != self._logged_error:
            self._logged_error = self._backlog.error
            if self._backlog.error:
                self.get_logger().error(f"Cannot write, and will keep trying: {self._backlog.error}")
            else:
                self.get_logger().info("Writing again")

    def _trim(self) -> None:
        earlier = set(self._budget.dropped)
        with suppress(StorageError):  # the backlog reports it
            self._budget.trim(max_wait=0)
        if self._budget.dropped.keys() == earlier:
            return
        kinds = ", ".join(_DROPPED.get(kind, kind) for kind in self._budget.dropped)
        self._budget_warning = (
            f"The memory has reached disk_budget_mb ({self._budget.limit // MEGABYTE}), so old {kinds} are dropped. "
            + "No frame can be kept. " * bool(self._budget.dropped.keys() - {REPEATS, "frames"})
            + "Raise the budget, or run `envqa forget --until`."
        )
        self.get_logger().warning(self._budget_warning)

    def _on_flush(self, request: Any, response: Any) -> Any:
        self._intake.catch_up()
        self._backlog.flush()
        response.success = not self._backlog.error
        response.message = self._backlog.error or json.dumps(self._inputs.counts)
        return response


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
