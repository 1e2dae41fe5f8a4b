"""The plan model's objective: each name of a plan, given its verbs and the names before."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from envqa_research.training.data.splits import kind_of_room
from envqa_research.training.loop import Phase
from envqa_research.training.perceived.labels import IGNORED, ActLabel, number_of, verbs_of
from envqa_research.training.perceived.spots import Spot, densities
from envqa_research.training.schedule import Schedule
from envqa_vision.perceived.model.naming import ROOMS
from envqa_vision.perceived.model.network import LabelSet
from envqa_vision.perceived.model.plans import PlanModel, numbered, slots_of

_MISREAD = 0.02  # of verbs, which are shown as the role that no plan had


class Plan(NamedTuple):
    scene: str
    acts: Sequence[ActLabel]
    spots: Sequence[Spot] = ()


def roles_in(plans: Sequence[Plan]) -> list[str]:
    return ["", *sorted({slot.role for plan in plans for slot in slots_of(verbs_of(plan.acts))})]


class PlanPhase(Phase):
    name = "plans"

    def __init__(
        self, model: PlanModel, words: LabelSet, schedule: Schedule, plans: Sequence[Plan], held_out: Sequence[Plan]
    ) -> None:
        super().__init__()
        self.model, self.schedule = model, schedule
        model.spots.copy_(densities([spot for plan in plans for spot in plan.spots], words.names))
        self._examples, self._held_out = ([_numbered(plan, words) for plan in part] for part in (plans, held_out))

    def begin(self) -> None:
        self.requires_grad_(True)

    def examples(self, rng: Random) -> Sequence[Tensor]:
        """A batch holds plans of much the same length."""
        order, size = sorted(self._examples, key=lambda plan: len(plan) + 6 * rng.random()), self.schedule.batch_size
        starts = range(0, len(order), size)
        return [plan for start in rng.sample(starts, len(starts)) for plan in order[start : start + size]]

    def forward(self, batch: Sequence[Tensor]) -> Tensor:
        none, device = self.model.word.num_embeddings - 1, self.model.word.weight.device
        roles = [plan[:, 0] * (torch.rand(len(plan)) >= _MISREAD * self.training) for plan in batch]
        words = [plan[:, 1].to(device) for plan in batch]
        logits = self.model([each.to(device) for each in roles], [each.where(each != IGNORED, none) for each in words])
        targets = pad_sequence(words, batch_first=True, padding_value=IGNORED)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum") / len(batch)

    def held_out_figures(self) -> dict[str, float]:
        """A plan's log probability."""
        return {"score": -float(self(self._held_out or self._examples))}


def _numbered(plan: Plan, words: LabelSet) -> Tensor:
    """A row a slot: its role and its word."""
    slots, choices = slots_of(verbs_of(plan.acts)), [*words.names, *ROOMS]
    said = [
        kind_of_room(plan.scene) or None,
        *((plan.acts[s.act].thing, plan.acts[s.act].place)[s.part] for s in slots[1:]),
    ]
    return torch.stack([numbered(slots, words.roles), torch.tensor([number_of(choices, word) for word in said])], dim=1)
