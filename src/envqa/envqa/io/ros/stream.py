"""One robot's messages as records, on a timeline of their own."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from envqa.io.ros import decoding, topics
from envqa.io.ros.detections import DETECTIONS, LABELS, Detections
from envqa.io.ros.position.conventions import locates
from envqa.io.ros.position.locator import Follower, Getter, Locator
from envqa.io.ros.position.maps import Maps, is_map
from envqa.io.ros.position.tracks import Clock
from envqa.io.ros.robot.activity import Activity
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.io.ros.robot.definitions import GRID, LOCALISATION, LOG, LOG_ROS1, TRANSFORMS
from envqa.io.ros.robot.journal import GONE, StoredSteps
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.signals.meanings import DIAGNOSTIC_ARRAY
from envqa.io.ros.signals.signals import Signals
from envqa.io.ros.topics import IMAGE_TYPES
from envqa.io.video.cameras import Cameras
from envqa.io.video.streams import as_packet
from envqa.records import Coverage, Episode, InputError, Note, Outcome, Pose, Record, Step
from envqa.records.stamps import SECOND, has_date
from envqa.records.types import ENDED_FIRST, INFERRED, RECORDER, Loss, Shows

FRAME_INTERVAL = SECOND // 5
POSE_INTERVAL = SECOND // 10
_MAX_RUNNING = 10_000
_MAX_WAITING = 1000  # messages without a time, and images that a sighting may yet name
_DESCRIPTIONS = {"task", "label", "scene", "renderer", "args", "episode", "parent_id"}
_SENSORS = (topics.ODOMETRY.type, LOCALISATION, *IMAGE_TYPES)
_HISTORIES = (topics.EPISODES.type, topics.STEPS.type, topics.SIGHTINGS.type, LOG, LOG_ROS1, GRID, LABELS, *TRANSFORMS)
_SHOWS = {
    topics.STEPS.type: Shows.STEPS,
    topics.SIGHTINGS.type: Shows.SIGHTINGS,
    topics.ODOMETRY.type: Shows.POSES,
    LOCALISATION: Shows.POSES,
    **dict.fromkeys(IMAGE_TYPES, Shows.FRAMES),
    **dict.fromkeys(DETECTIONS, Shows.SIGHTINGS),
}

Timed = TypeVar("Timed", Step, Episode)


class Sender(NamedTuple):
    """Of a live message."""

    publisher: bytes | None = None  # where the middleware tells
    skew: int = 0  # what its clock lacked of the recorder's when it published


UNKNOWN_SENDER = Sender()


class RecordStream:
    """Converts one robot's messages, in the order of their arrival."""

    def __init__(
        self,
        *,
        frame_interval: int = FRAME_INTERVAL,
        robot: RobotMap | None = None,
        last_sequence: Callable[[str], int] = lambda source: 0,
        stored_steps: StoredSteps = lambda where: (),
        has_episodes: Callable[[], bool] = lambda: False,
        is_live: bool = False,
    ) -> None:
        """`last_sequence` and `stored_steps` tell what had been recorded before this stream began.

        `has_episodes` tells whether anything publishes episodes, since a simulator's first frame may overtake its own.
        """
        robot = robot or RobotMap()
        self._stored_sequence, self._has_episodes = last_sequence, has_episodes
        self._sequences: dict[str, tuple[int, int]] = {}  # each source's highest number, and when that was heard
        self._publishers: dict[str, tuple[str, bytes | None]] = {}  # of each step that is running
        self._tellers: dict[str, tuple[str, bytes]] = {}  # the same, of those that are inferred
        self._last_publishers: dict[str, bytes] = {}  # on each topic
        self._sender = UNKNOWN_SENDER  # of the message in hand
        self._sent = 0  # when it was published, by its publisher's clock
        self._undated_skew = 0  # of the last sender whose clock had no date
        self.is_simulated = False
        self._running: dict[tuple[type, str], tuple[Step | Episode, int | None]] = {}  # with its start as it was sent
        self._episode: Episode | None = None
        self.clock = ClockAligner()
        self._untimed: dict[str | int, tuple[str, str, Any]] = {}
        self._moved_images: dict[str, str] = {}  # by the header's stamp, and by the timeline's
        self._cameras = Cameras(frame_interval)
        self._activity = Activity(robot, self.clock, stored_steps, lambda goal: self._locator.tree.on_map(goal))
        self._locator: Locator = Locator(min(frame_interval, POSE_INTERVAL), robot, self._timed, self._activity.locate)
        self._maps, self._detections = Maps(), Detections()
        self.is_located = False  # by the last message
        self.signals = Signals(robot, is_live=is_live)
        self._is_signal = lru_cache(maxsize=4096)(self.signals.reads)
        self._converters: dict[str, Callable[[str, Any], Iterator[Record]]] = {
            topics.EPISODES.type: self._from_episode,
            topics.STEPS.type: self._from_step,
            topics.SIGHTINGS.type: self._from_sighting,
            LABELS: self._from_labels,
            **dict.fromkeys(DETECTIONS, self._from_detections),
            **dict.fromkeys(IMAGE_TYPES, self._from_image),
        }

    def reads(self, topic: str, message_type: str, size: int = 0) -> bool:
        """`size` is that of one of its messages, where that is known."""
        if topics.tells_the_truth(topic):
            return False
        is_known = self._converts(topic, message_type) or self._activity.reads(topic, message_type)
        return is_known or self.signals.reads(topic, message_type, size)

    def shows(self, topic: str, message_type: str) -> set[str]:
        own = _SHOWS.get(message_type) if self._converts(topic, message_type) else None
        signal = Shows.SIGNAL + topic if self._is_signal(topic, message_type) else None
        return self._activity.shows(topic, message_type) | {each for each in (own, signal) if each}

    def is_routine(self, topic: str, message_type: str) -> bool:
        """Whether, for now, its messages are samples and no more: of signals, of odometry, or of moving transforms."""
        if self.is_simulated or not self.clock.is_settled or self._activity.reads(topic, message_type):
            return False
        if self._converts(topic, message_type):
            return message_type == topics.ODOMETRY.type or (message_type in TRANSFORMS and topic.endswith("/tf"))
        return message_type != DIAGNOSTIC_ARRAY

    def follower(self, topic: str, message_type: str, message: Any, getter: Getter) -> Follower:
        return self._locator.follower(topic, message_type, message, getter)

    @property
    def due(self) -> int:
        """The time of receipt from which a `tick` is wanted."""
        return self._locator.next_review - self.clock.placed(0)

    def is_blank(self, topic: str) -> bool:
        """Whether its last message measured nothing."""
        return topic in self.signals.blank

    def convert(
        self, topic: str, message_type: str, message: Any, received: int, sender: Sender = UNKNOWN_SENDER
    ) -> list[Record]:
        """Raises InputError for a malformed message, after which the stream can go on.

        `received` is zero before a simulation's first tick. Such a message waits for the first time that is known.
        """
        self._sender, self._sent = sender, received - sender.skew
        message = as_packet(message) if message_type in topics.VIDEO_TYPES else message
        if sender.skew and not has_date(self._sent):
            self._undated_skew = sender.skew
        if received <= 0 and not self.clock.now and len(self._untimed) < _MAX_WAITING:
            self._untimed[topic if message_type in _SENSORS else len(self._untimed)] = topic, message_type, message
            stamp = decoding.stamp_of(message.header.stamp) if message_type in _SENSORS else None
            return self._release(stamp) if stamp else []
        records = [*self._release(received), *self._convert(topic, message_type, message, received)]
        if sender.publisher:
            self._note_teller(topic, sender.publisher, records)
        return records

    def finish(self) -> list[Record]:
        """What the end of a recording settles."""
        records = self._release(0)
        records += [replace(frame, episode=self._episode_at(frame.stamp)) for frame in self._cameras.finish()]
        waiting, ends = self._locator.finish(self.clock.now)
        records += [*self._in_episodes(waiting), *self._maps.take(None)]
        poses = (pose for pose in ends if not self._keeps_own_time(pose.stamp))
        return [
            *records,
            *poses,
            *self.signals.take(None),
            *self._activity.finish(),
            *self._unfinished(list(self._publishers), ENDED_FIRST),
        ]

    def tick(self, source: str, received: int, *, in_order: bool) -> list[Record]:
        """Time has passed, by a clock or by a message that is not read."""
        self.clock.receive(source, received, in_order=in_order)
        return [
            *self._release(received),
            *self._whereabouts(),
            *self._activity.take(),
            *self.signals.take(self.clock.now),
        ]

    def abandon(self, topic: str, message_type: str, publisher: bytes | None = None) -> list[Record]:
        """That publisher has gone, or else all of the topic's have. Its steps would otherwise run for ever."""

        def is_its(step: Step) -> bool:
            on, by = self._tellers.get(step.id, ("", None))
            return publisher in (None, by if on == topic else self._last_publishers.get(topic))

        self._activity.abandon(topic, message_type, is_its)
        ids = [name for name, (on, by) in self._publishers.items() if on == topic and publisher in (None, by)]
        return [*self._unfinished(ids, GONE), *self._activity.take()]

    def _note_teller(self, topic: str, publisher: bytes, records: list[Record]) -> None:
        self._last_publishers[topic] = publisher
        for step in (record for record in records if isinstance(record, Step) and record.source == INFERRED + topic):
            if step.outcome is Outcome.RUNNING:
                self._tellers.setdefault(step.id, (topic, publisher))
            else:
                self._tellers.pop(step.id, None)
            if len(self._tellers) > _MAX_RUNNING:
                del self._tellers[next(iter(self._tellers))]

    def _unfinished(self, ids: list[str], reason: str) -> Iterator[Record]:
        for name in ids:
            del self._publishers[name]
            if isinstance(step := self._running.get((Step, name), (None,))[0], Step):
                yield replace(step, outcome=Outcome.UNKNOWN, end=None, reason=reason)

    def _converts(self, topic: str, message_type: str) -> bool:
        return message_type in self._converters or locates(topic, message_type) or is_map(topic, message_type)

    def _release(self, received: int) -> list[Record]:
        waiting, self._untimed, records = self._untimed.values(), {}, list[Record]()
        for topic, message_type, message in waiting:
            with suppress(InputError):  # raising would lose the others, and blame the message in hand
                records += self._convert(topic, message_type, message, received)
        return records

    def _convert(self, topic: str, message_type: str, message: Any, received: int) -> list[Record]:
        try:
            if received <= 0 and message_type in _SENSORS:  # some converters write no times of receipt at all
                received = decoding.stamp_of(message.header.stamp) or 0
            if received > 0 or not self.clock.now:
                self.clock.receive(
                    topic, max(received, 1), in_order=message_type not in _HISTORIES or topic.endswith("/tf")
                )
            if self._activity.reads(topic, message_type):
                self._locator.catch_up()  # a goal's outcome is held against where the robot is
                self._activity.hear(topic, message_type, message)
            records = list(self._converters[message_type](topic, message)) if message_type in self._converters else []
            records += self._locate(topic, message_type, message)
            if self._is_signal(topic, message_type) and not self.is_simulated:
                records += self.signals.hear(topic, message_type, message, self.clock.now)
        except (AttributeError, TypeError):  # a bag may define a type in its own way
            raise InputError(f"a message does not have the fields of {message_type}") from None
        return records + self._activity.take()

    def _keeps_own_time(self, stamp: int) -> bool:
        """A simulator runs ahead of the wall clock, and a replayed episode far behind it. Both are sound."""
        if (self.clock.correction or self._sender.skew) and not self.is_simulated:
            return False
        if self._episode is None:
            return has_date(stamp) and self._has_episodes()
        return has_date(stamp) and bool(self._episode.renderer or (self._episode_at(stamp) and not self.clock.jumps))

    def _shift(self, *times: Any) -> int:
        newest = next(filter(None, map(decoding.stamp_of, reversed(times))), 0)
        if not newest or self._keeps_own_time(newest):
            return 0
        return self.clock.shift(newest, self._sender.skew)

    def _sensed(self, topic: str, stamp: int | None) -> int:
        return stamp if stamp and self._keeps_own_time(stamp) else self.clock.sensed(topic, stamp)

    def _from_episode(self, topic: str, message: Any) -> Iterator[Record]:
        is_simulated = message.renderer and has_date(decoding.stamp_of(message.start) or 0)
        self.is_simulated |= bool(is_simulated)
        shift = 0 if is_simulated else self._shift(message.start, message.end)
        episode = decoding.episode_from(message, self.clock.now, shift)
        episode = self._completed(episode, message, running=episode.end is None, is_shifted=bool(shift))
        if self._episode is None or self._episode.id != episode.id:
            self._start_thinning_afresh(episode)
        self._episode = episode
        yield episode

    def _start_thinning_afresh(self, episode: Episode) -> None:
        """An episode has a frame and a pose of its own, even if the robot has not moved since the one before."""
        last = self._episode
        overlaps = last is not None and last.end is not None and last.end >= episode.start  # as replayed bags can
        since = None if overlaps else episode.start  # its first ones may have overtaken this message
        self._cameras.start_afresh(unless_kept_since=since)
        self._locator.start_afresh(unless_kept_since=since)

    def _from_step(self, topic: str, message: Any) -> Iterator[Record]:
        shift = self._shift(message.start, message.end)
        step = decoding.step_from(message, self.clock.now, shift)
        if not (message.id or decoding.stamp_of(message.start)):
            step = replace(step, id=self._lasting(step.id, step.start))
        if step.sequence:
            yield from self._missed(topic, step)
        self._publishers.pop(step.id, None)
        if step.outcome is Outcome.RUNNING and len(self._publishers) < _MAX_RUNNING:
            self._publishers[step.id] = topic, self._sender.publisher
        yield self._completed(step, message, running=step.outcome is Outcome.RUNNING, is_shifted=bool(shift))

    def _missed(self, topic: str, step: Step) -> Iterator[Record]:
        """The messages that are numbered between the last one and this."""
        last, heard = self._sequences.get(step.source) or (self._stored_sequence(step.source), 0)
        now = step.start if step.end is None else step.end
        if step.sequence > last or (step.sequence == 1 and step.start > heard > 0):  # or the publisher began again
            self._sequences[step.source] = step.sequence, now
        if step.sequence > last + 1:
            text = f"step messages {last + 1} to {step.sequence - 1} from {step.source!r} never arrived"
            yield Note(stamp=step.start, level="warn", source=RECORDER, text=text)
            if heard:
                count, end = step.sequence - last - 1, max(heard, now - 1)
                yield Coverage(source=topic, shows=Shows.STEPS, start=heard, end=end, loss=Loss.LOST, count=count)

    def _from_sighting(self, topic: str, message: Any) -> Iterator[Record]:
        sighting = decoding.sighting_from(message, self.clock.now, self._shift(message.stamp))
        name = message.id or self._lasting(sighting.id, sighting.stamp)
        yield replace(sighting, id=name, image_id=self._moved_images.get(sighting.image_id, sighting.image_id))

    def _lasting(self, name: str, stamp: int) -> str:
        """An id that was made from a time must be the same when a recorder on another timeline hears it again."""
        is_moved = self.clock.is_told and not self.is_simulated
        return name.replace(f"@{stamp}", f"@{stamp - self.clock.now + self._sent}") if is_moved else name

    def _locate(self, topic: str, message_type: str, message: Any) -> list[Record]:
        readings = self._locator.readings
        if locates(topic, message_type):
            self._locator.hear(topic, message_type, message)
        elif is_map(topic, message_type):
            self._maps.hear(topic, message, self.clock.latest)
        self.is_located = self._locator.readings > readings
        return self._whereabouts()

    def _whereabouts(self) -> list[Record]:
        return [*self._in_episodes(self._locator.take(self.clock.latest)), *self._maps.take(self.clock.now)]

    def _in_episodes(self, poses: list[Pose]) -> list[Pose]:
        return [replace(pose, episode=self._episode_at(pose.stamp)) for pose in poses] if self._episode else poses

    def _timed(self, topic: str, own_stamp: int | None) -> tuple[int, Clock]:
        if self._episode is None and not self._has_episodes():  # so nothing keeps its own time
            return self.clock.sensed(topic, own_stamp), (own_stamp or 0, self.clock.jumps)
        stamp = self._sensed(topic, own_stamp)
        return stamp, None if self._keeps_own_time(stamp) else (own_stamp or 0, self.clock.jumps)

    def _from_labels(self, topic: str, message: Any) -> Iterator[Record]:
        self._detections.name_classes(message)
        return iter(())

    def _from_detections(self, topic: str, message: Any) -> Iterator[Record]:
        stamp = self._sensed(topic, decoding.stamp_of(message.header.stamp))
        return (replace(each, episode=self._episode_at(stamp)) for each in self._detections.sightings(message, stamp))

    def _from_image(self, topic: str, message: Any) -> Iterator[Record]:
        own_stamp = decoding.stamp_of(message.header.stamp)
        stamp = self._sensed(topic, own_stamp)
        for frame in self._cameras.key_frames(topic, message, stamp):
            if own_stamp != stamp == frame.stamp:
                self._moved_images[f"{frame.id.rpartition('@')[0]}@{own_stamp}"] = frame.id
                if len(self._moved_images) > _MAX_WAITING:
                    del self._moved_images[next(iter(self._moved_images))]
            yield replace(frame, episode=self._episode_at(frame.stamp))

    def _episode_at(self, stamp: int) -> str:
        """This stream's own episode: a memory may hold others, from other bags, that cover the same time."""
        episode = self._episode
        return episode.id if episode and episode.start <= stamp <= (episode.end or stamp) else ""

    def _completed(self, record: Timed, message: Any, *, running: bool, is_shifted: bool) -> Timed:
        """An update that leaves out the start, the task or the like keeps what the running record has."""
        key, sent = (type(record), record.id), decoding.stamp_of(message.start)
        earlier, sent_earlier = self._running.pop(key, (None, None))
        if earlier:
            omitted = [f.name for f in fields(record) if f.name in _DESCRIPTIONS and not getattr(record, f.name)]
            if sent in (None, sent_earlier) or is_shifted:  # the clocks have drifted apart since
                omitted.append("start")
            record = replace(record, **{name: getattr(earlier, name) for name in omitted})
        elif is_shifted and (start := self.clock.before_the_jump(sent or 0)):
            end = record.end and (self.clock.before_the_jump(decoding.stamp_of(message.end) or 0) or record.end)
            record = replace(record, start=start, end=end) if self.clock.correction else record
        elif sent and record.end and has_date(record.end) and not has_date(record.start):  # it got the time meanwhile
            start = sent + self._undated_skew if self._undated_skew else record.end
            record = replace(record, start=min(start, record.end - 1))
        if running:
            self._running[key] = record, sent or sent_earlier
            if len(self._running) > _MAX_RUNNING:
                del self._running[next(iter(self._running))]
        return record
