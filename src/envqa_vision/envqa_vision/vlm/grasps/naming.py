"""From close-ups to a name, by an image-text model and a list of things."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.ithor.names import with_article
from envqa_vision.models import WEIGHTS
from envqa_vision.vlm.grasps import things
from envqa_vision.vlm.grasps.views import Views
from envqa_vision.vlm.indexing import Embedder

SHIPPED = WEIGHTS / "held_things.safetensors"  # the default model takes a minute to read all the prompts
NAMED_FROM = 0.4
_LIKE_FINGERS, _NAMED_FROM_IF_LIKE_FINGERS = ("clip", "clamp", "pliers", "tongs"), 0.8
_COLOURED_FROM = 0.85
_SCALE = 117  # SigLIP's own, from cosines to logits
_AS_LIKELY = 0.25  # of the likeliest name of its kind
_MOVABLE, _FIXED = things.kinds(things.MOVABLE), things.kinds(things.FIXED)
_KINDS = [*_MOVABLE, *_FIXED, *things.kinds(things.NOTHING)]
_NAMES = [name for kind in _KINDS for name in kind]
_KIND_OF = np.array([number for number, kind in enumerate(_KINDS) for _ in kind])
_UNTOLD_COLOURS = ("black", "grey", "white", "brown")  # which fingers and tables have too
PROMPTS = [f"a photo of {with_article(words)}." for words in (*_NAMES, *(f"{each} object" for each in things.COLOURS))]


class Thing(NamedTuple):
    name: str
    colour: str  # empty unless it is clear
    other_names: frozenset[str]  # that fit about as well
    probability: float
    is_fixed: bool

    @property
    def words(self) -> str:
        return f"{self.colour} {self.name}".strip() if self.colour != self.name else self.name


class Namer:
    def __init__(self, model: str, load: Callable[[], Embedder]) -> None:
        self._model, self._embedder = model, cache(load)

    def thing_in(self, views: Views) -> Thing | None:
        """The views are pooled before they are named, so what only some of them show counts for little."""
        pictures = [view.picture for view in (*views.near, *views.far)]
        vectors = np.concatenate([self._embedder().of_pictures([picture])[:, 0] for picture in pictures])
        names = _softmax(self._prompts[: len(_NAMES)] @ self._without_gripper(vectors.mean(axis=0)))
        kinds = np.bincount(_KIND_OF, names)
        kind = int(kinds.argmax())
        least = _NAMED_FROM_IF_LIKE_FINGERS if _KINDS[kind][0] in _LIKE_FINGERS else NAMED_FROM
        if kinds[kind] < least or kind >= len(_MOVABLE) + len(_FIXED):
            return None
        own = dict(zip(_KINDS[kind], names[kind == _KIND_OF], strict=True))
        likeliest, usual = max(own, key=lambda name: own[name]), _KINDS[kind][0]
        fitting = {name for name in own if own[name] >= _AS_LIKELY * own[likeliest]}
        name = usual if usual in fitting or likeliest.endswith(usual) else likeliest
        colours = _softmax(self._prompts[len(_NAMES) :] @ vectors[: len(views.near)].mean(axis=0))
        colour = things.COLOURS[int(colours.argmax())]
        is_clear = colours.max() >= _COLOURED_FROM and colour not in _UNTOLD_COLOURS
        return Thing(name, colour * bool(is_clear), frozenset(fitting), float(kinds[kind]), kind >= len(_MOVABLE))

    def _without_gripper(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """It is in every view, so its likeness says nothing of what it holds."""
        gripper = self._prompts[_NAMES.index("robot gripper")] - self._prompts[: len(_NAMES)].mean(axis=0)
        return np.asarray(vector - max(vector @ gripper, 0) / (gripper @ gripper) * gripper)

    @cached_property
    def _prompts(self) -> NDArray[np.float32]:
        known = shipped_vectors(self._model)
        return np.array(
            [known[each] if each in known else self._embedder().of_text(each) for each in PROMPTS], np.float32
        )


def shipped_vectors(model: str) -> dict[str, NDArray[np.float16]]:
    """By prompt. Empty for any other model than the one that made them."""
    from safetensors.numpy import load_file

    from envqa_vision.models.tensor_files import describe

    made = describe(SHIPPED)
    return dict(zip(made["prompts"], load_file(SHIPPED)["vectors"], strict=True)) if made["model"] == model else {}


def _softmax(cosines: NDArray[np.floating]) -> NDArray[np.float64]:
    weights = np.exp(_SCALE * (cosines - cosines.max()), dtype=np.float64)
    return np.asarray(weights / weights.sum())
