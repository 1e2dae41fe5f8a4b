"""The one way from messages to records. Bags take it, and so do live topics (see `live_recording`).

Each robot in a recording has a run of its own, whose records come out on true time, with an account of what was heard.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from envqa.io.ros import topics
from envqa.io.ros.fleet import Fleet
from envqa.io.ros.hearing import Hearing, Silences
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.stream import FRAME_INTERVAL, UNKNOWN_SENDER, RecordStream, Sender
from envqa.io.ros.topics import IMAGE_TYPES
from envqa.io.runs.naming import live_name
from envqa.records import Coverage, Episode, InputError, Record, Run, Step
from envqa.records.names import key_of
from envqa.records.stamps import SECOND
from envqa.records.types import INFERRED, ClockStep, Loss, Medium, Shows, moved

HEARTBEAT = SECOND  # how often a run's end and its coverage are given out
TICK = SECOND // 2
CLOCK = "(clock)"  # sources that are no topic
_TOLD = "(stamps)"
SENSORS = (topics.ODOMETRY.type, *IMAGE_TYPES)
_SIMULATED = (Shows.STEPS, Shows.SIGHTINGS, Shows.POSES, Shows.FRAMES)


@dataclass
class Robot:
    stream: RecordStream
    key: int
    hearing: Hearing = field(default_factory=Hearing)
    shows: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    listening: dict[str, set[str]] = field(default_factory=dict)  # the topics whose silence says that nothing happened
    start: int = 0  # on its stream's timeline, as `told` is
    told: int = 0
    correction: int = 0


class Recording:
    def __init__(
        self,
        name: str = "",
        *,
        robot: RobotMap | None = None,
        fleet: Fleet | None = None,
        frame_interval: int = FRAME_INTERVAL,
        origin: int = 0,
    ) -> None:
        """With a `name` it is a bag's. Without, it is live."""
        self._name, self._map, self._frame_interval, self._origin = name, robot or RobotMap(), frame_interval, origin
        self._fleet = fleet or Fleet()
        self._several = self._fleet.several
        self._robots: dict[str, Robot] = {}
        self._reader = RecordStream(robot=self._map)
        self._silences = Silences()
        self._ticks: dict[str, int] = {}
        self._first = 0  # the first time of receipt
        self.is_misread = False  # some of a bag's messages went to the wrong robot, before all were known

    def reads(self, topic: str, message_type: str, size: int = 0) -> bool:
        return self._reader.reads(topic, message_type, size)

    def convert(
        self, topic: str, message_type: str, message: Any, received: int, sender: Sender = UNKNOWN_SENDER
    ) -> list[Record]:
        """Raises InputError for a malformed message, after which the recording can go on."""
        self._learn(topic, message_type, message)
        if (shares := self._fleet.shares(topic, message_type, message)) is not None:
            return [record for share in shares for record in self.convert(topic, message_type, share, received, sender)]
        robots = map(self._robot, self._fleet.owners(topic, message_type, message))
        return [r for robot in robots for r in self._convert(robot, topic, message_type, message, received, sender)]

    def _convert(
        self, robot: Robot, topic: str, message_type: str, message: Any, received: int, sender: Sender
    ) -> list[Record]:
        silence = self._silence(topic, received)
        try:
            records = robot.stream.convert(topic, message_type, message, received, sender)
        except InputError:
            self._miss(robot, topic, message_type, Loss.SKIPPED, (robot.stream.clock.now,) * 2, 1)
            raise
        if robot.stream.clock.now:
            self._hear(robot, topic, message_type, records)
        others = [other for other in self._robots.values() if other is not robot]
        is_log = Shows.NOTES in self._shows(robot, topic, message_type)
        for other in others if is_log and self._name else ():  # all robots log to one topic
            other.listening.setdefault(topic, {Shows.NOTES})
        return [*self._given(robot, records, silence), *self._tick(topic, received, silence, others)]

    def overhear(self, topic: str, received: int) -> list[Record]:
        """A bag's message that is not read still shows that the bag was being recorded."""
        self._first = self._first or received
        return self._tick(topic, received, self._silence(topic, received), list(self._robots.values()))

    def spoil(self, topic: str, message_type: str, received: int) -> list[Record]:
        """A bag's message that cannot be decoded."""
        robot = self._robot(self._fleet.owner(topic, message_type))
        records, now = self.overhear(topic, received), robot.stream.clock.now
        self._miss(robot, topic, message_type, Loss.SKIPPED, (now, now + TICK), 1)
        return records

    def finish(self, silent: Mapping[str, str] = {}) -> list[Record]:
        """What the end of a recording settles. `silent` are a bag's topics that had no message, with their types."""
        for topic, kind in silent.items():
            robot = self._robots.get(self._fleet.owner(topic, kind))
            if robot and kind not in SENSORS:
                robot.listening[topic] = self._shows(robot, topic, kind)
        return [r for robot in self._robots.values() for r in self._given(robot, robot.stream.finish(), is_due=True)]

    def _learn(self, topic: str, message_type: str, message: Any) -> None:
        self._fleet.learn(topic, message_type, message)
        if self._fleet.several != self._several:
            self.is_misread = bool(self._robots)
            if not self._several and "" in self._robots and self._fleet.lone in self._fleet.several:
                self._robots[self._fleet.lone] = self._robots.pop("")
            self._several = self._fleet.several

    def _robot(self, owner: str) -> Robot:
        if owner not in self._robots:
            self._robots[owner] = self._new_robot(owner)
        return self._robots[owner]

    def _new_robot(self, owner: str) -> Robot:
        stream = RecordStream(frame_interval=self._frame_interval, robot=self._map)
        robot = Robot(stream, key_of(owner, self._name))
        if self._first > 0:
            stream.tick(CLOCK, self._first, in_order=False)
            robot.start = stream.clock.now
        return robot

    def _silence(self, topic: str, received: int) -> int:
        return self._silences.before(topic, received) if self._name and received > 0 else 0

    def _tick(self, topic: str, received: int, silence: int, robots: Iterable[Robot]) -> list[Record]:
        if not (robots and self._name and received > 0) or (
            not silence and abs(received - self._ticks.get(topic, 0)) < TICK
        ):
            return []
        self._ticks[topic], in_order = received, self._silences.is_steady(topic)
        return [
            r
            for each in robots
            for r in self._given(each, each.stream.tick(topic, received, in_order=in_order), silence)
        ]

    def _shows(self, robot: Robot, topic: str, message_type: str) -> set[str]:
        if (shows := robot.shows.get((topic, message_type))) is None:
            shows = robot.shows[topic, message_type] = robot.stream.shows(topic, message_type)
        return shows

    def _hear(self, robot: Robot, topic: str, message_type: str, records: list[Record]) -> None:
        now, shows = robot.stream.clock.now, self._shows(robot, topic, message_type)
        robot.start, self._first = robot.start or now, self._first or now
        if robot.stream.is_located and Shows.POSES not in shows:  # TF and GPS may go on without giving a position
            robot.hearing.sense(topic, {Shows.POSES}, now)
        if message_type in SENSORS and topic not in robot.listening:
            robot.hearing.sense(topic, shows, now)
        else:
            if topic not in robot.listening:
                self._open(robot, topic, shows)
            if (signal := Shows.SIGNAL + topic) in shows and robot.stream.is_blank(topic):
                shows = shows - {signal}  # or a sensor's last good value would seem to have held
            elif signal in shows and robot.hearing.pulse(topic, signal, now):
                shows = robot.listening[topic] = shows - {signal}  # its silence no longer says that nothing has changed
            robot.hearing.extend(topic, shows, now, now)  # a publisher's history reaches back to before the recorder
        if Shows.NOTES in shows:  # a navigator's log lines tell of its goals
            robot.listening[topic] = robot.stream.shows(topic, message_type)
        for record in records:
            if isinstance(record, Episode) or (isinstance(record, Step) and not record.source.startswith(INFERRED)):
                since, until = record.start, record.end or record.start
                if robot.stream.is_simulated or not robot.hearing.covers(
                    topic, Shows.STEPS, since - HEARTBEAT, until + HEARTBEAT
                ):
                    # What keeps a time of its own is taken like a log: from the first to the last.
                    is_step = isinstance(record, Step)
                    robot.hearing.extend(
                        _TOLD, _SIMULATED if robot.stream.is_simulated else _SIMULATED[:is_step], since, until
                    )

    def _open(self, robot: Robot, topic: str, shows: set[str]) -> None:
        now, robot.listening[topic] = robot.stream.clock.now, shows
        robot.hearing.extend(topic, shows, robot.start if self._name else now, now, afresh=True)

    def _miss(self, robot: Robot, topic: str, message_type: str, loss: Loss, when: tuple[int, int], count: int) -> None:
        for shows in self._shows(robot, topic, message_type) if robot.stream.clock.now else ():
            if message_type not in IMAGE_TYPES or robot.hearing.has(topic, shows):  # some are never photographs
                robot.hearing.lose(topic, shows, loss, *when, count)

    def _given(self, robot: Robot, records: list[Record], silence: int = 0, *, is_due: bool = False) -> list[Record]:
        """With the run's key, on true time, and after whatever must be known of the run first."""
        clock, hearing, ahead = robot.stream.clock, robot.hearing, list[Record]()
        if not clock.now:
            return []
        robot.start = robot.start or clock.now
        if clock.correction != robot.correction and not robot.stream.is_simulated:
            by = clock.correction - robot.correction
            ahead.append(ClockStep(run=robot.key, stamp=clock.now + clock.correction, by=by))
            robot.correction = clock.correction
        elif silence and not robot.stream.is_simulated and clock.now - silence >= robot.start:  # one is silent at rest
            hearing.lose("", Shows.EVERYTHING, Loss.UNHEARD, clock.now - silence + 1, clock.now - 1, 0)
        if records:
            for lost in (record for record in records if isinstance(record, Coverage) and record.loss):
                hearing.lose(lost.source, lost.shows, Loss.LOST, lost.start, lost.end, lost.count)
            records = [record for record in records if not isinstance(record, Coverage)]
        is_due = is_due or bool(ahead) or hearing.has_news or not robot.told
        if is_due or clock.now - robot.told >= HEARTBEAT:
            for topic, shows in robot.listening.items() if self._name else ():
                hearing.extend(topic, shows, robot.start, clock.now)
            robot.told = max(robot.told, clock.now)
            if is_due or not self._name:  # of a bag, only the last account is stored
                ahead.append(self._run(robot))
                records = [*records, *hearing.take()]
        return ahead + [moved(record, robot.correction, run=robot.key) for record in records] if records else ahead

    def _run(self, robot: Robot) -> Run:
        owner = next(owner for owner, each in self._robots.items() if each is robot)
        name = self._fleet.name(owner) if owner else self._map.name or self._fleet.name(owner)
        now = robot.stream.clock.now
        start, end = (stamp + robot.correction for stamp in (min(robot.start or now, now), max(robot.told, now)))
        source = self._name or live_name(start)
        return Run(
            run=robot.key,
            id=source + f"/{name}" * bool(owner),
            start=start,
            end=end,
            medium=Medium.BAG if self._name else Medium.LIVE,
            robot=name,
            origin=self._origin,
            line=self._line(end),
            places=self._map.places,
        )

    def _line(self, end: int) -> int:
        return 0
