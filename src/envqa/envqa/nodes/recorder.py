"""The recorder node: writes what it hears to the memory."""

import time
from collections import Counter
from typing import Any

from std_srvs.srv import Trigger

from envqa.ingest import topics
from envqa.ingest.skipped import Skipped
from envqa.ingest.stream import FRAME_INTERVAL, RecordStream
from envqa.memory import Memory
from envqa.memory.backlog import Backlog
from envqa.nodes.base import ERROR, OK, WARN, EnvqaNode, Health, run
from envqa.nodes.subscriptions import Subscriptions
from envqa.records import InputError, Note, stamps

COMMIT_SECONDS = 0.03
LINGER_SECONDS = 1.0


class RecorderNode(EnvqaNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        default_rate = stamps.SECOND / FRAME_INTERVAL
        rate = self.setting("max_frame_rate", default_rate, "Key frames kept a second, at most", (0.001, 1000.0))
        self._memory = Memory(self.memory_setting())
        self._backlog = Backlog(self._memory)
        self._stream = RecordStream(
            frame_interval=stamps.from_seconds(1 / rate), last_sequence=self._memory.last_sequence
        )
        self._skipped = Skipped()
        self._heard = Counter[str]()
        self._warning = ""
        self._subscriptions = Subscriptions(self, self._stream, self._hear, self._skip)
        self.every(COMMIT_SECONDS, self._commit)
        self.create_service(Trigger, "~/flush", self._flush)
        self.get_logger().info(f"Recording to {self._memory.path}")

    def health(self) -> Health:
        values: dict[str, object] = {"memory": self._memory.path, **self._heard}
        values["skipped"] = sum(skip.total for skip in self._skipped)
        if self._backlog.error:
            return ERROR, self._backlog.error, values | {"unwritten": len(self._backlog)}
        warning = " ".join(filter(None, (*self._subscriptions.warnings, self._warning)))
        return (WARN, warning, values) if warning else (OK, "Recording", values)

    def stop(self) -> None:
        """Ctrl-C reaches all nodes at once, and the others have last words, such as that a step was cancelled."""
        deadline = time.monotonic() + LINGER_SECONDS
        while self.count_publishers(self.resolve_topic_name(topics.STEPS.name)) and time.monotonic() < deadline:
            time.sleep(COMMIT_SECONDS)
        self._commit()
        if self._backlog.error:
            self.get_logger().error(f"Stopping with {len(self._backlog)} records unwritten: {self._backlog.error}")
        self._memory.close()

    def _hear(self, name: str, message_type: str, message: Any, info: dict[str, Any]) -> None:
        self._heard[name] += 1
        try:
            records = self._stream.convert(name, message_type, message, self._time_of(info))
        except InputError as error:
            self._skip(name, str(error))
            return
        for record in records:
            if isinstance(record, Note):
                self._warn(record.text)
        self._backlog.add(records)

    def _skip(self, name: str, why: str) -> None:
        if self._skipped.add(name, why):
            self._warn(f"Skipping messages on {name}: {why}")

    def _time_of(self, info: dict[str, Any]) -> int:
        """For a message without a stamp. The time of publishing holds for a history too, however often it is heard."""
        clock = self.get_clock()
        simulated = clock.now().nanoseconds if clock.ros_time_is_active else 0  # zero until its first tick
        return int(simulated or info["source_timestamp"] or time.time_ns())

    def _warn(self, text: str) -> None:
        self._warning = text
        self.get_logger().warning(text)

    def _commit(self) -> None:
        self._subscriptions.take_delivered()
        earlier_error = self._backlog.error
        self._backlog.commit()
        if self._backlog.error and not earlier_error:
            self.get_logger().error(f"Cannot write, and will keep trying: {self._backlog.error}")

    def _flush(self, request: Any, response: Any) -> Any:
        self._commit()
        self._backlog.flush()
        response.success, response.message = not self._backlog.error, self._backlog.error
        return response


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
