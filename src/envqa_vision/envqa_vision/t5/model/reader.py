"""A checkpoint, ready to be asked about frames."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch

from envqa.records import Frame
from envqa.records.validation import validated
from envqa_vision.models import checkpoint
from envqa_vision.models.device import choose_device, fast_precision, mixed_precision
from envqa_vision.t5.model.config import ModelConfig
from envqa_vision.t5.model.encoder import FrameEncoder
from envqa_vision.t5.model.frame_cache import FrameCache
from envqa_vision.t5.model.inference import GreedyDecoder
from envqa_vision.t5.model.network import MAX_ANSWER_TOKENS, Network
from envqa_vision.t5.model.word_tokens import Tokens

_BATCH = 64  # questions


def load_network(
    path: Path, device: torch.device, precision: torch.dtype
) -> tuple[FrameCache, Network, checkpoint.Card]:
    """`precision` is the encoder's. The network is in float32."""
    card = checkpoint.read_card(path, "t5")
    config = validated(card.config, ModelConfig, path)
    encoder = FrameEncoder(config.encoder, device, precision)
    network = Network(config, encoder.map_shape, card.vocabulary).eval()
    checkpoint.load_weights(path, network.trained_weights())
    return FrameCache(encoder, config.selection), network.to(device), card


def _was_spared_objects(card: checkpoint.Card) -> bool:
    """Whether it was mostly trained without them, on the questions that are not about them."""
    match card.training:
        case {"preset": {"object_dropout": float(share)}}:
            return share > 0.5
    return False


class T5Reader:
    def __init__(self, path: Path, device: str = "auto") -> None:
        self._device = choose_device(device)
        precision = fast_precision(self._device)
        self.frames, self._network, card = load_network(path, self._device, precision)
        self._vocabulary, self._spares_objects = card.vocabulary, _was_spared_objects(card)
        self._decoder = GreedyDecoder(self._network.t5, MAX_ANSWER_TOKENS, precision)
        self._watched: tuple[Sequence[Frame], list[Frame], Tokens] | None = None

    @torch.no_grad()
    def replies(self, frames: Sequence[Frame], questions: Sequence[str]) -> list[tuple[str, float, list[Frame]]]:
        """Each answer, its probability, and the frames in order of the attention that they got."""
        (looked_at, tokens), tokenizer = self.watch(frames), self._network.tokenizer
        hint = tokenizer(self._story(tokens), add_special_tokens=False).input_ids
        replies = []
        for batch in (questions[first : first + _BATCH] for first in range(0, len(questions), _BATCH)):
            shown = [self._shown(tokens, question) for question in batch]
            rows, starts = self._network.inputs(batch, shown)
            with mixed_precision(self._device):
                answers = self._decoder.write(rows, starts, hint)
            for start, answer, seen in zip(starts, answers, shown, strict=True):
                order = answer.attention[start : start + len(seen.frames)].argsort(descending=True).tolist()
                attended = [looked_at[index] for index in dict.fromkeys(seen.frames[token] for token in order)]
                text = tokenizer.decode(answer.tokens, skip_special_tokens=True)
                replies.append((text, math.exp(answer.log_probability), attended))
        return replies

    @torch.no_grad()
    def watch(self, frames: Sequence[Frame]) -> tuple[list[Frame], Tokens]:
        """The frames that are looked at, and their tokens. Neither depends on the question."""
        if self._watched is None or self._watched[0] != frames:
            looked_at, maps = self.frames.maps(frames)
            with mixed_precision(self._device):
                self._watched = (frames, looked_at, self._network.tokens([maps])[0])
        return self._watched[1:]

    def _shown(self, tokens: Tokens, question: str) -> Tokens:
        """The objects are over half of the tokens."""
        return tokens.without_objects() if self._spares_objects and not question.startswith("was there") else tokens

    def _story(self, tokens: Tokens) -> str:
        """The steps that a grounded bridge believes in, which T5's narration mostly follows."""
        actions, objects = (self._vocabulary.get(kind, ()) for kind in ("actions", "objects"))
        steps = ([actions[action], *(objects[index] for index in args if index)] for action, *args in tokens.steps)
        return ", ".join(" ".join(step).lower() for step in steps)
