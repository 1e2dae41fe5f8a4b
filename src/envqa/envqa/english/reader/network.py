"""all-MiniLM-L6-v2 in NumPy. Its upper layers are there twice: as published, and trained to read questions."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("reader.npz")
SHARED_LAYERS, LAYERS, HEADS = 2, 6, 12
MOST_PIECES = 128
JUDGES = 4
_LONGEST_WORD, _SHORT, _PADDING = 30, 6, 0
_TEXTS = ("vocabulary", "things", "verbs")


class Pieces:
    """BERT's WordPiece, for words that are already split and in lower case."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {piece: number for number, piece in enumerate(vocabulary)}

    def of(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The ids, and where each word's begin."""
        ids, starts = [self._ids["[CLS]"]], []
        for word in words:
            plain = "".join(
                c for c in unicodedata.normalize("NFD", word[:_LONGEST_WORD]) if not unicodedata.combining(c)
            )
            pieces = [each for part in re.findall(r"\w+|\S", plain) for each in self._split(part)]
            if len(ids) + len(pieces) >= MOST_PIECES:
                break
            starts.append(len(ids))
            ids += pieces
        return [*ids, self._ids["[SEP]"]], starts

    def _split(self, word: str) -> list[int]:
        ids, prefix = [], ""
        while word:
            end = next((end for end in range(len(word), 0, -1) if prefix + word[:end] in self._ids), 0)
            if not end:
                return [self._ids["[UNK]"]]
            ids.append(self._ids[prefix + word[:end]])
            word, prefix = word[end:], "##"
        return ids


class Network:
    def __init__(self, stored: Mapping[str, NDArray[np.generic]]) -> None:
        """A matrix is stored in 8 bits, with a `.scale` for each row."""
        self.texts = {name: stored[name].tobytes().decode() for name in _TEXTS}
        self.pieces = Pieces(self.texts["vocabulary"].split("\n"))
        self._words, self._scales = stored["words"], stored["words.scale"]
        self._weights: dict[str, Array] = {
            name: np.multiply(stored[name], stored.get(f"{name}.scale", 1), dtype=np.float32)
            for name in stored
            if name not in (*_TEXTS, "words") and not name.endswith(".scale")
        }

    def read(self, words: Sequence[str]) -> tuple[Array, Array]:
        """The odds of each shape, and of each word's roles."""
        ids, starts = self.pieces.of(words)
        states = self._encoded(np.array([ids]), "reading")[0]
        return _softmax(self._linear("shape", states.mean(0))), _softmax(self._linear("role", states[starts]))

    def meanings(self, phrases: Sequence[str]) -> Array:
        """Of unit length."""
        pieces = [self.pieces.of(phrase.split())[0] for phrase in phrases]
        found = np.zeros((len(phrases), self._words.shape[1]), np.float32)
        for is_long in {len(ids) > _SHORT for ids in pieces}:  # a pass costs more than a little padding does
            rows = [row for row, ids in enumerate(pieces) if (len(ids) > _SHORT) == is_long]
            ids = np.array(list(zip_longest(*(pieces[row] for row in rows), fillvalue=_PADDING))).T
            found[rows] = (self._encoded(ids, "meaning") * (ids != _PADDING)[..., None]).sum(1)
        found /= np.linalg.norm(found, axis=1, keepdims=True)
        return found

    def covering(self, asked: Array, recorded: Array) -> Array:
        """How likely it is that the asked phrase is a word for each recorded one, or for its kind."""
        hidden = np.maximum(self._linear("pair.hidden", paired(np.broadcast_to(asked, recorded.shape), recorded)), 0)
        return _softmax(self._linear("pair.verdict", hidden))[:, 1]

    def judge(self, meanings: Array, words: Array, steps: Array) -> tuple[Array, Array]:
        """The odds of each verdict on a question, and of each step that it answers it."""
        verdicts, answers = [], []
        for name in (f"judge.{number}" for number in range(JUDGES)):
            own = np.tanh(self._linear(f"{name}.meaning", meanings * meanings.shape[-1] ** 0.5))
            met = self._relu(f"{name}.word", np.broadcast_to(own, (len(words), *own.shape)), words)
            each = self._relu(f"{name}.step", met.max(1), met.sum(1) / 8, steps)
            hidden = self._relu(f"{name}.whole", each, np.broadcast_to(each.max(0), each.shape))
            verdicts.append(_softmax(self._linear(f"{name}.verdict", hidden.max(0))))
            answers.append(0.5 + 0.5 * np.tanh(self._linear(f"{name}.answers", hidden)[:, 0] / 2))
        return np.mean(verdicts, 0), np.mean(answers, 0)

    def _relu(self, name: str, *parts: Array) -> Array:
        return np.maximum(self._linear(name, np.concatenate(parts, -1)), 0)

    def _encoded(self, ids: NDArray[np.int64], branch: str) -> Array:
        words = np.multiply(self._words[ids], self._scales[ids], dtype=np.float32)
        states = self._normal("norm", words + self._weights["positions"][: ids.shape[1]])
        hidden = np.where(ids == _PADDING, np.float32(-1e9), np.float32(0))[:, None, None]
        for layer in range(LAYERS):
            states = self._layer(f"{'meaning' if layer < SHARED_LAYERS else branch}.{layer}", states, hidden)
        return states

    def _layer(self, name: str, states: Array, hidden: Array) -> Array:
        query, key, value = (
            self._linear(f"{name}.attention.self.{each}", states).reshape(*states.shape[:2], HEADS, -1).swapaxes(1, 2)
            for each in ("query", "key", "value")
        )
        mixed = (_softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5 + hidden) @ value).swapaxes(1, 2)
        states = states + self._linear(f"{name}.attention.output.dense", mixed.reshape(states.shape))
        states = self._normal(f"{name}.attention.output.LayerNorm", states)
        x = self._linear(f"{name}.intermediate.dense", states)
        gelu = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
        return self._normal(f"{name}.output.LayerNorm", states + self._linear(f"{name}.output.dense", gelu))

    def _linear(self, name: str, x: Array) -> Array:
        flat = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*x.shape[:-1], flat.shape[-1])

    def _normal(self, name: str, x: Array) -> Array:
        centred = x - x.mean(-1, keepdims=True)
        spread: Array = np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-12)
        normal: Array = centred / spread * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return normal


def paired(asked: Array, recorded: Array) -> Array:
    """Scaled so that each part is about as large as the others."""
    size, product = asked.shape[1] ** 0.5, asked * recorded
    parts = (asked * size, recorded * size, product * size**2 / 2, abs(asked - recorded) * size)
    features: Array = np.concatenate([*parts, product.sum(1, keepdims=True) * size], axis=1)
    return features


def _softmax(x: Array) -> Array:
    powers: Array = np.exp(x - x.max(-1, keepdims=True))
    total: Array = powers.sum(-1, keepdims=True)
    return powers / total


@cache
def network() -> Network:
    with np.load(WEIGHTS) as stored:
        return Network(dict(stored))
