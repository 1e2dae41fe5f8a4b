"""A log as a run for each of its robots, with their steps and episodes."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path

from envqa.io.logs.log import Log
from envqa.io.logs.ordering import content_id
from envqa.io.runs.likeness import stored_step
from envqa.io.runs.naming import run_name
from envqa.io.runs.sketch import Sketch
from envqa.records import Coverage, Episode, Record, Run, Step
from envqa.records.names import LONGEST_PAUSE, key_of, may_recur
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.records.types import Loss, Medium, Shows

_STEPS_THAT_IDENTIFY_A_RUN = 20
_NEXT_FILE = 3600 * SECOND  # an episode may pause for so long between one file and the next


@dataclass(slots=True)
class _Named:
    """An episode that the rows name, as far as they have been read."""

    id: str
    start: int
    end: int
    task: str = ""


class LogRun:
    """One robot's rows."""

    def __init__(self, log: Log, robot: str) -> None:
        self._log, self.robot = log, robot
        self._named: dict[str, list[_Named]] = {}
        self.start, self.end, self._has_tasks = 2**63, 0, False
        self.undated_end: int | None = None
        self.dated_start: int | None = None
        self.sketch = Sketch(self._surveyed())
        self.sketch.has_episodes |= self._has_tasks

    def _surveyed(self) -> Iterator[Step]:
        last = ""
        for step, task in self._log.steps(self.robot):
            start, end = step.start, step.end or step.start
            if not has_date(start):
                self.undated_end = max(self.undated_end or 0, end)
            elif self.dated_start is None:
                self.dated_start = start
            if start < self.start:
                self.start = start
            if end > self.end:
                self.end = end
            if task:
                self._has_tasks = True
            if step.episode:
                alike = self._named.setdefault(step.episode, [])
                if not alike or _has_come_round(alike[-1], step, task, is_interrupted=last != step.episode):
                    alike.append(_Named(step.episode, start, end))
                alike[-1].end, alike[-1].task, last = max(end, alike[-1].end), alike[-1].task or task, step.episode
            yield step

    def steps(self) -> Iterator[Step]:
        return (step for step, _ in self._log.steps(self.robot))

    def records(self, lane: Timeline, run: int) -> Iterator[Record]:
        """`lane` is what earlier imports left of this robot, which a log adds to and never takes back."""
        named = sorted(chain.from_iterable(self._named.values()), key=lambda episode: episode.start)
        yield from [self._widened(Episode(**asdict(episode)), lane) for episode in named]
        known = lane if lane.has_steps(StepFilter(span=Span(since=self.start, until=self.end + 1))) else None
        for (task, _), rows in groupby(_with_pauses(self._log.steps(self.robot, run)), itemgetter(1, 2)):
            steps = map(itemgetter(0), rows)
            yield from _go_at_a_task(task, steps, known) if task else steps

    def _widened(self, episode: Episode, lane: Timeline) -> Episode:
        """It may go on from one file into the next, or into the one before."""
        for known in reversed(lane.namesakes(episode.id)):
            start, end = min(episode.start, known.start), max(episode.end or 0, known.end or 0)
            pause = max(episode.start - (known.end or known.start), known.start - (episode.end or 0))
            is_alike = known.task == episode.task or not (known.task and episode.task)
            is_at_an_edge = episode.start - self.start < _NEXT_FILE or self.end - (episode.end or 0) < _NEXT_FILE
            is_run = (run := lane.run(known.run)) is not None and run.id == known.id
            if not is_run and (
                pause < 0 or not may_recur(episode.id) or (is_alike and is_at_an_edge and pause < _NEXT_FILE)
            ):
                return replace(known, id=episode.id, start=start, end=end, task=episode.task or known.task)
        return episode


def _has_come_round(episode: _Named, step: Step, task: str, *, is_interrupted: bool) -> bool:
    """Whether the step is of a new episode with that one's id. Two that are under way together take turns."""
    pause, is_other_work = step.start - episode.end, task and episode.task and task != episode.task
    is_new = pause > LONGEST_PAUSE or (is_interrupted and (pause > _NEXT_FILE or (is_other_work and pause > 0)))
    return bool(is_new) and may_recur(episode.id)


def runs_of(path: Path, log: Log, robot_name: str) -> Iterator[tuple[Run, LogRun, list[Coverage]]]:
    """Each robot is taken to have logged all that it did, from the file's first row to its last."""
    parts = [LogRun(log, robot) for robot in log.robots]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    coverage = [Coverage(source="", shows=Shows.STEPS, start=start, end=end)]
    undated = [part.undated_end for part in parts if part.undated_end is not None]
    dated = [part.dated_start for part in parts if part.dated_start is not None]
    if undated and dated:  # the robot booted without a clock, and has not been logging since 1970
        coverage = [replace(coverage[0], start=min(dated)), replace(coverage[0], end=max(undated), number=1)]
    heard = coverage[:]
    if log.faults:
        coverage.append(replace(coverage[0], loss=Loss.SKIPPED, count=sum(fault.total for fault in log.faults)))
    checksum = key_of(os.path.realpath(path), _digest(path))
    for part in parts:
        part.sketch.heard, part.sketch.losses = heard, coverage[len(heard) :]
        run = Run(
            run=key_of(part.robot, part.sketch.digest),
            id=run_name(path) + f"/{part.robot}" * (len(parts) > 1 and bool(part.robot)),
            start=start,
            end=end,
            medium=Medium.LOG,
            robot=(part.robot or robot_name) if len(parts) > 1 else (robot_name or part.robot),
            origin=key_of(os.path.realpath(path), part.robot),
            checksum=checksum,
        )
        yield run, part, coverage


def _with_pauses(rows: Iterable[tuple[Step, str]]) -> Iterator[tuple[Step, str, int]]:
    """Each step with the task that makes it an episode, and how many long pauses came before it."""
    pauses, end = 0, None
    for step, task in rows:
        pauses += end is not None and step.start - end > LONGEST_PAUSE
        end = max(end or 0, step.end or step.start)
        yield step, "" if step.episode else task, pauses


def _go_at_a_task(task: str, steps: Iterator[Step], lane: Timeline | None) -> Iterator[Step | Episode]:
    """Without a lane, none of these steps can have been stored before."""
    first = list(islice(steps, _STEPS_THAT_IDENTIFY_A_RUN))
    known = _stored_episode(task, first, lane) if lane else None
    start = min(first[0].start, known.start) if known else first[0].start
    name, end = known.id if known else content_id(start, task), max(start, (known and known.end) or 0)
    for step in chain(first, steps):
        end = max(end, step.end or step.start)
        yield Step(
            id=step.id, action=step.action, args=step.args, start=step.start, end=step.end, outcome=step.outcome,
            reason=step.reason, episode=name, run=step.run,
        )  # fmt: skip
    yield Episode(id=name, start=start, end=end, task=task, run=first[0].run)


def _stored_episode(task: str, steps: Iterable[Step], lane: Timeline) -> Episode | None:
    """It keeps its id when the log has since lost its first rows, or gained an earlier one."""
    for step in steps:
        known = stored_step(step, lane)
        episode = lane.episode(known.episode) if known and known.episode else None
        if episode and episode.task == task:
            return episode
    return None


def _digest(path: Path) -> bytes:
    digest = hashlib.blake2b()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.digest()
