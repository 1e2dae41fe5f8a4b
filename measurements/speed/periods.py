"""Questions about a month of a fleet, each beside the same question about one day of it."""

import statistics
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import envqa
from envqa.records.answers import Status
from envqa.records.stamps import SECOND
from measurements.speed.figures import Figure
from measurements.speed.fleet_month import NOW, Size, cached_memory, write_memory

OF_A_PERIOD = (
    "how far did you drive",
    "what was your top speed",
    "what was your lowest battery level",
    "how long were you in the kitchen",
    "how long were you moving",
    "what was the longest step",
    "how many times did you get stuck",
    "did you bump into anything",
    "did anything go wrong",
    "how many incidents were there",
    "what went wrong",
    "summarise what you did",
    "how far did you drive per day",
    "what was your top speed per day",
    "what was your lowest battery level per day",
    "how long were you moving per day",
    "how many incidents were there per day",
    "how many steps per day",
    "how many steps per hour",
    "how many steps failed per weekday",
    "how many steps per action",
    "how many tasks per day",
    "which task took longest",
)
OF_A_MOMENT = ("where are you", "where were you at 14:02", "what is your battery level")
_NOW = datetime.fromtimestamp(NOW / SECOND)
_RATIO, _MILLISECONDS = 2, 50
_ROUNDS = 5


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    size = Size(robots=1, days=2, steps_a_day=240) if quick else Size()
    with envqa.Memory(write_memory(folder / "fleet.db", size) if quick else cached_memory(size)) as memory:
        yield from figures(memory, size.days, 1 if quick else _ROUNDS)


def figures(memory: envqa.Memory, days: int, rounds: int) -> Iterator[Figure]:
    day = _NOW - timedelta(days=days // 2)
    for words in OF_A_PERIOD:
        month, one = _medians(memory, [f"{words} in the last {days} days?", f"{words} on {day.day} {day:%B}?"], rounds)
        yield Figure(f'"{words}?" over {days} days, beside one', month, "ms", one, _RATIO, _MILLISECONDS)
    for words in OF_A_MOMENT:
        yield Figure(f'"{words}?", of every robot', _medians(memory, [f"{words}?"], 4 * rounds)[0], "ms")


def _medians(memory: envqa.Memory, questions: list[str], rounds: int) -> list[float]:
    """In milliseconds. They take turns, and each one's first time does not count. A memory keeps no answer."""

    def timed(question: str) -> float:
        began = time.perf_counter()
        answer = memory.ask(question, now=_NOW, answerer="log")
        if answer.status is not Status.ANSWERED:
            raise RuntimeError(f"{question} {answer.sentence}")
        return (time.perf_counter() - began) * 1000

    turns = [list(map(timed, questions)) for _ in range(1 + rounds)]
    return [statistics.median(times) for times in zip(*turns[1:], strict=True)]
