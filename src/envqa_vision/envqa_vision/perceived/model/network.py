"""The step reader. It tells at which frames something was done, and points at the objects that took part.

It names a thing by pointing at detections and weighing what the detector made of them, so a type that was seldom
handled in training is named as well as a common one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from envqa.records.validation import Count, Fraction, Settings
from envqa_vision.detection.aspects import Aspects
from envqa_vision.models.device import in_float32
from envqa_vision.perceived.model.inputs import FRAME_WIDTH, TOKEN_WIDTH, ReaderInputs

PARTS = ("thing", "place", "target")  # that objects play in an act
_POINTERS = 4  # for each part
_KEY_WIDTH = 24
_REACH = 12  # frames, beyond which distances are not told apart
_GATES = 4


class ReaderConfig(Settings, frozen=True):
    width: Count = 96
    dropout: Fraction = 0.1
    image_text_model: str = ""  # a SigLIP. With none, steps are read from detections alone.
    vector_width: Count = 768  # that model's
    also_knows: tuple[str, ...] = ()  # renderers that it was not trained on, and was measured to do well on


class LabelSet(NamedTuple):
    acts: list[str]  # the smallest deeds, as "PutObject" or "FillObject wine". The first is "", for none.
    steps: list[str]  # the actions of top-level steps
    pairs: list[str]  # each action with each thing that it was done to
    names: list[str]  # the detector's own, then any more that steps use, then "" for none
    places: Sequence[str] = ()  # those of the names that things lay in or were put in
    roles: Sequence[str] = ()  # that a name has in a plan


class ReaderOutput(NamedTuple):
    """Logits, a row a frame, and what `StepReader.names` needs."""

    acts: Tensor
    steps: Tensor  # the top-level step that the frame's act belongs to
    flags: Tensor  # whether the act begins that step, and whether the walk before it was a step of its own
    states: Tensor
    tokens: Tensor


class StepReader(nn.Module):
    def __init__(self, config: ReaderConfig, aspects: Aspects, vocabulary: LabelSet) -> None:
        super().__init__()
        self.vocabulary, width, names = vocabulary, config.width, len(vocabulary.names)
        self._types, self._places = aspects.slots["type"], aspects.slots["place"]
        self._conditions = slice(aspects.slots["material"].stop, None)
        conditions, known = aspects.width - self._conditions.start, len(aspects.names)
        self.drop = nn.Dropout(config.dropout)
        self.embed_type = nn.Linear(known + 1, width, bias=False)
        self.embed_place = nn.Linear(known + 1, width, bias=False)
        self.embed_rest = nn.Linear(2 * conditions + TOKEN_WIDTH, width)
        self.token = nn.Sequential(
            nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width), nn.LayerNorm(width)
        )
        self.gates = nn.Linear(width, _GATES)
        self.frame = nn.Sequential(
            nn.Linear(_GATES * width + FRAME_WIDTH, 2 * width), nn.LayerNorm(2 * width), nn.GELU()
        )
        self.across = nn.LSTM(2 * width, width, num_layers=2, bidirectional=True, batch_first=True)
        self.heads = nn.Linear(2 * width, len(vocabulary.acts) + len(vocabulary.steps) + 2)
        pointers = len(PARTS) * _POINTERS
        self.queries = nn.Linear(2 * width, pointers * (_KEY_WIDTH + 2 * _REACH + 1))
        self.keys = nn.Linear(width, pointers * _KEY_WIDTH)
        self.nearness = nn.Parameter(
            -0.5 * torch.arange(-_REACH, _REACH + 1).abs().float().repeat(pointers, 1).flatten()
        )
        self.trust = nn.Linear(2 * width, pointers)
        self.priors = nn.Linear(2 * width, len(PARTS) * names)
        self.room = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(known + 1, 12), nn.Tanh(), nn.Linear(12, len(PARTS) * names)
        )
        self.confusions = nn.Parameter(torch.zeros(len(PARTS), known + 1, names))
        self.is_place: Tensor  # whether a pointer reads where its tokens are, and not what they are
        self.register_buffer("is_place", torch.tensor([0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1]).bool(), persistent=False)

    def forward(self, batch: Sequence[ReaderInputs]) -> list[ReaderOutput]:
        tokens = self.token(torch.cat([self._embedded(inputs) for inputs in batch])).split(
            [len(c.owners) for c in batch]
        )
        rows = self.drop(self.frame(torch.cat(list(map(self._pooled, batch, tokens))))).split(
            [len(c.frames) for c in batch]
        )
        readings = []
        for own_rows, own_tokens in zip(rows, tokens, strict=True):
            states = self.drop(own_rows + in_float32(self.across, own_rows[None])[0][0])
            acts, steps, flags = (
                self.heads(states).float().split([len(self.vocabulary.acts), len(self.vocabulary.steps), 2], dim=1)
            )
            readings.append(ReaderOutput(acts, steps, flags, states, own_tokens))
        return readings

    def names(self, inputs: ReaderInputs, reading: ReaderOutput, frames: Tensor) -> Tensor:
        """For an act at each of the frames: the logits of each part's name. Frames x parts x names."""
        states, pointers = reading.states[frames], len(self.is_place)
        queries, timing = (
            self.queries(states).view(len(frames), pointers, -1).split([_KEY_WIDTH, 2 * _REACH + 1], dim=2)
        )
        keys = self.keys(reading.tokens).view(-1, pointers, _KEY_WIDTH)
        distances = (inputs.owners - frames[:, None]).clamp(-_REACH, _REACH) + _REACH
        timing = (timing + self.nearness.view(pointers, -1)).gather(2, distances[:, None].expand(-1, pointers, -1))
        attention = (torch.einsum("fpk,tpk->fpt", queries, keys) / _KEY_WIDTH**0.5 + timing).float().softmax(2)
        aspects = inputs.aspects.float()
        seen = torch.where(
            self.is_place[:, None], attention @ aspects[:, self._places], attention @ aspects[:, self._types]
        )
        trust = 0.5 * functional.softplus(self.trust(states))[..., None]
        by_part = (len(frames), len(PARTS), _POINTERS, -1)
        direct = (trust * (seen[..., :-1] + 1e-3).log()).view(by_part).sum(2)
        floor = (trust * torch.tensor(1e-2).log()).view(by_part).sum(2)  # for the names that the detector lacks
        direct = torch.cat([direct, floor.expand(-1, -1, len(self.vocabulary.names) - direct.shape[2])], dim=2)
        confused = torch.einsum("fak,akn->fan", (trust * seen).view(by_part).sum(2), self.confusions)
        # What is in view anywhere tells the kind of room, and so which furniture is likely.
        room = self.room(aspects[:, self._types].topk(min(3, len(aspects)), dim=0).values.mean(0)).view(len(PARTS), -1)
        return (direct + 3 * confused + 3 * room + self.expected(reading, frames)).float()  # type: ignore[no-any-return]

    def expected(self, reading: ReaderOutput, frames: Tensor) -> Tensor:
        """The term of `names` that points at nothing: which names are usual in such an act."""
        return self.priors(self.drop(reading.states[frames])).view(len(frames), len(PARTS), -1).float()  # type: ignore[no-any-return]

    def _embedded(self, inputs: ReaderInputs) -> Tensor:
        aspects = inputs.aspects.float()
        conditions = aspects[:, self._conditions]
        changes = (conditions - conditions[inputs.partners]) * (inputs.partners >= 0)[:, None]
        rest = self.embed_rest(torch.cat([conditions, 2 * changes, inputs.geometry], dim=1))
        named = 4 * self.embed_type(aspects[:, self._types]) + self.embed_place(aspects[:, self._places])
        return rest + self.drop(named)  # type: ignore[no-any-return]

    def _pooled(self, inputs: ReaderInputs, tokens: Tensor) -> Tensor:
        """Each gate takes a weighted mean of a frame's tokens, or little where none suits it."""
        weights = self.gates(tokens).float().clamp(max=12).exp()
        sums = tokens.new_zeros(len(inputs.frames), _GATES, tokens.shape[1], dtype=torch.float)
        sums = sums.index_add(0, inputs.owners, weights[..., None] * tokens[:, None])
        totals = weights.new_ones(len(inputs.frames), _GATES).index_add(0, inputs.owners, weights)
        return torch.cat([(sums / totals[..., None]).flatten(1), inputs.frames], dim=1)
