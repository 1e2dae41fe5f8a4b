"""Forgets one episode of a large memory, and measures the work and the longest transaction, in CPU time."""

import argparse
import random
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from envqa.records import Episode, Frame, Pose, Step
from envqa.records.stamps import SECOND
from envqa.store import Store
from envqa.store.forgetting import Forgetting, Selection

STEPS_AN_EPISODE, FRAMES_AN_EPISODE, FRAME_BYTES = 1000, 50, 40_000


class TimedMemory(Store):
    longest = 0.0

    @contextmanager
    def transaction(self, max_wait=None):
        began = time.process_time()
        with super().transaction(max_wait):
            yield
        self.longest = max(self.longest, time.process_time() - began)


def episode(number, chance):
    times = [(1_700_000_000 + number * STEPS_AN_EPISODE + n) * SECOND for n in range(STEPS_AN_EPISODE)]
    yield Episode(id=str(number), start=times[0], end=times[-1])
    for stamp in times:
        args = (f"item_{chance.randrange(50)}", f"ward_{chance.randrange(10)}")
        yield Step(id=str(stamp), action="Deliver", args=args, start=stamp, episode=str(number))
        yield Pose(stamp=stamp, x=chance.random(), y=chance.random(), episode=str(number))
    for stamp in times[:FRAMES_AN_EPISODE]:
        yield Frame(id=str(stamp), stamp=stamp, camera="head", jpeg=chance.randbytes(FRAME_BYTES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", type=int, nargs="?", default=100)
    count, chance = parser.parse_args().episodes, random.Random(0)
    with tempfile.TemporaryDirectory() as folder, TimedMemory(Path(folder) / "memory.db") as memory:
        for number in range(count):
            memory.write(episode(number, chance))
        size, began, memory.longest = memory.path.stat().st_size, time.process_time(), 0.0
        forgetting = Forgetting(memory)
        forgetting.forget(forgetting.rules_for(Selection(episode=str(count // 2))))
        print(f"{size / 1e6:.0f} MB: {time.process_time() - began:.1f} s of CPU, {memory.longest:.1f} s in one turn")
