"""The recorder node: writes what it hears to the memory."""

import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from envqa.io.ros import topics
from envqa.io.ros.robot.robot_map import read_robot_map
from envqa.io.ros.stream import FRAME_INTERVAL, RecordStream
from envqa.io.skipped import Skipped
from envqa.nodes.base import ERROR, OK, WARN, EnvqaNode, Health, run
from envqa.nodes.listening.subscriptions import ROUND_SECONDS, Subscriptions
from envqa.nodes.replacements import Replacements
from envqa.records import Note, stamps
from envqa.records.errors import StorageError
from envqa.records.types import RECORDER
from envqa.store import Store
from envqa.store.backlog import Backlog
from envqa.store.budget import Budget

TRIM_SECONDS = 0.1
LINGER_SECONDS = 1.0
MEGABYTE = 10**6
_WITH_HISTORY = {topic.type for topic in topics.RECORDED if topic.latched}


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
        self._stream = RecordStream(
            frame_interval=stamps.from_seconds(1 / rate),
            robot=robot_map,
            last_sequence=self._memory.last_sequence,
            stored_steps=self._memory.steps,
            has_episodes=lambda: self._inputs.is_published(topics.EPISODES),
        )
        self._skipped = Skipped()
        self._heard = Counter[str]()
        self._warning = ""
        self._logged_error = ""
        self._inputs: Subscriptions = Subscriptions(self, self._stream, self._hear, self._skip, robot_map, self._commit)
        if budget:
            self.every(TRIM_SECONDS, self._trim)
        self.create_service(Trigger, "~/flush", self._on_flush)
        self.get_logger().info(f"Recording to {self._memory.path}")

    def health(self) -> Health:
        values: dict[str, object] = {"memory": self._memory.path, **self._replacements.values, **self._heard}
        values["skipped"] = sum(skip.total for skip in self._skipped)
        values |= {"lost": self._backlog.lost, "kept_out_as_forgotten": self._memory.kept_out}
        values |= {f"dropped_{kind}": count for kind, count in self._budget.dropped.items()}
        if self._backlog.error:
            return ERROR, self._backlog.error, values | {"unwritten": len(self._backlog)}
        lost = f"{self._backlog.lost} records were lost while the file could not be written." * bool(self._backlog.lost)
        warning = " ".join(filter(None, (*self._inputs.warnings, lost, self._replacements.warning, self._warning)))
        return (WARN, warning, values) if warning else (OK, "Recording", values)

    def stop(self) -> None:
        """Ctrl-C reaches all nodes at once, and the others have last words, such as that a step was cancelled."""
        deadline = time.monotonic() + LINGER_SECONDS
        while self._inputs.is_published(topics.STEPS) and time.monotonic() < deadline:
            time.sleep(ROUND_SECONDS)
        self._inputs.take_delivered()
        self._backlog.add(self._stream.finish())
        self._backlog.flush()
        if self._backlog.error:
            self.get_logger().error(f"Stopping with {len(self._backlog)} records unwritten: {self._backlog.error}")
        self._memory.close()

    def _hear(self, name: str, message_type: str, message: Any, info: dict[str, Any]) -> None:
        self._heard[name] += 1
        records = self._stream.convert(name, message_type, message, self._time_of(message_type, info))
        for record in records:
            if isinstance(record, Note) and record.source == RECORDER:
                self._warn(record.text)
        self._backlog.add(records)

    def _skip(self, name: str, why: str) -> None:
        if self._skipped.add(name, why):
            self._warn(f"Skipping messages on {name}: {why}")

    def _time_of(self, message_type: str, info: dict[str, Any]) -> int:
        """For a message without a stamp. It must be the same however often a publisher's history is heard."""
        clock, published = self.get_clock(), int(info["source_timestamp"] or time.time_ns())
        if not clock.ros_time_is_active:
            return published
        now = int(clock.now().nanoseconds) or published  # the clock is zero until its first tick
        return self._backlog.receipts.first_heard(published, now) if message_type in _WITH_HISTORY else now

    def _warn(self, text: str) -> None:
        self._warning = text
        self.get_logger().warning(text)

    def _commit(self) -> None:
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
        for kind in (kind for kind in self._budget.dropped if kind not in earlier):
            text = (
                f"The memory has reached disk_budget_mb ({self._budget.limit // MEGABYTE}), so old {kind} are dropped."
            )
            if kind == "frames":
                self.get_logger().info(text)
            else:
                self._warn(f"{text} No frame can be kept: raise the budget, or run `envqa forget --until`.")

    def _on_flush(self, request: Any, response: Any) -> Any:
        self._inputs.take_delivered()
        self._backlog.flush()
        response.success, response.message = not self._backlog.error, self._backlog.error
        return response


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
