"""Cameras and odometers that have a publisher, and yet are not heard."""

import time
from dataclasses import dataclass

from envqa.io.ros import topics
from envqa.io.video.cameras import camera_name
from envqa.nodes import transport


@dataclass
class _Sensor:
    since: float  # when it was last heard, or else found
    heard: bool = False
    longest_gap: float = 0.0


class SilenceWatch:
    def __init__(self, max_wait: float) -> None:
        self._max_wait = max_wait
        self._sensors: dict[str, _Sensor] = {}  # a camera's raw and compressed topics count as one
        self._heard: dict[str, float] = {}

    def hear(self, topic: str) -> None:
        now = self._heard[topic] = time.monotonic()
        sensor = self._sensors.setdefault(camera_name(topic), _Sensor(now))
        if sensor.heard:
            sensor.longest_gap = max(sensor.longest_gap, now - sensor.since)
        sensor.since, sensor.heard = now, True

    def is_flowing(self, topic: str) -> bool:
        return topic in self._heard and time.monotonic() - self._heard[topic] < self._max_wait

    def warning(self, topic: str, message_type: str, *, best_effort: bool) -> str:
        """For a topic that has a publisher now. One that stops is no fault if all the others have, as in a pause."""
        now = time.monotonic()
        sensor = self._sensors.setdefault(camera_name(topic), _Sensor(now))
        if now - sensor.since < max(self._max_wait, 3 * sensor.longest_gap):
            return ""
        if sensor.heard:
            others_go_on = max(self._heard.values()) - sensor.since > self._max_wait / 2
            return f"{topic} has fallen silent. Check its driver with `ros2 topic hz {topic}`." * others_go_on
        if best_effort and message_type == topics.IMAGE.type:
            profile = f"start the camera with {transport.profile_variable()}={transport.PROFILE}, or "
            return (
                f"{topic} has a publisher, but no image arrives. Large best-effort images get lost: "
                f"{profile * transport.is_profile_of_use()}publish it reliably or compressed."
            )
        return (
            f"{topic} has a publisher, but nothing arrives. Check its driver with `ros2 topic hz {topic}`, "
            "and that it runs as the same user and is not behind a firewall."
        )
