"""How soon a step that is published can be asked about, while steps stream in."""

import subprocess
import time
from bisect import bisect_left
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question, Status
from envqa.records.timeline import StepFilter
from envqa.store import Store
from measurements.speed.figures import Figure
from measurements.speed.recording_peers import STEP_RATE, peer

_LATEST = Question("What was the last thing you did?", answerer="log")
_OTHERS = ("Where did you put the mug?", "How often did you heat the egg?", "Did you clean the plate?")
_POLL_SECONDS = 0.01
_SETTLING_SECONDS = 1


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    seconds, path = 5 if quick else 30, folder / "memory.db"
    nodes = {"recorder": {"memory": str(path)}, "qa": {"memory": str(path), "encode_ahead": False}}
    with Nodes(nodes, output=subprocess.DEVNULL), Client() as client:
        client.flush_recorder()
        client.ask(_LATEST)  # a node's first question loads the grammar
        with peer("stepper", seconds) as robot:
            if not robot.stdout.readline():
                raise RuntimeError("the robot did not start")
            replies = list(_replies(client, seconds + _SETTLING_SECONDS))
    with Store(path, writable=False) as memory:
        published = [step.start for step in memory.steps(StepFilter())]
    yield Figure(f"Steps lost, of {seconds * STEP_RATE:,}", seconds * STEP_RATE - len(published), "", limit=0)
    replies.append((published[-1], time.time_ns()))  # for steps that no reply told of
    delays = [(replies[bisect_left(replies, (stamp, 0))][1] - stamp) / 1e6 for stamp in published]
    yield Figure("From publishing a step to an answer that has it: median", median(delays), "ms")
    yield Figure("From publishing a step to an answer that has it: p99", quantiles(delays, n=100)[98], "ms", limit=100)


def _replies(client: Client, seconds: int) -> Iterator[tuple[int, int]]:
    """The latest step's start, and when /ask told of it, up to a hundred times a second."""
    began = time.monotonic()
    for second, other in zip(range(1, seconds + 1), cycle(_OTHERS)):
        while (asked := time.monotonic()) < began + second:
            if evidence := client.ask(_LATEST).evidence:
                yield evidence[0].start, time.time_ns()
            time.sleep(max(asked + _POLL_SECONDS - time.monotonic(), 0))
        if (answer := client.ask(Question(other, answerer="log"))).status not in (Status.ANSWERED, Status.UNKNOWN):
            raise RuntimeError(f"{other} {answer.sentence}")
