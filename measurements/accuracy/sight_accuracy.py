"""How well `vlm` answers "did you see a ...?" from frames alone. "I can't tell" counts as wrong.

Each episode is scored by a design and weights that were chosen without it. The last lines are the fit on all of them.
Empty the cache after changing a model's code.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.evaluation.intervals import Mark, interval
from envqa_vision.loading import Models
from envqa_vision.vlm.calibration import OF_A_MATCH, calibration_of
from envqa_vision.vlm.common_things import caption
from envqa_vision.vlm.indexing import index_frames, unpacked
from envqa_vision.vlm.looking import InspectedFrame, ObjectFinder
from envqa_vision.vlm.search import FrameSearch
from measurements.accuracy import sight_cases as cases
from measurements.accuracy.sight_cache import FOLDER, Cached
from measurements.accuracy.sight_regression import DESIGNS, Regression

# How much each group counts in a fit. The embedded simulator's plain shapes are the least like what users have.
GROUP_WEIGHTS = {
    "Real, an episode": 1.0,
    "Real, joined": 0.4,
    "Real, every key frame": 0.1,
    "Unity, an episode": 0.8,
    "Unity, ten frames": 0.3,
    "Unity, a video": 0.3,
    "Unity, small things": 0.0,
    "Embedded, an episode": 0.2,
    "Embedded, three frames": 0.2,
}


class Trial(NamedTuple):
    group: str
    footage: cases.Footage
    thing: str
    view: InspectedFrame
    cosine: float  # the best of any whole frame
    probability: float = 0.5  # by a fit without its episodes

    @property
    def truth(self):
        return self.thing not in self.footage.absent

    @property
    def answer(self):
        if OF_A_MATCH.no_below <= self.probability < OF_A_MATCH.yes_from:
            return None
        return self.probability >= OF_A_MATCH.yes_from

    @property
    def is_right(self):
        return self.answer == self.truth


def groups(data):
    kinds = cases.room_types(data)
    with ProcessPoolExecutor(1) as apart:  # torch cannot be imported once OSMesa has been loaded
        rendering = apart.submit(_rendered, kinds)
        halves = {half: list(cases.labelled(data, half)) for half in cases.LABELS["nowhere"]}
        unity, embedded = list(cases.unity(data, kinds)), rendering.result()
    real = {half: [each for each in footage if each.source == "real"] for half, footage in halves.items()}
    return {
        "Real, an episode": list(chain(*real.values())),
        "Real, joined": [cases.joined(footage, cases.LABELS["nowhere"][half]) for half, footage in real.items()],
        "Real, every key frame": list(cases.imported(data)),
        "Unity, an episode": unity,
        "Unity, ten frames": [_sample(cases.part_of(each, slice(10)), 2) for each in unity],
        "Unity, a video": [each for each in chain(*halves.values()) if each.source == "unity"],
        "Unity, small things": [replace(each, seen=each.small, absent=[]) for each in unity],
        "Embedded, an episode": [_sample(each, 3) for each in embedded],
        "Embedded, three frames": [_sample(cases.part_of(each, slice(3)), 5) for each in embedded],
    }


def _sample(footage, step):
    return replace(footage, seen=footage.seen[::step], absent=footage.absent[::step])


def trials(group, footage, embedder):
    models, memory = Models(), Store()
    memory.write(replace(frame, episode="", run=0) for frame in footage.frames)
    for _ in index_frames(memory, models.search_model, lambda: embedder):
        pass
    search, vectors = FrameSearch(models.search_model, lambda: embedder, 0), memory.vectors(models.search_model)
    finder = ObjectFinder(search, models.vlm, calibration_of(models.vlm_model))
    wholes = np.stack([unpacked(data, 768)[0] for _, data in vectors.stored(vectors.numbers(Span()))])
    for thing in (*footage.seen, *footage.absent):
        cosine = float((wholes @ embedder.of_text(caption(thing))).max())
        yield Trial(group, footage, thing, finder.find(thing, memory, Span()).views[0], cosine)


def held_out(done):
    """With probabilities from outside their episodes. Within a group, things seen and absent weigh the same."""
    kinds = Counter((t.group, t.truth) for t in done)
    regression = Regression(
        {
            "match": np.array([100 * t.view.score for t in done]),
            "length": np.log([len(t.footage.frames) for t in done]),
            "cosine": np.array([100 * t.cosine for t in done]),
        },
        np.array([t.truth for t in done]),
        np.array([GROUP_WEIGHTS[t.group] / kinds[t.group, t.truth] for t in done]),
        [frozenset(t.footage.name.split(" + ")) for t in done],
    )
    return [t._replace(probability=float(p)) for t, p in zip(done, regression.nested(), strict=True)], regression


def share(marks):
    low, high = interval([Mark(str(n), float(mark)) for n, mark in enumerate(marks)])
    return f"{sum(marks)} of {len(marks)}, {np.mean(marks):.1%} ({low:.0%} to {high:.0%})"


def report(group, done):
    print(f"{group}: {share([t.is_right for t in done])}")
    for name, truth in (("seen", True), ("absent", False)):
        if some := [t for t in done if t.truth is truth]:
            unsure = sum(t.answer is None for t in some)
            print(f"  {name}: {sum(t.is_right for t in some)} of {len(some)} right; can't tell {unsure}")
    best = max(np.mean([(t.cosine >= limit.cosine) == t.truth for t in done]) for limit in done)
    print(f"  whole frames' cosines, at the threshold that is best here: {best:.1%}")
    if found := [t for t in done if t.truth and t.answer and t.footage.boxes]:
        print(f"  the middle of the box is in the thing's own: {share(list(map(_points_at_it, found)))}")
    print("  missed:", ", ".join(f"{'' if t.truth else 'no '}{t.thing}" for t in done if not t.is_right), flush=True)


def _points_at_it(trial):
    view = trial.view
    x, y = (view.box[0] + view.box[2]) / 2, (view.box[1] + view.box[3]) / 2
    true_boxes = trial.footage.boxes.get((view.frame.id, trial.thing), [])
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in true_boxes)


def report_confidence(done):
    answered = [t for t in done if t.answer is not None]
    for low, high in ((0.5, 0.75), (0.75, 0.9), (0.9, 1.0)):
        if some := [t for t in answered if low < max(t.probability, 1 - t.probability) <= high]:
            print(f"Confidence from {low} to {high}: {share([t.is_right for t in some])}")


def _rendered(kinds):
    return list(cases.embedded(kinds))


def main(arguments):
    footage, embedder = groups(arguments.data), Cached(arguments.cache, Models().search_model, Models().embedder)
    done, regression = held_out([t for name in footage for each in footage[name] for t in trials(name, each, embedder)])
    for group in footage:
        report(group, [t for t in done if t.group == group])
    report_confidence([t for t in done if t.footage.source != "embedded" and GROUP_WEIGHTS[t.group]])
    everything = np.ones(len(done), bool)
    for design in DESIGNS:
        print(f"{' + '.join(design)}: {regression.share_right(design, everything):.1%} right, weighted")
    slope, bias = regression.fit(("match",), everything)
    print(f"Calibration({100 * slope:.1f}, {bias:.2f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has videos/, bags/, unity-frames/ and scenes/")
    parser.add_argument("--cache", type=Path, default=FOLDER)
    main(parser.parse_args())
