"""The t5 answerer against the paper's way of answering, and its evaluation against one question at a time."""

import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import timm
import torch
from PIL import Image

from envqa.answering.router import Router
from envqa.io.bags import find_bags
from envqa.io.bags.bag_records import read_records
from envqa.records import Episode, Frame
from envqa.records.answers import Question, Status
from envqa.store import Store
from envqa.workers import HERE, Workers
from envqa_research.evaluation.run import Settings, evaluate
from envqa_research.evaluation.systems import InProcess, OwnRouter, SystemUnderTest
from envqa_research.suites.suite import DECHANT
from envqa_vision.loading import Models
from envqa_vision.models.device import choose_device, describe, fast_precision
from envqa_vision.t5.answerer import T5Answerer
from envqa_vision.t5.model.reader import load_network
from measurements.speed.figures import Figure

FRAMES = 50
_MOST_WORKERS = 4
_BAGS_A_TURN = 8
_NARRATION = "what did you do?"
_SHORT = ("was there a mug?", "did you pick up the apple?", "what did you do just after going to the counter top?")


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    episodes, repeats = (3, 1) if quick else (24, 3)
    collect = ["collect", f"generated:alfred:{episodes}", "--sim", "embedded", "--out", folder]
    subprocess.run([sys.executable, "-m", "envqa", *collect], check=True, capture_output=True)
    yield from one_answer(folder, repeats)
    yield from a_split(folder)


def one_answer(bags: Path, repeats: int) -> Iterator[Figure]:
    device, models = choose_device(), Models()
    frames = _longest_film(bags)[:FRAMES]
    memory = Store()
    memory.write([Episode(id=frames[0].episode, start=frames[0].stamp, renderer="embedded"), *frames])
    plain, resnet = PlainReader(models), timm.create_model("resnet50", features_only=True).eval().to(device)
    plain.replies(frames, _SHORT[:1])

    @torch.no_grad()
    def the_papers_way(text: str) -> None:
        """The checkpoint cannot read this encoder's maps, so it is given its own, which cost nothing here."""
        pictures = np.stack([Image.open(io.BytesIO(frame.jpeg)).resize((224, 224)) for frame in frames])
        for batch in torch.from_numpy(pictures).to(device).permute(0, 3, 1, 2).split(10):
            resnet(batch / 255)
        plain.replies(frames, [text])

    answerer = _answerer(models, models.t5())
    answerer.keep_up(memory)

    def ours(text: str) -> None:
        if (answer := answerer.answer(Question(text), memory)).status is not Status.ANSWERED:
            raise RuntimeError(f"{text} {answer.sentence}")

    ours(_SHORT[0])
    precision = str(fast_precision(device)).removeprefix("torch.")
    where = f"{len(frames)} frames, {describe(device)}, {torch.get_num_threads()} threads, {precision}"
    for name, texts, ratio in (("a short answer", _SHORT, 1 / 20), ("narration", [_NARRATION], 1 / 5)):
        tuned, paper = (median(_ms(way, t) for t in texts for _ in range(repeats)) for way in (ours, the_papers_way))
        yield Figure(f"t5, {name}; frames encoded as they came ({where})", tuned, "ms", paper, ratio=ratio)
        fresh = _answerer(models, models.t5())
        cold = _ms(lambda text, fresh=fresh: fresh.answer(Question(text), memory), texts[0])
        yield Figure(f"t5, {name}; no frame encoded beforehand", cold, "ms", paper)


def a_split(folder: Path) -> Iterator[Figure]:
    """The three ways take turns, so that whatever disturbs one disturbs all."""
    models, bags, cores = Models(), list(find_bags([folder])), len(os.sched_getaffinity(0))
    answerers = (
        _answerer(models, models.t5()),
        OneAtATime(_answerer(models, PlainReader(models))),
        OneAtATime(_answerer(models, models.t5())),
    )
    parts = (bags[first : first + _BAGS_A_TURN] for first in range(0, len(bags), _BAGS_A_TURN))
    turns = [[_evaluation(part, _with(answerer)) for answerer in answerers] for part in parts]
    tuned, plain, unbatched = (Run(*np.sum(runs, axis=0)) for runs in zip(*turns, strict=True))
    yield Figure("t5's evaluation, a question: in one process", tuned.each, "ms", plain.each, ratio=1 / 4)
    yield Figure("The same, against the tuned model without batches", tuned.each, "ms", unbatched.each)
    if len(bags) > (count := min(cores, _MOST_WORKERS)):  # the first round of bags bears the cost of starting
        first, every = (_evaluation(some, OwnRouter(models, None), Workers(count)) for some in (bags[:count], bags))
        rest = Run(*np.subtract(every, first))
        yield Figure(f"t5's evaluation, a question: with {count} workers", rest.each, "ms", plain.each, ratio=1 / 4)
    lost = 100 * (plain.right - tuned.right) / tuned.questions
    yield Figure(f"t5's accuracy lost by tuning, of {tuned.questions:.0f} questions", lost, "points", limit=0.5)


class Run(NamedTuple):
    ms: float
    questions: float
    right: float

    @property
    def each(self) -> float:
        return self.ms / self.questions


class PlainReader:
    """In float32, with transformers' `generate`. A frame is encoded only once, however many questions there are."""

    def __init__(self, models: Models) -> None:
        self._frames, self._network, _ = load_network(models.path_of("t5"), choose_device(), torch.float32)

    @torch.no_grad()
    def replies(self, frames: Sequence[Frame], questions: Sequence[str]) -> list[tuple[str, float, list[Frame]]]:
        tokens = self._network.tokens([self._frames.maps(frames)[1]])
        return [(text, 1.0, []) for text in self._network.generate(questions, tokens * len(questions))]


class OneAtATime:
    def __init__(self, answerer: T5Answerer) -> None:
        self.answer = answerer.answer


def _answerer(models: Models, reader: object) -> T5Answerer:
    return T5Answerer(lambda: models.training("t5"), lambda: reader)


def _with(answerer: object) -> AbstractContextManager[SystemUnderTest]:
    return closing(InProcess(Router(extra={"t5": answerer})))


def _evaluation(bags: list[Path], system: AbstractContextManager[SystemUnderTest], workers: Workers = HERE) -> Run:
    """From reading the bags to the report."""
    started = time.perf_counter()
    types = evaluate(Settings(paths=bags, suite=DECHANT, answerer="t5", workers=workers), system)["types"].values()
    taken = 1000 * (time.perf_counter() - started)
    return Run(taken, sum(row["n"] for row in types), sum(row["n"] * row["accuracy"] for row in types if row["n"]))


def _longest_film(bags: Path) -> list[Frame]:
    films = ([record for record in read_records(bag) if isinstance(record, Frame)] for bag in find_bags([bags]))
    return max(films, key=len)


def _ms(work: Callable[[str], object], text: str) -> float:
    started = time.perf_counter()
    work(text)
    return 1000 * (time.perf_counter() - started)
