"""How well `vlm` answers "did you see a ...?" from frames alone. "I can't tell" counts as wrong.

`fit` prints the calibration that its episodes give. `report` scores the shipped one on the others.
Empty the cache after changing a model's code.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.evaluation.intervals import Mark, interval
from envqa_vision.loading import Models
from envqa_vision.vlm.calibration import calibration_of
from envqa_vision.vlm.common_things import caption
from envqa_vision.vlm.indexing import index_frames, unpacked
from envqa_vision.vlm.looking import ObjectFinder, SearchResult
from envqa_vision.vlm.search import FrameSearch
from measurements.accuracy import sight_cases as cases
from measurements.accuracy.sight_cache import FOLDER, Cached

# The embedded simulator's plain shapes are the least like what users have, and it has the most questions.
FITTING_WEIGHTS = {"real": 1.0, "unity": 0.4, "embedded": 0.3}


class Trial(NamedTuple):
    group: str
    footage: cases.Footage
    thing: str
    result: SearchResult
    cosine: float  # the best of any whole frame

    @property
    def truth(self):
        return self.thing not in self.footage.absent

    @property
    def is_right(self):
        return self.result.is_seen if self.truth else self.result.is_absent


def fitting_groups(labelled, embedded):
    real = [each for each in labelled if each.source == "real"]
    return {
        "Real, an episode": real,
        "Real, joined": [cases.joined(real, cases.LABELS["nowhere"]["fit"])],
        "Unity's video": [each for each in labelled if each.source == "unity"],
        "Embedded, an episode": [_sample(each, 3) for each in embedded],
        "Embedded, three frames": [_sample(cases.part_of(each, slice(3)), 5) for each in embedded],
    }


def reporting_groups(real, unity, whole=()):
    return {
        "Real, an episode": real,
        "Real, joined": [cases.joined(real, cases.LABELS["nowhere"]["report"])],
        "Real, every key frame": whole,
        "Unity, an episode": unity,
        "Unity, small things": [replace(each, seen=each.small, absent=[]) for each in unity],
        "Unity, ten frames": [_sample(cases.part_of(each, slice(10)), 2) for each in unity],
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
        yield Trial(group, footage, thing, finder.find(thing, memory, Span()), cosine)


def fit(done):
    """Logistic regression in which, within a group, things seen and things absent weigh the same."""
    x = np.array([(100 * t.result.views[0].score, 1, np.log(t.result.distinct_views)) for t in done])
    truth, kinds = np.array([t.truth for t in done]), [(t.group, t.truth) for t in done]
    weights = np.array([FITTING_WEIGHTS[t.footage.source] / kinds.count((t.group, t.truth)) for t in done])
    w = np.zeros(3)
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * weights * p * (1 - p)) @ x, x.T @ (weights * (p - truth)))
    return 100 * w[0], w[1], w[2]


def share(marks):
    low, high = interval([Mark(str(n), float(mark)) for n, mark in enumerate(marks)])
    return f"{sum(marks)} of {len(marks)}, {np.mean(marks):.1%} ({low:.0%} to {high:.0%})"


def report(group, done):
    print(f"{group}: {share([t.is_right for t in done])}")
    for name, truth in (("seen", True), ("absent", False)):
        if some := [t for t in done if t.truth is truth]:
            unsure = sum(not (t.result.is_seen or t.result.is_absent) for t in some)
            print(f"  {name}: {sum(t.is_right for t in some)} of {len(some)} right; can't tell {unsure}")
    best = max(np.mean([(t.cosine >= limit.cosine) == t.truth for t in done]) for limit in done)
    print(f"  whole frames' cosines, at the threshold that is best here: {best:.1%}")
    if found := [t for t in done if t.truth and t.result.is_seen and t.footage.boxes]:
        print(f"  the middle of the box is in the thing's own: {share(list(map(_points_at_it, found)))}")
    print("  missed:", ", ".join(f"{'' if t.truth else 'no '}{t.thing}" for t in done if not t.is_right), flush=True)


def _points_at_it(trial):
    view = trial.result.views[0]
    x, y = (view.box[0] + view.box[2]) / 2, (view.box[1] + view.box[3]) / 2
    true_boxes = trial.footage.boxes.get((view.frame.id, trial.thing), [])
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in true_boxes)


def report_confidence(done):
    answered = [t for t in done if t.result.is_seen or t.result.is_absent]
    for low, high in ((0.5, 0.75), (0.75, 0.9), (0.9, 1.0)):
        if some := [t for t in answered if low < max(t.result.probability, 1 - t.result.probability) <= high]:
            print(f"Confidence from {low} to {high}: {share([t.is_right for t in some])}")


def _rendered(kinds):
    return list(cases.embedded(kinds))


def main(arguments):
    kinds, labelled = cases.room_types(arguments.data), list(cases.labelled(arguments.data, arguments.split))
    if arguments.split == "fit":
        with ProcessPoolExecutor(1) as apart:  # torch cannot be imported once OSMesa has been loaded
            groups = fitting_groups(labelled, apart.submit(_rendered, kinds).result())
    else:
        groups = reporting_groups(
            labelled, list(cases.unity(arguments.data, kinds)), list(cases.imported(arguments.data))
        )
    embedder, done = Cached(arguments.cache, Models().search_model, Models().embedder), []
    for group, footage in groups.items():
        report(group, some := [trial for each in footage for trial in trials(group, each, embedder)])
        done += some
    report_confidence([t for t in done if t.group.endswith("an episode")])
    if arguments.split == "fit":
        print("Calibration({:.1f}, {:.2f}, {:.2f})".format(*fit(done)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has videos/, bags/, unity-frames/ and scenes/")
    parser.add_argument("split", choices=("fit", "report"))
    parser.add_argument("--cache", type=Path, default=FOLDER)
    main(parser.parse_args())
