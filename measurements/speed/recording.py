"""Recording a camera and a stream of steps while being questioned, against a subscriber that does nothing."""

import subprocess
import sys
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import psutil

from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question, Status
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from measurements.speed import recording_peers
from measurements.speed.figures import Figure
from measurements.speed.recording_peers import STEP_RATE

_LATEST = Question("What was the last thing you did?", answerer="log")
_OTHERS = ("Where did you put the mug?", "How often did you heat the egg?", "Did you clean the plate?")
_POLL_SECONDS = 0.01
_SETTLING_SECONDS = 1


@dataclass
class Watch:
    """What was seen from outside while the robot acted."""

    replies: list[tuple[int, int]] = field(default_factory=list)  # the latest step's start, and when /ask told of it
    megabytes: list[float] = field(default_factory=list)  # the recorder's resident memory, each second


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    seconds, path = 15 if quick else 600, folder / "memory.db"
    nodes = {"recorder": {"memory": str(path)}, "qa": {"memory": str(path), "encode_ahead": False}}
    with Nodes(nodes, output=subprocess.DEVNULL) as system, peer("subscriber") as subscriber, Client() as client:
        client.flush_recorder()
        client.ask(_LATEST)  # a node's first question loads the grammar
        processes = [psutil.Process(process.pid) for process in (system.processes["recorder"], subscriber)]
        with peer("robot", str(seconds)) as robot:
            if not robot.stdout.readline():
                raise RuntimeError("the robot did not start")
            before = [cpu_seconds(process) for process in processes]
            watch = question(client, processes[0], seconds + _SETTLING_SECONDS)
            ours, theirs = (cpu_seconds(process) - spent for process, spent in zip(processes, before, strict=True))
    yield Figure(f"Recording for {seconds} s: CPU time", ours, "s", theirs, ratio=2.5)
    yield from figures(watch, path, seconds)


def figures(watch: Watch, path: Path, seconds: int) -> Iterator[Figure]:
    with Store(path, writable=False) as memory:
        published = [step.start for step in memory.steps(StepFilter())]
        frames = len(memory.frame_ids(Span()))
    if frames < 0.9 * seconds * SECOND / FRAME_INTERVAL:
        raise RuntimeError(f"only {frames} key frames were stored in {seconds} s")
    yield Figure(f"Steps lost, of {seconds * STEP_RATE:,}", seconds * STEP_RATE - len(published), "", limit=0)
    yield Figure("The recorder's memory at its peak", max(watch.megabytes), "MB", limit=300)
    fifth = len(watch.megabytes) // 5
    early, late = median(watch.megabytes[fifth : 2 * fifth]), median(watch.megabytes[-fifth:])
    yield Figure("Its memory in the last fifth of the run, against the second", late, "MB", early, ratio=1.05)
    replies = [*watch.replies, (published[-1], time.time_ns())]  # for steps that no reply told of
    delays = [(replies[bisect_left(replies, (stamp, 0))][1] - stamp) / 1e6 for stamp in published]
    yield Figure("From publishing a step to an answer that has it: median", median(delays), "ms")
    yield Figure("From publishing a step to an answer that has it: p99", quantiles(delays, n=100)[98], "ms", limit=100)


def question(client: Client, recorder: psutil.Process, seconds: int) -> Watch:
    """Asks for the latest step up to a hundred times a second, and once a second something else."""
    watch, began = Watch(), time.monotonic()
    for second, other in zip(range(1, seconds + 1), cycle(_OTHERS)):
        while (asked := time.monotonic()) < began + second:
            if evidence := client.ask(_LATEST).evidence:
                watch.replies.append((evidence[0].start, time.time_ns()))
            time.sleep(max(asked + _POLL_SECONDS - time.monotonic(), 0))
        if (answer := client.ask(Question(other, answerer="log"))).status not in (Status.ANSWERED, Status.UNKNOWN):
            raise RuntimeError(f"{other} {answer.sentence}")
        watch.megabytes.append(recorder.memory_info().rss / 1e6)
    return watch


@contextmanager
def peer(*arguments: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(
        [sys.executable, "-m", recording_peers.__name__, *arguments], stdout=subprocess.PIPE
    ) as child:
        try:
            yield child
        finally:
            child.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
