"""The `perceived` answerer's speed, its check of a log, and its accuracy on frames that Unity rendered."""

import argparse
import json
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from PIL import Image

from envqa.answering.router import Router
from envqa.io.bags import find_bags
from envqa.io.bags.bag_records import read_records
from envqa.io.importer import import_paths
from envqa.ithor.alfred import read_trajectory
from envqa.ithor.names import record_name
from envqa.records import Frame, Outcome, Step
from envqa.records.answers import Question
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.evaluation.scorecard import scorecard
from envqa_research.evaluation.table import step_notes
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.summary import summarise_trajectory
from envqa_research.suites.observation import MIN_CLEAR_PIXELS
from envqa_research.suites.suite import DECHANT
from envqa_research.training.data.questions import dechant_questions
from envqa_vision.loading import Models
from envqa_vision.perceived.assumptions import ASSUMED
from envqa_vision.perceived.cross_check import BORNE_OUT, FLAGGED, checked


def sample(arguments):
    bags = sorted(find_bags(arguments.paths))
    for bag in Random(0).sample(bags, min(arguments.episodes, len(bags))):
        records = list(read_records(bag))
        steps = [r for r in records if isinstance(r, Step) and not r.parent_id and r.outcome is Outcome.SUCCEEDED]
        yield [record for record in records if isinstance(record, Frame)], steps


def speed(arguments):
    """From JPEGs to a story, on one core."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    model, episodes = Models(device="cpu").perceiver(), [frames for frames, _ in sample(arguments)]
    for name, stride in (("whole episodes", 10**6), ("retold every five frames", 5), ("and after each", 1)):
        model.story(episodes[-1][:1])  # so that nothing is left of the last pass
        started = time.process_time()
        for frames in episodes:
            for count in [*range(stride, len(frames), stride), len(frames)]:
                model.story(frames[:count])
        print(f"{name}: {sum(map(len, episodes)) / (time.process_time() - started):.1f} frames a second")


def doubts(arguments):
    """Each true step is checked, and then again with its thing or its action swapped for another of the sample's."""
    models, rng, episodes = Models(), Random(0), list(sample(arguments))
    model, words = models.perceiver(), models.perception.vocabulary
    pool = [step for _, steps in episodes for step in steps if step.action != "GotoLocation" and step.args]
    flags = {"true": [], "another thing": [], "another action": []}
    for frames, steps in episodes:
        story = model.story(frames)
        for step in (step for step in steps if checked(step, story, words.actions, words.objects)):
            thing = rng.choice([other.args[0] for other in pool if other.args[0] != step.args[0]])
            other = rng.choice([other for other in pool if other.action != step.action])
            lies = (
                replace(step, args=(thing, *step.args[1:])),
                replace(step, action=other.action, args=(step.args[0], *other.args[1:])),
            )
            for name, claim in zip(flags, (step, *lies), strict=True):
                if check := checked(claim, story, words.actions, words.objects):
                    flags[name].append(check.chance)
    for name, chances in flags.items():
        flagged, unsure, borne_out = np.histogram(chances, (0, FLAGGED, BORNE_OUT, 1))[0] / len(chances)
        print(f"{name}, {len(chances)}: {flagged:.1%} flagged, {unsure:.1%} unsure, {borne_out:.1%} borne out")


def unity(arguments):
    """DeChant's questions. What was in view is read from the masks."""
    (folder,), router, memory = arguments.paths, Router(Models(t5_checkpoint=arguments.t5_checkpoint)), Store()
    classes, questions = json.loads((folder / "mask_classes.json").read_text()), []
    import_paths(paths := sorted(folder.glob("*/*/traj_data.json")), memory)
    for path in paths:
        masks = (np.asarray(Image.open(mask)).ravel() for mask in path.parent.glob("class_masks/*.png"))
        most = np.max([np.bincount(mask, minlength=len(classes)) for mask in masks], axis=0)
        glimpsed, seen = (
            {record_name(c) for c, n in list(zip(classes, most, strict=True))[1:] if n >= least}
            for least in (1, MIN_CLEAR_PIXELS)
        )
        summary = summarise_trajectory(trajectory := read_trajectory(path), seen - {"floor"})
        summary = replace(summary, glimpsed=(summary.glimpsed | glimpsed) - summary.seen)
        questions += dechant_questions(summary, trajectory.task_id, 10)
    for name in arguments.answerers:
        started = time.process_time()
        answers = [
            router.ask(Question(question.text, question.episode, answerer=name), memory) for question in questions
        ]
        card = scorecard(
            DECHANT,
            [(q, a.answer) for q, a in zip(questions, answers, strict=True)],
            QuestionOnlyBaseline.load(DECHANT),
        )
        print(f"{name}: {card['mean']:.1%} of {len(questions)} (question only: {card['overall']['baseline']:.1%})")
        print("  " + ", ".join(f"{kind} {row['accuracy']:.0%}" for kind, row in card["types"].items()))
        print(*(f"  {note}" for note in step_notes(card)))
        plain = [(q, None if ASSUMED in a.sentence else a.answer) for q, a in zip(questions, answers, strict=True)]
        print(f"  without presuppositions: {scorecard(DECHANT, plain)['mean']:.1%}")
        marks = [(a.confidence, a.answer == q.answer) for q, a in zip(questions, answers, strict=True) if a.answer]
        print(f"  {sum(not right for _, right in marks)} wrong, {len(questions) - len(marks)} refused")
        for low, high in pairwise((0, 0.5, 0.75, 1.01)):
            band = [right for confidence, right in marks if low <= confidence < high]
            print(f"  confidence from {low}: {sum(band)} right of {len(band)}")
        frames = len(memory.frame_ids(Span()))
        print(f"  {frames / (time.process_time() - started):.1f} frames a CPU-second, with loading and answering")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("speed", "doubts", "unity"))
    parser.add_argument("paths", nargs="+", type=Path, help="bags; for unity, ALFRED episodes with class_masks/")
    parser.add_argument("--episodes", type=int, default=40, help="how many of the bags")
    parser.add_argument("--answerers", nargs="+", default=["perceived", "t5"], help="for unity")
    parser.add_argument("--t5-checkpoint", default="", help="for unity, instead of the included one")
    chosen = parser.parse_args()
    globals()[chosen.measure](chosen)
