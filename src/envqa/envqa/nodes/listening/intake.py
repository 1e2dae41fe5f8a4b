"""From the recorder's subscriptions to its backlog: each message, and an account of those that did not come."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from envqa.io.ros import topics
from envqa.io.ros.fleet import Fleet
from envqa.io.ros.live_recording import LiveRecording, new_line
from envqa.io.ros.robot.clocks import TOLERANCE
from envqa.io.ros.robot.definitions import ACTION_STATUS, GRID, TRANSFORMS
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.signals.meanings import MEANINGS
from envqa.io.ros.stream import Sender
from envqa.io.ros.topics import IMAGE_TYPES, Topic
from envqa.io.skipped import Skipped
from envqa.nodes.base import EnvqaNode
from envqa.nodes.listening.departures import Departures
from envqa.nodes.listening.drops import Drop, Drops
from envqa.nodes.listening.inbox import Delivery
from envqa.nodes.listening.subscriptions import Subscriptions
from envqa.nodes.listening.timekeeping import SimulatedTime, WallTime, boot_key, steady_time
from envqa.records import InputError, Note, Record, Step
from envqa.records.errors import StorageError
from envqa.records.names import key_of
from envqa.records.stamps import SECOND, has_date
from envqa.records.types import RECORDER, Loss
from envqa.store import Store
from envqa.store.backlog import Backlog

_BEAT = SECOND * 9 // 10  # sooner than a message would prompt one, which would be a second commit
_OVERDUE = 3 * SECOND
_STALL = 5 * SECOND  # after which the recorder cannot vouch for the time between
_CLOCK_WAIT = 3 * SECOND  # for /clock to be found
_LEAP = 60 * SECOND  # more than a simulation gains between two rounds
# Images and transforms are thinned anyway, and each status or map repeats all of the last.
_LOSSLESS = (*IMAGE_TYPES, *TRANSFORMS, ACTION_STATUS, GRID)
_FEW_SAMPLES, _BRIEF = 10, SECOND  # thinning would have dropped as many


class Intake:
    def __init__(
        self,
        node: EnvqaNode,
        memory: Store,
        backlog: Backlog,
        robot: RobotMap | None,
        frame_interval: int,
        warn: Callable[[str], None],
    ) -> None:
        self._node, self._memory, self._backlog, self._warn = node, memory, backlog, warn
        self._robot, self._frame_interval = robot, frame_interval
        self._time = (SimulatedTime if node.get_clock().ros_time_is_active else WallTime)(backlog.receipts)
        self._fleet = Fleet(node.get_namespace())
        self._recording = self._new_recording(boot_key() if isinstance(self._time, WallTime) else 0)
        self._drops: dict[str, Drops] = {}
        self._watched: set[str] = set()  # the topics whose losses nothing else tells of
        self._departures = Departures()
        self._heard, self._missed, self._skipped = Counter[str](), Counter[str](), Skipped()
        self._published: dict[str, str] = {}
        self._began = self._listened = self._awake = steady_time()
        self._is_due = self._has_episodes = False
        self.subscriptions = Subscriptions(node, self, robot)

    @property
    def counts(self) -> dict[str, int]:
        return {**self._heard, "skipped": sum(skip.total for skip in self._skipped), "missed": self._missed.total()}

    @property
    def is_pressing(self) -> bool:
        """A step may be asked about at once, and a simulated clock is read only once a round."""
        inboxes = self.subscriptions.inboxes.values()
        return isinstance(self._time, SimulatedTime) or any(inbox.topic.latched and inbox.offers for inbox in inboxes)

    def take_round(self) -> None:
        self._follow_clock()
        if self._awaits_clock():  # the messages wait in their queues
            return
        self.subscriptions.take_round()
        self._end_round()
        since = steady_time() - self._listened
        if since > _OVERDUE or ((self._is_due or since > _BEAT) and not self._is_behind()):
            self._listen()

    def survey(self) -> None:
        self.subscriptions.survey()
        inboxes = self.subscriptions.inboxes
        published = {name: inbox.topic.type for name, inbox in inboxes.items() if inbox.offers and inbox.qualities}
        self._is_due |= published != self._published
        self._published, now = published, self._time.now()
        for name, inbox in inboxes.items():
            for drop in self._drops_of(name).survey(inbox.offers, inbox.qualities):
                self._lose(inbox.topic, drop)
            lost, least = inbox.take_losses(), _FEW_SAMPLES if inbox.topic.type in MEANINGS else 1
            if lost >= least and name in self._watched and (told := self._drops_of(name).report(lost, now)):
                self._lose(inbox.topic, told)
        if not self._is_behind():
            for topic, publisher in self._departures.gone({name: inbox.offers for name, inbox in inboxes.items()}):
                self._add(self._recording.abandon(topic.name, topic.type, publisher))

    def catch_up(self) -> None:
        """With all that has been delivered, and up to this moment."""
        self._follow_clock()
        if not self._awaits_clock():
            self.subscriptions.take_delivered()
            self._end_round()
        self.survey()
        self._listen()

    def finish(self) -> None:
        self.subscriptions.take_delivered()
        self._listen()
        self._add(self._recording.finish())

    def reads(self, topic: str, message_type: str, size: int = 0) -> bool:
        return self._recording.reads(topic, message_type, size)

    def expect(self, deliveries: list[Delivery]) -> None:
        self._follow_clock()  # only now is it sure that none of them came after a step that is yet to be noticed
        self._time.expect(deliveries)
        if deliveries:
            self._has_episodes = self.subscriptions.is_published(topics.EPISODES)

    def hear(self, delivery: Delivery, message: Any) -> None:
        topic, timing = delivery.topic, self._time.of(delivery)
        self._heard[topic.name] += 1
        is_numbered = topic.type == topics.STEPS.type and message.sequence  # its own numbers tell of the same loss
        self._count(delivery, timing.received, is_reported=not is_numbered)
        self._departures.hear(topic, delivery.publisher)
        if topic.name not in self._published:  # a message may come before the survey that finds its publisher
            self._published[topic.name], self._is_due = topic.type, True
        if timing.is_stored:
            return
        sender = Sender(delivery.publisher, timing.skew)
        try:
            self._add(self._recording.convert(topic.name, topic.type, message, timing.received, sender))
        except InputError as error:  # which the recording has accounted for
            self._is_due = True
            self._note_skipped(topic, str(error))

    def skip(self, delivery: Delivery, why: str) -> None:
        topic, timing = delivery.topic, self._time.of(delivery)
        self._count(delivery, timing.received)
        self._note_skipped(topic, why)
        with suppress(StorageError):
            self._add(self._recording.lose(topic.name, topic.type, Loss.SKIPPED, 1, timing.received, timing.received))

    def pass_over(self, delivery: Delivery) -> None:
        self._count(delivery, self._time.now(), is_reported=delivery.ends_full_queue)

    def _new_recording(self, line: int) -> LiveRecording:
        return LiveRecording(
            self._time.now,
            robot=self._robot,
            fleet=self._fleet,
            frame_interval=self._frame_interval,
            origin=key_of(self._node.get_namespace()),
            stored=self._memory,
            has_episodes=lambda: self._has_episodes,
            line=line,
            is_told_of_steps=isinstance(self._time, WallTime),
        )

    def _begin_again(self, line: int) -> None:
        """On a clock that says nothing of when the records so far were made."""
        self._add(self._recording.finish())
        self._recording, self._drops, self._is_due = self._new_recording(line), {}, True

    def _follow_clock(self) -> None:
        awake, self._awake = self._awake, steady_time()
        if self._awake - awake > _STALL:
            self._recording.interrupt()
            self._is_due = True
        if isinstance(self._time, SimulatedTime):
            self._follow_simulation(self._time)
        elif step := self._time.check():
            self._node.get_logger().info(f"The clock was stepped by {step / SECOND:+.1f} s")
            if has_date(self._time.now() - step) and not has_date(self._time.now()):
                self._begin_again(new_line())
            else:
                self._backlog.receipts.move(step)
                self._date_earlier_runs(step)
                self._add(self._recording.step_clock(step))

    def _follow_simulation(self, time: SimulatedTime) -> None:
        last, tick = time.tick, int(self._node.get_clock().now().nanoseconds)
        if tick in (0, last):
            return
        time.set(tick)
        if not has_date(tick) and (not last or tick < last - TOLERANCE):
            if last or self._backlog.receipts.last_undated() > tick + TOLERANCE:
                self._backlog.receipts.void_undated()
            self._begin_again(new_line() if last else 0)
        elif not last or not -TOLERANCE <= tick - last <= _LEAP:
            if tick > last and has_date(tick) == has_date(last):  # as from one bag to the next
                self._recording.interrupt()
            elif last:
                self._date_earlier_runs(tick - last)
            self._listen()

    def _date_earlier_runs(self, step: int) -> None:
        if not has_date(self._time.now() - step) and has_date(self._time.now()):
            with suppress(StorageError):
                self._add(list(self._recording.date_earlier_runs(step)))

    def _awaits_clock(self) -> bool:
        is_silent = isinstance(self._time, SimulatedTime) and not self._time.tick
        return is_silent and (steady_time() - self._began < _CLOCK_WAIT or bool(self._node.count_publishers("/clock")))

    def _is_behind(self) -> bool:
        return any(inbox.is_behind for inbox in self.subscriptions.inboxes.values())

    def _listen(self) -> None:
        self._listened, self._is_due = steady_time(), False
        if isinstance(self._time, WallTime) or self._time.tick or self._heard.keys() - {"/rosout"}:
            with suppress(StorageError):  # the backlog reports it
                self._add(self._recording.listen(self._published))

    def _end_round(self) -> None:
        now = self._time.now()
        for drops in self._drops.values():
            drops.end_round(now)

    def _drops_of(self, name: str) -> Drops:
        if name not in self._drops:
            self._drops[name] = Drops(self._time.now())
        return self._drops[name]

    def _count(self, delivery: Delivery, received: int, *, is_reported: bool = True) -> None:
        if is_reported:
            self._watched.add(delivery.topic.name)
        if (drop := self._drops_of(delivery.topic.name).hear(delivery, received)) and is_reported:
            self._lose(delivery.topic, drop)

    def _lose(self, topic: Topic, drop: Drop) -> None:
        is_slight = 0 < drop.missed < _FEW_SAMPLES and drop.until - drop.since < _BRIEF
        if topic.type in _LOSSLESS or (topic.type in MEANINGS and is_slight):
            return
        if topic.name not in self._missed:
            self._warn(f"Messages on {topic.name} were dropped on the way. Publish it reliably, with a deeper queue.")
        self._missed[topic.name] += drop.missed
        self._add(self._recording.lose(topic.name, topic.type, Loss.LOST, *drop))

    def _note_skipped(self, topic: Topic, why: str) -> None:
        if self._skipped.add(topic.name, why):
            self._warn(f"Skipping messages on {topic.name}: {why}")

    def _add(self, records: list[Record]) -> None:
        for record in records:
            if isinstance(record, Note) and record.source == RECORDER:
                self._warn(record.text)
            self._is_due |= isinstance(record, Step)  # so that it is committed with the coverage of its time
        self._backlog.add(records)
