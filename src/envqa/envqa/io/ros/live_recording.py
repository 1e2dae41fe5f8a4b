"""A recording of live topics, which goes on from what is stored and is told when it is listening."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

from msgspec import structs

from envqa.io.ros.fleet import Fleet
from envqa.io.ros.recording import CLOCK, HEARTBEAT, SENSORS, Recording, Robot
from envqa.io.ros.robot.definitions import DIAGNOSTICS, LOG
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.robot.rosout import note_from
from envqa.io.ros.signals.meanings import OWN_DIAGNOSTICS
from envqa.io.ros.stream import FRAME_INTERVAL, UNKNOWN_SENDER, RecordStream, Sender
from envqa.io.runs.naming import live_name
from envqa.records import Record, Step
from envqa.records.names import key_of
from envqa.records.stamps import has_date
from envqa.records.timeline import Part, Span, StepFilter, Timeline
from envqa.records.types import ClockStep, Loss, Medium, Shows, moved

_OF_ANY_NODE = {Shows.NOTES, Shows.SIGNAL + DIAGNOSTICS}


class Stored(Timeline, Protocol):
    """The memory that a live recording goes into."""

    def last_sequence(self, source: str) -> int: ...


class LiveRecording(Recording):
    def __init__(
        self,
        now: Callable[[], int],
        *,
        robot: RobotMap | None = None,
        fleet: Fleet | None = None,
        frame_interval: int = FRAME_INTERVAL,
        origin: int = 0,
        stored: Stored | None = None,
        has_episodes: Callable[[], bool] = lambda: False,
        line: int = 0,
        is_told_of_steps: bool = False,
    ) -> None:
        """`line` is for the time in which the clock has no date. Without one, it goes on with the last if it can."""
        super().__init__(robot=robot, fleet=fleet, frame_interval=frame_interval, origin=origin)
        self._now, self._stored, self._has_episodes = now, stored, has_episodes
        self._undated_line, self._is_told = line, is_told_of_steps

    def convert(
        self, topic: str, message_type: str, message: Any, received: int, sender: Sender = UNKNOWN_SENDER
    ) -> list[Record]:
        if topic == DIAGNOSTICS and all(
            each.name.startswith(OWN_DIAGNOSTICS) for each in getattr(message, "status", ())
        ):
            return []
        if message_type == LOG and self._fleet.owner(topic, message_type, message) not in self._robots:
            note = note_from(message, received, ros1=False)
            if note.level == "info" and "navigator" not in note.source:  # a tool's chatter does not make a robot
                return []
        return super().convert(topic, message_type, message, received, sender)

    def listen(self, published: Mapping[str, str]) -> list[Record]:
        """About once a second: the topics that have a publisher and a subscription, with their types."""
        for topic, kind in published.items():
            self._learn(topic, kind, None)
        owners = {topic: self._fleet.owner(topic, kind) for topic, kind in published.items()}
        for topic, kind in published.items():
            if kind not in SENSORS and self._reader.shows(topic, kind) - _OF_ANY_NODE:  # a sensor counts once heard
                for owner in self._fleet.owners(topic, kind):
                    self._robot(owner)
        records = []
        for owner, robot in self._robots.items():
            found = robot.stream.tick(CLOCK, self._now(), in_order=True)
            own = {
                topic: self._shows(robot, topic, kind)
                for topic, kind in published.items()
                if owners[topic] == owner or kind == LOG
                if kind not in SENSORS or robot.stream.is_simulated  # a simulator's are silent at rest
            }
            for topic in robot.listening.keys() - own.keys():
                del robot.listening[topic]
            for topic in own.keys() - robot.listening.keys():
                self._open(robot, topic, own[topic])
            for topic, shows in robot.listening.items():
                robot.hearing.extend(topic, shows, robot.stream.clock.now, robot.stream.clock.now)
            records += self._given(robot, found, is_due=True)
        return records

    def interrupt(self) -> None:
        """The time since the last `listen` was not heard."""
        for robot in self._robots.values():
            robot.listening.clear()

    def lose(self, topic: str, message_type: str, loss: Loss, count: int, since: int, until: int) -> list[Record]:
        """So many messages between those times of receipt could not be had. Zero: nobody knows how many."""
        self._learn(topic, message_type, None)
        owners = self._fleet.owners(topic, message_type)
        robots = list(self._robots.values() if message_type == LOG else map(self._robot, owners))
        for robot in robots:
            clock = robot.stream.clock
            start = clock.placed(since if has_date(since) == has_date(until) and since < until else until)
            self._miss(robot, topic, message_type, loss, (start, clock.placed(until)), count)
        return [record for robot in robots for record in self._given(robot, [], is_due=True)]

    def abandon(self, topic: str, message_type: str, publisher: bytes | None = None) -> list[Record]:
        """That publisher has gone, or else all of the topic's have."""
        robots = self._robots.values()
        return [r for robot in robots for r in self._given(robot, robot.stream.abandon(topic, message_type, publisher))]

    def step_clock(self, by: int) -> list[Record]:
        """The recorder's clock has just been put right."""
        records = []
        for robot in self._robots.values():
            if robot.stream.is_simulated:  # it keeps its own time
                robot.listening.clear()
            else:
                robot.stream.clock.step(by)
            records += self._given(robot, robot.stream.tick(CLOCK, self._now(), in_order=True), is_due=True)
        return records

    def date_earlier_runs(self, by: int) -> Iterator[Record]:
        """The clock has just got its date, and so have the recorders that ran on it before this one."""
        if self._stored is None or not self._undated_line:
            return
        lanes = tuple(lane.number for lane in self._stored.lanes() if lane.line == self._undated_line)
        own = {robot.key for robot in self._robots.values()}
        for run in list(self._stored.runs(Span(part=Part(lanes)))):
            if run.origin == self._origin and run.run not in own and not has_date(run.end):
                yield ClockStep(run=run.run, stamp=self._now(), by=by)
                name = run.id and live_name(run.start + by) + f"/{run.robot}" * ("/" in run.id)
                yield replace(moved(run, by), id=name, line=0)

    def _new_robot(self, owner: str) -> Robot:
        stream = RecordStream(
            frame_interval=self._frame_interval,
            robot=self._map,
            last_sequence=self._stored.last_sequence if self._stored else lambda source: 0,
            stored_steps=lambda where: self._stored_steps(robot, where),
            has_episodes=self._has_episodes,
            is_live=True,
        )
        stream.clock.is_told = self._is_told
        stream.tick(CLOCK, self._now(), in_order=True)  # its first message may be from a history
        robot = Robot(stream, key_of(owner, secrets.token_bytes(8)), start=stream.clock.now, told=stream.clock.now)
        robot.hearing.has_news = True  # a run comes before its records
        return robot

    def _stored_steps(self, robot: Robot, where: StepFilter) -> Iterator[Step]:
        if self._stored is None:
            return
        run, by = self._run(robot), robot.correction
        lanes = tuple(
            lane.number for lane in self._stored.lanes() if lane.robot in (run.robot, "") and lane.line == run.line
        )
        since, until = (stamp and stamp + by for stamp in (where.span.since, where.span.until))
        for step in self._stored.steps(structs.replace(where, span=Span(since=since, until=until, part=Part(lanes)))):
            yield moved(step, -by)

    def _line(self, end: int) -> int:
        """A recorder that restarts within one simulation goes on where it was."""
        if has_date(end):
            return 0
        if not self._undated_line:
            runs = self._stored.runs(Span(), newest_first=True) if self._stored else ()
            last = next((r for r in runs if r.origin == self._origin and r.medium is Medium.LIVE and r.line), None)
            self._undated_line = last.line if last and last.end <= end + HEARTBEAT else new_line()
        return self._undated_line


def new_line() -> int:
    return key_of(secrets.token_bytes(8))
