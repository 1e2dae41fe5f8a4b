"""A bag's steady telemetry in bulk, to the same records as it gives message by message.

Nearly all of a robot's messages are one more sample of a sensor, and differ from the last only in their numbers. Those
are not deserialised. Their positions are read from the bytes, and their signals wait to be measured as columns.
Whatever is new or odd goes the ordinary way, once all that it could depend on has been brought up to date.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from envqa.io.bags.deserialising import Deserialiser
from envqa.io.bags.storage import BagMessage, Batch, Channel
from envqa.io.bags.templates import Bytes, Template
from envqa.io.ros import topics
from envqa.io.ros.fleet import Fleet
from envqa.io.ros.hearing import BAG_PAUSE
from envqa.io.ros.position.conventions import locates
from envqa.io.ros.position.locator import Follower
from envqa.io.ros.recording import TICK, Recording, Robot
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.io.ros.robot.definitions import TRANSFORMS
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.records import Record
from envqa.records.stamps import END_OF_TIME
from envqa.records.types import Shows

_LARGEST = 2**16  # bytes in a message
_MOST_FORMS = 32  # on one topic; one whose texts keep changing soon has them all
_BATCH = 2000
_BATCH_BYTES = 2**20
_STOPPED = END_OF_TIME  # as a flow's last time of receipt, which no message follows
_LAST = attrgetter("last")


@dataclass(frozen=True, slots=True)
class _Form:
    template: Template
    follow: Follower | None  # for one that tells a position


@dataclass(slots=True)
class _Flow:
    """One topic, and those of its messages that are yet to be accounted for."""

    channel: Channel
    robot: Robot
    clock: ClockAligner
    is_signal: bool
    forms: dict[int, list[_Form]] = field(default_factory=dict)  # by their size
    attempts: int = 0  # at a form
    last: int = _STOPPED  # its latest time of receipt, as the next two are times of receipt
    due: int = 0  # its robot's stream needs no tick before then
    until: int = END_OF_TIME  # nor do the other robots'
    receipts: list[int] = field(default_factory=list)
    located: list[int] = field(default_factory=list)  # those that gave a position
    bodies: bytearray = field(default_factory=bytearray)  # of a signal; all fit `template`
    template: Template | None = None


class _Bodies(NamedTuple):
    template: Template
    bodies: bytearray
    read: Callable[[Bytes], Any]

    def columns(self) -> Any:
        return self.template.columns(self.bodies)

    def messages(self) -> Iterator[Any]:
        size, view = self.template.size, memoryview(self.bodies)
        return (self.read(view[at : at + size]) for at in range(0, len(view), size))


class SkimmedRecording(Recording):
    """For each message that `skim` leaves, call `prepare`, convert it, and then call `study`."""

    def __init__(self, name: str, deserialise: Deserialiser, *, robot: RobotMap, fleet: Fleet, origin: int) -> None:
        super().__init__(name, robot=robot, fleet=fleet, origin=origin)
        self._deserialise = deserialise
        self._flows: dict[str, _Flow] = {}
        self._horizon = 0  # a message that is received by then ends no silence

    def skim(self, batches: Iterable[Batch]) -> Iterator[BagMessage | list[Record]]:
        """Gives the messages that it leaves to the caller, and between them the records of the others."""
        flows = self._flows
        for batch in batches:
            for channel, received, body in batch:
                flow = flows.get(channel.topic) if received <= self._horizon else None
                if flow is None or channel is not flow.channel or not flow.last <= received <= flow.until:
                    yield BagMessage(channel, received, body)
                    continue
                for form in flow.forms.get(len(body), ()):
                    if (template := form.template).fixed_part(body) == template.expected:
                        break
                else:
                    yield BagMessage(channel, received, body)
                    continue
                if follow := form.follow:
                    flow.clock.receive(channel.topic, received, in_order=True)
                    if (heard := follow(body)) is None:
                        yield BagMessage(channel, received, body)
                        continue
                    if heard.is_located:
                        flow.located.append(received)
                    if heard.is_news:
                        flow.due = 0
                if flow.is_signal:
                    if template is not flow.template:
                        yield self._account_for(flow)
                        flow.template = template
                    flow.bodies += body
                flow.receipts.append(received)
                flow.last = received
                if received >= flow.due and (records := self._keep_time(flow)):
                    yield records

    def prepare(self, message: BagMessage, *, is_read: bool) -> list[Record]:
        latest = max([self._horizon - BAG_PAUSE, *[flow.last for flow in self._flows.values() if flow.receipts]])
        if abs(message.received - latest) > BAG_PAUSE or message.type == topics.EPISODES.type:
            records, self._horizon = self.stop(), message.received + BAG_PAUSE
            return records  # the clock may have jumped, or be a simulator's
        self._silences.reach(latest)
        self._horizon = max(latest, message.received) + BAG_PAUSE
        if not is_read:
            return []
        records = self._bring_to_the_present()
        if flow := self._flows.get(message.topic):
            records += self._account_for(flow)
            flow.last = _STOPPED
        return records

    def study(self, message: BagMessage, content: Any) -> None:
        """Lets later messages like this one, which has just been converted, be skimmed."""
        topic, kind = message.topic, message.type
        if (robot := self._steady_robot(topic, kind, content)) is None or len(message.body) > _LARGEST:
            return
        is_signal = Shows.SIGNAL + topic in self._shows(robot, topic, kind)
        flow = self._flows.setdefault(topic, _Flow(message.channel, robot, robot.stream.clock, is_signal))
        if flow.robot is not robot or flow.channel != message.channel or message.received <= 0:
            return
        flow.channel, flow.last, flow.due = message.channel, message.received, 0  # each file has its own object
        flow.until = self._ticks.get(topic, 0) + TICK - 1 if len(self._robots) > 1 else END_OF_TIME
        forms = flow.forms.setdefault(len(message.body), []) if flow.attempts < _MOST_FORMS else []
        known = next((f for f in forms if f.template.fixed_part(message.body) == f.template.expected), None)
        if known or flow.attempts < _MOST_FORMS:
            flow.attempts += not known
            with suppress(ValueError, LookupError):  # it has an encoding or a definition of its own
                template = known.template if known else self._deserialise.template(message, content)
                follow = robot.stream.follower(topic, kind, content, template.getter) if locates(topic, kind) else None
                forms[:] = [_Form(template, follow), *(form for form in forms if form is not known)]

    def stop(self) -> list[Record]:
        """Accounts for all that was skimmed. Each topic's next message goes the ordinary way."""
        records = self._bring_to_the_present()
        for flow in self._flows.values():
            records += self._account_for(flow)
            flow.last = _STOPPED
        return records

    def _new_robot(self, owner: str) -> Robot:
        for flow in self._flows.values():
            flow.until = 0
        return super()._new_robot(owner)

    def _steady_robot(self, topic: str, kind: str, message: Any) -> Robot | None:
        robot = self._robots.get(self._fleet.owner(topic, kind, message))
        if not (robot and robot.stream.is_routine(topic, kind)) or self._fleet.shares(topic, kind, message) is not None:
            return None
        if kind in TRANSFORMS:
            return None if self._shows(robot, topic, kind) else robot
        return robot if kind == topics.ODOMETRY.type or robot.hearing.is_steady(topic) else None

    def _keep_time(self, flow: _Flow) -> list[Record]:
        stream = flow.robot.stream
        records = self._advance(flow) if flow.last >= stream.due else []
        flow.due, self._horizon = stream.due, max(self._horizon, flow.last + BAG_PAUSE)
        is_full = len(flow.receipts) >= _BATCH or len(flow.bodies) >= _BATCH_BYTES
        return records + self._account_for(flow) if is_full else records

    def _bring_to_the_present(self) -> list[Record]:
        records = []
        for flow in sorted([flow for flow in self._flows.values() if flow.receipts], key=_LAST, reverse=True):
            if flow.clock.placed(flow.last) >= flow.clock.now:
                records += self._advance(flow)
        return records

    def _advance(self, flow: _Flow) -> list[Record]:
        return self._given(flow.robot, flow.robot.stream.tick(flow.channel.topic, flow.last, in_order=True))

    def _account_for(self, flow: _Flow) -> list[Record]:
        if not (receipts := flow.receipts):
            return []
        channel, robot, records = flow.channel, flow.robot, list[Record]()
        self._horizon = max(self._horizon, receipts[-1] + BAG_PAUSE)
        topic, shows = channel.topic, self._shows(flow.robot, channel.topic, channel.type)
        self._silences.hear_all(topic, receipts)
        robot.stream.clock.note(topic, receipts[-1])
        offset = robot.stream.clock.placed(0)
        stamps = heard = [received + offset for received in receipts] if offset else receipts
        if flow.template:
            batch = _Bodies(flow.template, flow.bodies, lambda body: self._deserialise(BagMessage(channel, 0, body)))
            blocks, heard = robot.stream.signals.hear_all(topic, channel.type, batch, stamps)
            records += blocks
        if channel.type == topics.ODOMETRY.type:
            robot.hearing.sense_all(topic, shows, stamps)
        elif flow.is_signal:
            robot.hearing.sense_all(topic, shows, heard)
        else:
            robot.hearing.sense_all(topic, {Shows.POSES}, [received + offset for received in flow.located])
        flow.receipts, flow.located, flow.bodies = [], [], bytearray()
        return self._given(robot, records)
