"""How well a part of a picture fits a description, and which part.

A cosine alone says little, since some pictures are near every text. It is judged against those of common things.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from envqa.records.answers import Area
from envqa_vision.models.regions import PATCHES_A_SIDE, WINDOWS
from envqa_vision.vlm.common_things import CAPTIONS, COLOURS, THINGS, VECTORS, caption
from envqa_vision.vlm.indexing import Embedder, Vectors

_SHARPNESS = 100  # of the soft maximum over the common things
_WRONG_COLOUR = 2  # times the lead of the colour that fits best
_BOX_WITHIN = 0.04  # of the best window's score
_PEOPLE = ("person", "persons", "people", "human", "humans", "human being")
# Captions seldom say "person", and a robot's camera often has only part of one.
_A_PERSON = ("person", "man", "woman", "person's legs", "person's arm", "hand")


class Match(NamedTuple):
    score: float  # the mean of the best two by two windows, since a lone window is often chance
    box: Area
    peak: Area  # the best window
    peak_score: float


class Description:
    def __init__(self, wordings: Mapping[str, Vectors], common: Vectors) -> None:
        """Any of the wordings may fit."""
        self._vectors = np.stack(list(wordings.values()))
        self._things, self._colours = common[: len(THINGS)], common[len(THINGS) :]
        words = " ".join(wordings).replace("grey", "gray").split()
        self._is_rival = np.array([name not in wordings and name not in words for name in THINGS])
        is_of_one_colour = len(words) > 1 and [word for word in words if word in COLOURS] == words[:1]
        self._colour = COLOURS.index(words[0]) if is_of_one_colour else None
        # For a search, which has to be linear.
        self.query: Vectors = self._vectors.mean(axis=0) - self._things.mean(axis=0)

    def match(self, windows: Vectors) -> Match:
        """`windows` has a vector for each row and column. Half of a score is the lead over the average common thing,
        and half that over the likeliest."""
        others = windows @ self._things.T
        likeliest = np.logaddexp.reduce(_SHARPNESS * others[..., self._is_rival], axis=-1) / _SHARPNESS
        scores = (windows @ self._vectors.T).max(axis=-1) - (others.mean(axis=-1) + likeliest) / 2
        if self._colour is not None:  # or any towel would pass for a green one
            colours = windows @ self._colours.T
            scores -= _WRONG_COLOUR * (colours.max(axis=-1) - colours[..., self._colour])
        blocks = (scores[:-1, :-1] + scores[:-1, 1:] + scores[1:, :-1] + scores[1:, 1:]) / 4
        return Match(float(blocks.max()), _box(scores), WINDOWS[scores.argmax()], float(scores.max()))


class Matcher:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._common = embedder, load_file(VECTORS)["vectors"].astype(np.float32)
        # The model is told by what it does, since a copy in a folder has another name.
        own, stored = embedder.of_text(CAPTIONS[0]), self._common[0]
        self._knows_the_model = own.shape == stored.shape and bool(own @ stored > 0.99)

    def description(self, thing: str) -> Description | None:
        """None for any other model than the one that made the common things' vectors."""
        if not self._knows_the_model:
            return None
        wordings = _A_PERSON if thing in _PEOPLE else (thing,)
        return Description({each: self._embedder.of_text(caption(each)) for each in wordings}, self._common)


def _box(scores: NDArray[np.float32]) -> Area:
    """Around the best window, and those joined to it that are nearly as good."""
    is_good, inside = scores >= scores.max() - _BOX_WITHIN, np.zeros(scores.shape, bool)
    inside.flat[scores.argmax()] = True
    for _ in range(sum(scores.shape)):
        wider = np.pad(inside, 1)
        inside |= is_good & (wider[:-2, 1:-1] | wider[2:, 1:-1] | wider[1:-1, :-2] | wider[1:-1, 2:])
    rows, columns = np.nonzero(inside)
    # A window is two patches wide, and scores well as soon as one of them shows the thing.
    left, top, right, bottom = columns.min() + 0.5, rows.min() + 0.5, columns.max() + 1.5, rows.max() + 1.5
    return left / PATCHES_A_SIDE, top / PATCHES_A_SIDE, right / PATCHES_A_SIDE, bottom / PATCHES_A_SIDE
