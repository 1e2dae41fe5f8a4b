"""Recording a whole robot, against subscribers that do nothing."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil

from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.nodes.supervisor import Nodes
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.store import Store
from measurements.speed import tf_messages
from measurements.speed.figures import Figure
from measurements.speed.recording_peers import peer


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    seconds, path, megabytes = 15 if quick else 120, folder / "memory.db", []
    with (
        patch.dict(os.environ, tf_messages.environment()),
        Nodes({"recorder": {"memory": str(path)}}, output=subprocess.DEVNULL) as system,
        peer("subscriber") as subscriber,
        peer("robot", seconds) as robot,
    ):
        processes = [psutil.Process(process.pid) for process in (system.processes["recorder"], subscriber)]
        if not robot.stdout.readline():
            raise RuntimeError("the robot did not start")
        before = [_cpu_seconds(process) for process in processes]
        for _ in range(seconds):
            time.sleep(1)
            megabytes.append(processes[0].memory_info().rss / 1e6)
        ours, theirs = (_cpu_seconds(process) - spent for process, spent in zip(processes, before, strict=True))
        published, lost = map(int, robot.stdout.readline().split())
    _check_stored(path, seconds)
    yield Figure(f"Recording a whole robot for {seconds} s: CPU time", ours, "s", theirs, ratio=1.5)
    yield Figure(f"Messages lost, of {published:,}", lost, "", limit=0)
    yield Figure("The recorder's memory at its peak", max(megabytes), "MB", limit=300)
    fifth = seconds // 5
    early, late = median(megabytes[fifth : 2 * fifth]), median(megabytes[-fifth:])
    yield Figure("Its memory in the last fifth of the run, against the second", late, "MB", early, ratio=1.05)


def _check_stored(path: Path, seconds: int) -> None:
    with Store(path, writable=False) as memory:
        frames, sources = len(memory.frame_ids(Span())), {pose.source for pose in memory.poses(Span())}
    if frames < 0.9 * seconds * SECOND / FRAME_INTERVAL or sources != {"/odom", "/tf"}:
        raise RuntimeError(f"{frames} key frames were stored in {seconds} s, and poses from {sorted(sources)}")


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
