"""Questions about an hour of a robot's telemetry, against the script that an engineer would write for them."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import envqa
from measurements.speed import telemetry_bags
from measurements.speed.figures import Figure

_SCRIPT = Path(__file__).with_name("telemetry_script.py")
# In the order in which the script prints their answers
_QUESTIONS = ("How far did you drive?", "What was your top speed?", "What was the lowest battery level?")


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    seconds = 100 if quick else 3600
    (bag,), (tenth,) = (telemetry_bags.bags(1, length).iterdir() for length in (seconds, seconds // 10))
    script, printed = timed(_SCRIPT, bag)
    ours, said = timed("-m", "envqa", "ask", _QUESTIONS[0], "--json", "--from", bag)
    script = min(script, timed(_SCRIPT, bag)[0])  # the first run may have read the bag from the disk
    truths = list(map(float, printed.split()))
    _check(json.loads(said)["answer"], truths[0])
    yield Figure(f"The first answer about {seconds:,} s of telemetry, by `ask --from`", ours, "s", script, ratio=3)

    _import_seconds(tenth, folder / "warm.db")  # loads the message types
    short, long = _import_seconds(tenth, folder / "tenth.db"), _import_seconds(bag, folder / "whole.db")
    yield Figure("Importing it, against ten times a tenth of it", long, "s", 10 * short, ratio=1)

    with envqa.Memory(folder / "whole.db") as memory:
        memory.ask("What did you do last?")  # the first answer, which loads the grammar
        for question, truth in zip(_QUESTIONS, truths, strict=True):
            began = time.perf_counter()
            answer = memory.ask(question).answer
            yield Figure(f'A later answer: "{question}"', time.perf_counter() - began, "s", script, ratio=1 / 100)
            _check(answer, truth)
    again = median(timed("-m", "envqa", "ask", _QUESTIONS[0], "--memory", folder / "whole.db")[0] for _ in range(3))
    yield Figure("A later answer in a new process, by `ask --memory`", again, "s", script)


def timed(*words: object) -> tuple[float, str]:
    """A new Python's seconds, and its output."""
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, *map(str, words)], text=True)
    return time.perf_counter() - began, output


def _import_seconds(bag: Path, path: Path) -> float:
    began = time.perf_counter()
    with envqa.Memory(path) as memory:
        memory.import_files(bag)
    return time.perf_counter() - began


def _check(answer: str, truth: float) -> None:
    if not math.isclose(float(answer), truth, rel_tol=0.01):
        raise RuntimeError(f"the answer is {answer}, and the script's {truth}")
