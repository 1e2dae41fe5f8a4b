"""How well the `vlm` answerer tells what was in view, on frames that Unity rendered, against ALFRED's masks.

Whatever is fitted is fitted on the other episodes than the one scored. Empty the cache after changing a model's code.
"""

import argparse
import json
import tarfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from envqa.io.importer import import_paths
from envqa.ithor.names import english, with_article
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.evaluation.intervals import Mark, interval
from envqa_sim.room_names import room_kind
from envqa_vision.loading import Models
from envqa_vision.vlm.calibration import SIGLIP, SMOLVLM_256M, SMOLVLM_500M, Calibration
from envqa_vision.vlm.indexing import index_frames, picture_of, unpacked
from envqa_vision.vlm.looking import ObjectFinder, presence_question
from envqa_vision.vlm.search import FrameSearch
from measurements.accuracy.sight_cache import FOLDER, Cached

SEEN_FROM = 0.01  # of some frame's pixels


class Case(NamedTuple):
    episode: str
    thing: str
    shares: dict[str, float]  # of each frame, in order of time
    usual: float  # the share of the other rooms of its kind that have one

    @property
    def is_seen(self):
        return max(self.shares.values()) >= SEEN_FROM

    @property
    def span(self):
        return Span(episode=self.episode)


def read_rooms(archive):
    with tarfile.open(archive) as tar:
        rooms = {Path(file.name).stem: json.load(tar.extractfile(file)) for file in tar if file.isfile()}
    return {name.removesuffix("_physics"): {o["objectType"] for o in room.values()} for name, room in rooms.items()}


def read_cases(folder, rooms, memory):
    classes = json.loads((folder / "mask_classes.json").read_text())
    for episode in memory.episodes():
        (masks,) = folder.glob(f"*/{episode.label}/class_masks")
        frames = memory.frame_ids(Span(episode=episode.id))
        pixels = (np.asarray(Image.open(masks / f"{Path(frame).stem}.png")).ravel() for frame in frames)
        shares = np.array([np.bincount(mask, minlength=len(classes)) / mask.size for mask in pixels])
        alike = {name: types for name, types in rooms.items() if room_kind(name) == room_kind(episode.scene)}
        for name, column in list(zip(classes, shares.T, strict=True))[1:]:
            if column.max() >= SEEN_FROM or (not column.any() and any(name in types for types in alike.values())):
                usual = np.mean([name in types for room, types in alike.items() if room != episode.scene])
                thing = f"sliced {english(name.removesuffix('Sliced'))}" if name.endswith("Sliced") else english(name)
                yield Case(episode.id, thing, dict(zip(frames, column, strict=True)), usual)


def fit(features, truth):
    """Logistic regression in which the two classes weigh the same, with a unit prior on the standardised weights."""
    mean, spread = features.mean(0), features.std(0)
    x = np.c_[(features - mean) / spread, np.ones(len(truth))]
    weights, prior = 0.5 / np.where(truth, truth.mean(), 1 - truth.mean()), np.diag([1.0] * len(mean) + [0.0])
    w = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * weights * p * (1 - p)) @ x + prior, x.T @ (weights * (p - truth)) + prior @ w)
    return np.r_[w[:-1] / spread, w[-1] - w[:-1] / spread @ mean]


def held_out(cases, features):
    """For each case, the weights that the other episodes give."""
    truth, episodes = np.array([case.is_seen for case in cases]), np.array([case.episode for case in cases])
    fits = {episode: fit(features[episodes != episode], truth[episodes != episode]) for episode in set(episodes)}
    return np.array([fits[episode] for episode in episodes])


def verdicts(cases, *columns):
    features = np.c_[columns]
    return (held_out(cases, features) * np.c_[features, np.ones(len(cases))]).sum(1) > 0


def balanced(cases, said):
    truth, chance = np.array([case.is_seen for case in cases]), np.random.default_rng(0)
    right = [(np.asarray(said) == truth)[truth == side] for side in (True, False)]
    draws = sum(chance.choice(marks, (10_000, len(marks))).mean(1) for marks in right) / 2
    low, high = np.quantile(draws, (0.025, 0.975))
    return f"{(right[0].mean() + right[1].mean()) / 2:.1%} ({low:.0%} to {high:.0%})"


def share(marks):
    low, high = interval([Mark(str(n), float(mark)) for n, mark in enumerate(marks)])
    return f"{sum(marks)} of {len(marks)}, {np.mean(marks):.1%} ({low:.0%} to {high:.0%})"


def report(name, cases, said, frames=()):
    print(f"{name}\n  balanced accuracy: {balanced(cases, said)}")
    if shown := [case.shares[frame.id] for case, frame in zip(cases, frames, strict=False) if case.is_seen]:
        print(f"  its top frame shows the thing: {share([s > 0 for s in shown])}")
        print(f"  and on 1% of its pixels: {share([s >= SEEN_FROM for s in shown])}", flush=True)


def measure_search(cases, search, memory):
    """Returns each case's best score and frame."""
    vectors, wholes, best = memory.vectors(search.model), [], []
    for case in cases:
        query, numbers = search.vector_of(with_article(case.thing)), vectors.numbers(case.span)
        cosines = {number: unpacked(data, len(query))[0] @ query for number, data in vectors.stored(numbers)}
        wholes.append((max(cosines.values()), vectors.frame(max(cosines, key=cosines.get))))
        hit = search.find(query, memory, case.span)[0][0]
        best.append((hit.score, vectors.frame(hit.number)))
    for name, results in (("Search, whole frames only", wholes), ("Search, with regions", best)):
        scores, frames = zip(*results, strict=True)
        report(name, cases, verdicts(cases, scores), frames)
    slope, bias = fit(np.c_[list(scores)], np.array([case.is_seen for case in cases]))
    print(f"  fitted on all episodes, it says yes from {-bias / slope:.4f}")
    return scores, frames


def measure_looks(name, reader, cases, scores, frames):
    """One look at each case's best frame. Returns the calibrations that the other episodes give."""
    looks = [0.0] * len(cases)
    for n in sorted(range(len(cases)), key=lambda n: frames[n].id):  # a picture's encoding then serves again
        looks[n] = reader.log_odds_of_yes(picture_of(frames[n]), presence_question(cases[n].thing))
    report(f"{name}: one look, taken at its word", cases, np.array(looks) > 0)
    for what, columns in (("one look", (looks,)), ("search score and one look", (scores, looks))):
        report(f"{name}: {what}", cases, verdicts(cases, *columns))
        weights = fit(np.c_[columns], np.array([case.is_seen for case in cases]))
        print(f"  fitted on all episodes: {weights.round(3)}", flush=True)
    slopes, biases = held_out(cases, np.c_[list(scores)]).T
    calibrations = [Calibration(*weights) for weights in np.c_[held_out(cases, np.c_[scores, looks]), -biases / slopes]]
    report_calibration(cases, np.array(list(map(Calibration.probability, calibrations, scores, looks))))
    return calibrations


def measure_answers(name, finders, cases, memory):
    found = [each.find(case.thing, memory, case.span) for each, case in zip(finders, cases, strict=True)]
    probabilities = np.array([finding.probability for finding in found])
    report(f"{name}: the answerer", cases, probabilities >= 0.5, [finding.views[0].frame for finding in found])
    report_calibration(cases, probabilities)


def report_calibration(cases, probabilities):
    truth, limits = np.array([case.is_seen for case in cases]), Calibration()
    yes, no = probabilities >= limits.yes_from, probabilities < limits.no_below
    print(f"  yes is right: {share(truth[yes])}; confidence {probabilities[yes].mean():.0%}")
    print(f"  no is right: {share(~truth[no])}; confidence {1 - probabilities[no].mean():.0%}")
    print(f"  can't tell: {sum(~yes & ~no)}, of which {sum(truth[~yes & ~no])} were seen", flush=True)


def main(arguments):
    memory, folder = Store(), arguments.data / "unity-frames"
    import_paths(sorted(folder.glob("*/*/traj_data.json")), memory)
    cases = list(read_cases(folder, read_rooms(arguments.data / "scenes" / "ithor.tar.xz"), memory))
    seen = sum(case.is_seen for case in cases)
    print(f"{len(memory.frame_ids(Span()))} frames; {seen} classes seen and {len(cases) - seen} unseen")
    report("The kind of room alone", cases, verdicts(cases, [case.usual for case in cases]))

    embedder = Cached(arguments.cache, arguments.search_model, Models(search_model=arguments.search_model).embedder)
    for _ in index_frames(memory, arguments.search_model, lambda: embedder):
        pass
    search = FrameSearch(arguments.search_model, lambda: embedder, 0)
    scores, frames = measure_search(cases, search, memory)
    for name in arguments.vlm_models:
        reader = Cached(arguments.cache, name, Models(vlm_model=name).vlm)
        calibrations = measure_looks(name, reader, cases, scores, frames)
        if arguments.further_looks:
            finders = [ObjectFinder(search, lambda reader=reader: reader, calibration) for calibration in calibrations]
            measure_answers(name, finders, cases, memory)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has unity-frames/ and scenes/")
    parser.add_argument("--cache", type=Path, default=FOLDER)
    parser.add_argument("--search-model", default=SIGLIP)
    parser.add_argument("--vlm-models", nargs="*", default=[SMOLVLM_500M, SMOLVLM_256M])
    parser.add_argument("--further-looks", action="store_true", help="also the close-up and the second frame")
    main(parser.parse_args())
