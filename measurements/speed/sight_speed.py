"""The time of a search of 100,000 frames, and of whole answers. All but three of the frames have synthetic vectors."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from envqa.answering.log import LogAnswerer
from envqa.io.importer import import_paths
from envqa.io.video import jpeg
from envqa.records import Frame
from envqa.records.answers import Question
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_vision.loading import Models
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.calibration import calibration_of
from envqa_vision.vlm.indexing import index_frames, packed, unpacked
from envqa_vision.vlm.looking import ObjectFinder
from envqa_vision.vlm.search import FrameSearch
from envqa_vision.vlm.sights import LAST

AT_ONCE = 2000
QUESTIONS = (
    "Did you see a gamepad?",
    "Did you see a teddy bear?",
    "When did you last see the cardboard box?",
    "What colour is the gamepad?",
)


def fill(memory, model, size, count):
    """Each synthetic frame's vectors are those of the first real one, with noise on that of the whole."""
    ((_, real),), chance = memory.vectors(model).stored([1]), np.random.default_rng(0)
    known, whole = memory.vectors(model).counts()[1], unpacked(real, size)[0]
    grey = jpeg.encode(np.full((48, 64, 3), 128, np.uint8))
    for start in range(0, count, AT_ONCE):
        noise = chance.random((min(AT_ONCE, count - start), size), np.float32) - 0.5
        wholes = packed(whole + 0.01 * noise)
        with memory.transaction():
            memory.write(
                Frame(id=str(n), stamp=n * SECOND, camera="", jpeg=grey) for n in range(start, start + len(noise))
            )
            for n in range(len(noise)):
                memory.keep_vectors(model, known + start + n + 1, wholes[n * size : (n + 1) * size] + real[size:])


def timed(work, repeats=1):
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    return result, f"{wall:.3f} s ({cpu:.3f} s of CPU)"


def main(arguments, memory):
    models = Models()
    import_paths([arguments.data / "bags" / "spot_raw_ros1"], memory)
    (embedder, reader), took = timed(lambda: (models.embedder(), models.vlm()))
    print(f"Loading both models: {took}")
    indexing = index_frames(memory, models.search_model, lambda: embedder)
    print(f"Indexing a frame: {timed(lambda: next(indexing), 3)[1]}")
    search = FrameSearch(models.search_model, lambda: embedder, 0)
    query, took = timed(lambda: embedder.of_text("a photo of a red bin."), 3)
    print(f"The words to a vector: {took}")

    fill(memory, models.search_model, len(query), arguments.frames - 3)
    (_, coverage), took = timed(lambda: search.find(query, memory, Span()))
    print(f"The first search of {coverage.searched:,} frames, which reads their vectors: {took}")
    print(f"A search: {timed(lambda: search.find(query, memory, Span()), 9)[1]}")
    print(f"A search for the last view: {timed(lambda: search.find(query, memory, Span(), LAST), 9)[1]}")

    object_finder = ObjectFinder(search, lambda: reader, calibration_of(models.vlm_model))
    answerer = VlmAnswerer(lambda: object_finder, LogAnswerer())
    for text in QUESTIONS:
        reader._recent.clear()  # each question pays for the vision encoders
        object_finder._windows.cache_clear()
        answer, took = timed(lambda text=text: answerer.answer(Question(text), memory))
        print(f"{text} {answer.answer or answer.status}: {took}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has bags/spot_raw_ros1")
    parser.add_argument("--frames", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder) / "memory.db") as opened:
        main(parser.parse_args(), opened)
