"""A recorder that is killed again and again while a robot publishes steps and someone asks about them."""

import random
import re
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil
from envqa_interfaces.msg import Step

from envqa.io.ros import topics
from envqa.nodes.supervisor import Nodes
from envqa.records import Outcome
from envqa.records.answers import Question
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from tests.envqa.nodes.support import publisher, until

MOMENTS = ("starting", "recording", "catching up", "recording")


def kill(pid):
    """With SIGKILL. Fast DDS then leaves the process's shared memory behind, and many kills would fill /dev/shm."""
    process = psutil.Process(pid)
    process.suspend()
    locks = [file.path for file in process.open_files() if re.fullmatch(r"/dev/shm/fast\w+_[0-9a-f]{16}_el", file.path)]
    process.kill()
    for lock in locks:
        Path(lock).unlink(missing_ok=True)
        Path(lock.removesuffix("_el")).unlink(missing_ok=True)


class Trial:
    def __init__(self, client, path, seed):
        self.client, self.path, self.chance = client, path, random.Random(seed)
        self.steps = publisher(client, topics.STEPS)
        self.published = self.messages = self.visible = 0
        self.moments = Counter()
        self.start_up_seconds = 1.0

    def run(self, kills):
        with Nodes({"qa": {"memory": str(self.path), "encode_ahead": False}}):
            for number in range(kills):
                self.wave(5)  # with nobody listening
                self.record_until_killed(MOMENTS[number % len(MOMENTS)])
                self.check_file()
            with self.recorder():
                until(lambda: self.ask() >= self.published)
        assert self.check_file() == self.published
        with Store(self.path) as memory:
            assert memory.count_steps(StepFilter()) == self.published
            assert not [note for note in memory.notes(Span()) if "never arrived" in note.text]

    def recorder(self, output=None):
        return Nodes({"recorder": {"memory": str(self.path)}}, output=output)

    def record_until_killed(self, moment):
        log, began = self.path.with_suffix(".log"), time.monotonic()
        with log.open("w") as output, self.recorder(output) as nodes:
            process, longest = nodes.processes["recorder"], self.start_up_seconds
            if moment != "starting":
                until(lambda: "Recording to" in log.read_text() or process.poll() is not None)
                self.start_up_seconds, longest = time.monotonic() - began, 0.5
            if moment == "recording":
                until(lambda: self.ask() >= self.published or process.poll() is not None)
            deadline = time.monotonic() + self.chance.uniform(0, longest)
            while time.monotonic() < deadline:
                self.wave(moment != "starting")
                self.ask()
                time.sleep(0.005)
            assert process.poll() is None, log.read_text()
            kill(process.pid)
            process.wait()
        self.moments[moment] += 1

    def wave(self, times):
        """Every other step has neither an id nor a stamp, so that a repeat would be a new row."""
        for number in range(self.published, self.published + times):
            for outcome in (Step.RUNNING, Step.SUCCEEDED)[number % 2 :]:
                self.messages += 1
                fields = {"id": "" if number % 2 else str(number), "outcome": outcome, "reason": str(number)}
                self.steps.publish(Step(action="Wave", source="arm", sequence=self.messages, **fields))
        self.published += times

    def ask(self):
        count = int(self.client.ask(Question("How many times did you wave?", answerer="log")).answer or 0)
        assert self.visible <= count <= self.published
        self.visible = count
        return count

    def check_file(self):
        """How many steps it holds, which are the first ones, once each, and at least those that `/ask` had counted."""
        with Store(self.path) as memory:
            stored = sorted(int(step.reason) for step in memory.steps(StepFilter(outcomes=[Outcome.SUCCEEDED])))
        with closing(sqlite3.connect(self.path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert stored == list(range(len(stored))) and len(stored) >= self.visible
        return len(stored)
