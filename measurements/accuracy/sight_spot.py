"""The `vlm` answerer on a Spot robot's three cameras, with the calibration that Unity's frames gave.

What is there is as the bag's description has it. That the other things are absent is model-labelled.
"""

import argparse
from pathlib import Path

from envqa.answering.log import LogAnswerer
from envqa.io.importer import import_paths
from envqa.records.answers import Question
from envqa.store import Store
from envqa_vision.loading import Models
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.calibration import calibration_of
from envqa_vision.vlm.looking import ObjectFinder
from envqa_vision.vlm.search import FrameSearch
from measurements.accuracy.sight_cache import FOLDER, Cached

QUESTIONS = {
    **{f"Did you see a {thing}?": "yes" for thing in ("gamepad", "red bin", "cardboard box", "wooden board")},
    **{f"Did you see a {thing}?": "no" for thing in ("teddy bear", "banana", "mug", "hammer")},
    "What colour are the bins?": "red",
    "What colour is the floor?": "gray",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has bags/spot_raw_ros1")
    parser.add_argument("--cache", type=Path, default=FOLDER)
    arguments, models, memory = parser.parse_args(), Models(), Store()
    import_paths([arguments.data / "bags" / "spot_raw_ros1"], memory)
    embedder = Cached(arguments.cache, models.search_model, models.embedder)
    reader = Cached(arguments.cache, models.vlm_model, models.vlm)
    search = FrameSearch(models.search_model, lambda: embedder, 3)
    object_finder = ObjectFinder(search, lambda: reader, calibration_of(models.search_model, models.vlm_model))
    for text, truth in QUESTIONS.items():
        answer = VlmAnswerer(lambda: object_finder, LogAnswerer()).answer(Question(text), memory)
        print(f"{text} (true: {truth}) {answer.answer or answer.status} {answer.confidence:.2f}", flush=True)
