"""The one way from messages to records. Live topics and bags both take it, so both give the same memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar

from envqa.ingest import decoding, topics
from envqa.ingest.cameras import Cameras
from envqa.ingest.robot.robot_map import RobotMap
from envqa.ingest.thinning import KeyPoses, Pace
from envqa.records import Episode, Note, Outcome, Record, Step
from envqa.records.stamps import SECOND
from envqa.records.timeline import StepFilter

FRAME_INTERVAL = SECOND // 5
POSE_INTERVAL = SECOND // 10
_MAX_RUNNING = 10_000
_DESCRIPTIONS = {"task", "label", "scene", "renderer", "args", "episode", "parent_id"}

Timed = TypeVar("Timed", Step, Episode)


class RecordStream:
    """Converts one robot's messages, in the order of their arrival."""

    def __init__(
        self,
        *,
        frame_interval: int = FRAME_INTERVAL,
        robot: RobotMap | None = None,
        last_sequence: Callable[[str], int] = lambda source: 0,
        stored_steps: Callable[[StepFilter], Iterable[Step]] = lambda where: (),
        has_episodes: Callable[[], bool] = lambda: False,
    ) -> None:
        """`last_sequence` tells how far a source of steps had been recorded before this stream began."""
        self._stored_sequence = last_sequence
        self._sequences: dict[str, int] = {}
        self._running: dict[tuple[type, str], Step | Episode] = {}
        self._episode: Episode | None = None
        self._last_kept: dict[str, int] = {}  # a stamp for each odometer
        self._cameras = Cameras(frame_interval)
        pose_interval = min(frame_interval, POSE_INTERVAL)
        self._odometers = defaultdict[str, tuple[Pace, KeyPoses]](lambda: (Pace(pose_interval), KeyPoses()))
        self._converters: dict[str, Callable[[str, Any, int], Iterator[Record]]] = {
            topics.EPISODES.type: self._from_episode,
            topics.STEPS.type: self._from_step,
            topics.SIGHTINGS.type: self._from_sighting,
            topics.ODOMETRY.type: self._from_odometry,
            topics.IMAGE.type: self._from_image,
            topics.COMPRESSED_IMAGE.type: self._from_image,
        }

    def finish(self) -> list[Record]:
        return []

    def reads(self, topic: str, message_type: str) -> bool:
        return message_type in self._converters

    def convert(self, topic: str, message_type: str, message: Any, received: int) -> list[Record]:
        """Raises InputError for a malformed message, after which the stream can go on."""
        return list(self._converters[message_type](topic, message, received))

    def _from_episode(self, topic: str, message: Any, received: int) -> Iterator[Record]:
        episode = decoding.episode_from(message, received)
        episode = self._completed(episode, message, running=episode.end is None)
        if self._episode is None or self._episode.id != episode.id:
            self._start_thinning_afresh(episode)
        self._episode = episode
        yield episode

    def _start_thinning_afresh(self, episode: Episode) -> None:
        """An episode has a frame and a pose of its own, even if the robot has not moved since the one before."""
        last = self._episode
        overlaps = last is not None and last.end is not None and last.end >= episode.start  # as replayed bags can
        self._cameras.start_afresh(unless_kept_since=None if overlaps else episode.start)
        for topic, kept in self._last_kept.items():
            if overlaps or kept < episode.start:  # otherwise its first ones have overtaken this message
                self._odometers.pop(topic, None)

    def _from_step(self, topic: str, message: Any, received: int) -> Iterator[Record]:
        step = decoding.step_from(message, received)
        if step.sequence:
            last = self._sequences.get(step.source) or self._stored_sequence(step.source)
            self._sequences[step.source] = max(last, step.sequence)
            if step.sequence > last + 1:
                text = f"step messages {last + 1} to {step.sequence - 1} from {step.source!r} never arrived"
                yield Note(stamp=step.start, level="warn", source="recorder", text=text)
        yield self._completed(step, message, running=step.outcome is Outcome.RUNNING)

    def _from_sighting(self, topic: str, message: Any, received: int) -> Iterator[Record]:
        yield decoding.sighting_from(message, received)

    def _from_odometry(self, topic: str, message: Any, received: int) -> Iterator[Record]:
        pose = decoding.pose_from(message.header, message.pose.pose, received)
        pace, key_poses = self._odometers[topic]
        if pace.admits(pose.stamp) and key_poses.keeps(pose, afresh=pace.resumed):
            self._last_kept[topic] = pose.stamp
            yield replace(pose, episode=self._episode_at(pose.stamp))

    def _from_image(self, topic: str, message: Any, received: int) -> Iterator[Record]:
        stamp = decoding.stamp_of(message.header.stamp) or received
        if frame := self._cameras.key_frame(topic, message, stamp):
            yield replace(frame, episode=self._episode_at(stamp))

    def _episode_at(self, stamp: int) -> str:
        """This stream's own episode: a memory may hold others, from other bags, that cover the same time."""
        episode = self._episode
        return episode.id if episode and episode.start <= stamp <= (episode.end or stamp) else ""

    def _completed(self, record: Timed, message: Any, *, running: bool) -> Timed:
        """An update that leaves out the start, the task or the like keeps what the running record has."""
        key = (type(record), record.id)
        if earlier := self._running.pop(key, None):
            omitted = [f.name for f in fields(record) if f.name in _DESCRIPTIONS and not getattr(record, f.name)]
            if decoding.stamp_of(message.start) is None:
                omitted.append("start")
            record = replace(record, **{name: getattr(earlier, name) for name in omitted})
        if running:
            self._running[key] = record
            if len(self._running) > _MAX_RUNNING:
                del self._running[next(iter(self._running))]
        return record
