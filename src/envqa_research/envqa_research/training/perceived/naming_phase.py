"""The namer's objective: each act's thing and place, and each episode's types, without straying far from the words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from envqa_research.training.data.clips import Clip
from envqa_research.training.data.splits import kind_of_room
from envqa_research.training.data.traces import TracedClip
from envqa_research.training.loop import Phase
from envqa_research.training.perceived.labels import IGNORED, ActLabel, number_of, true_place
from envqa_research.training.schedule import Schedule
from envqa_vision.perceived.model.encoder import Vectors
from envqa_vision.perceived.model.glances import Cue
from envqa_vision.perceived.model.naming import ROOMS, Namer
from envqa_vision.perceived.model.network import LabelSet

# Standard deviations of the priors. A name that is fitted closely to one renderer's shapes fails on another's.
_SHIFT, _LEANING = 0.3, 0.5


class Named(NamedTuple):
    vectors: Tensor  # of the acts that were looked at
    names: Tensor  # of their things and places
    evidence: Tensor  # of each type's presence
    room: Tensor
    present: Tensor  # 1, 0, or -1 where it was only glimpsed


def named(clip: Clip, acts: Sequence[ActLabel], vectors: Vectors, namer: Namer, words: LabelSet) -> Named:
    of_acts, views = (column.to(namer.words.device) for column in vectors)
    is_shown, summary = of_acts.flatten(1).any(1), clip.summary
    names = [[number_of(words.names, act.thing), number_of(words.names, act.place)] for act in acts]
    present = [(name in (summary.seen or ())) - (name in summary.glimpsed) for name in words.names]
    return Named(
        of_acts[is_shown],
        torch.tensor(names, device=views.device).long().view(-1, 2)[is_shown],
        namer.evidence(namer.matches(views)),
        namer.room(views),
        torch.tensor(present, device=views.device),
    )


def count_into(namer: Namer, clips: Mapping[TracedClip, Sequence[ActLabel]], words: LabelSet) -> None:
    """What needs no vectors, and so can be had from every clip."""
    unnamed = Counter(true_place(c.clip, a.frame, a.thing) for c, acts in clips.items() for a in acts if a.place == "")
    counts = torch.tensor([unnamed[name] + 0.02 for name in words.names[:-1]])
    namer.unnamed.copy_((counts / counts.sum()).log())
    for row, room in zip(namer.usual, ROOMS, strict=True):
        seen = [c.clip.summary.seen or () for c in clips if kind_of_room(c.scene) == room]
        row.copy_(
            torch.tensor([(sum(name in s for s in seen) + 0.2) / (len(seen) + 1) for name in words.names]).logit()
        )


class NamingPhase(Phase):
    name = "naming"

    def __init__(self, namer: Namer, schedule: Schedule, examples: Sequence[Named], held_out: Sequence[Named]) -> None:
        super().__init__()
        self.namer, self.schedule, self._examples, self._held_out = namer, schedule, examples, held_out
        vectors, names = (torch.cat([example[column] for example in examples]) for column in (0, 1))
        namer.centre.copy_(vectors.sum(0) / vectors.any(2, keepdim=True).sum(0).clamp(min=1))
        # With how common each name is given, what is left to learn is a likelihood.
        counts = functional.one_hot(names.clamp(min=0), namer.usual.shape[1]) * (names != IGNORED)[..., None]
        is_held = vectors[:, Cue.HELD].any(1)
        self._priors = (torch.stack([counts[~is_held].sum(0), counts[is_held].sum(0)]) + 0.1).log()

    def begin(self) -> None:
        self.requires_grad_(True)

    def examples(self, rng: Random) -> Sequence[Named]:
        return rng.sample(self._examples, len(self._examples))

    def forward(self, batch: Sequence[Named]) -> Tensor:
        namer, (logits, names) = self.namer, self._of_acts(batch)
        naming = functional.cross_entropy(logits.flatten(0, 1), names.flatten(), reduction="sum")
        straying = sum(
            (weights / deviation).square().sum() / 2
            for weights, deviation in ((namer.shifts, _SHIFT), (namer.leanings, _LEANING))
        )
        return (naming + self._presence_loss(batch)) / len(batch) + straying / len(self._examples)

    def held_out_figures(self) -> dict[str, float]:
        logits, names = self._of_acts(self._held_out)
        things, places = (((logits.argmax(2) == names).sum(0)) / (names != IGNORED).sum(0).clamp(min=1)).tolist()
        naming = float(functional.cross_entropy(logits.flatten(0, 1), names.flatten(), reduction="sum"))
        loss = (naming + float(self._presence_loss(self._held_out))) / len(self._held_out)
        return {"score": -loss, "things": things, "places": places}

    def _of_acts(self, batch: Sequence[Named]) -> tuple[Tensor, Tensor]:
        vectors, names = (torch.cat([example[column] for example in batch]) for column in (0, 1))
        return self.namer.of_acts(vectors) + self._priors[vectors[:, Cue.HELD].any(1).long()], names

    def _presence_loss(self, batch: Sequence[Named]) -> Tensor:
        evidence, rooms, present = (torch.stack([example[column] for example in batch]) for column in (2, 3, 4))
        weights = (present >= 0).float()
        logits = self.namer.presence(evidence, rooms)
        return functional.binary_cross_entropy_with_logits(
            logits, present.clamp(min=0).float(), weights, reduction="sum"
        )
