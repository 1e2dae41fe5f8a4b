"""What goes with what in a chore: a model of the names in plans, given their verbs. It needs no frames to learn."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from envqa.ithor.actions import Action
from envqa_vision.detection.changes import GRID
from envqa_vision.models.device import in_float32
from envqa_vision.perceived.model.acts import Verb
from envqa_vision.perceived.model.glances import Map
from envqa_vision.perceived.model.naming import ROOMS

THING, PLACE, ROOM = range(3)
_WIDTH, _KEY_WIDTH = 96, 24
_BEAM = 256
_UNPLANNED = 0.01  # of names are ones that no plan would have there
_STRAY = 0.1  # of changes are something else than the thing that was moved
_OVERLOOKED = 0.01  # of the probability stays with each slot's own evidence, since the beam drops unlikely names


class Slot(NamedTuple):
    """A name that a plan gives."""

    act: int
    part: int
    role: str  # all that its verb says


def slots_of(verbs: Sequence[Verb]) -> list[Slot]:
    """First the room. A plan says where a thing lay only by naming the walk to it."""
    slots = [Slot(0, ROOM, "room")]
    for index, verb in enumerate(verbs):
        walked = verb.begins and verb.follows_a_walk
        role = f"{verb.action} of {verb.step}{' first' * verb.begins}{' walked' * walked}"
        slots.append(Slot(index, THING, f"thing: {role}"))
        if verb.action == Action.PUT or (verb.action == verb.step == Action.PICK_UP and walked):
            slots.append(Slot(index, PLACE, f"place: {role}"))
    return slots


def numbered(slots: Sequence[Slot], roles: Sequence[str]) -> Tensor:
    """The first role is for any that no plan had."""
    return torch.tensor([roles.index(slot.role) if slot.role in roles else 0 for slot in slots])


class PlanModel(nn.Module):
    """It says each name in turn, and may point at earlier ones: what is put down is what was picked up."""

    def __init__(self, roles: int, names: int) -> None:
        """Its words are the names, and then ROOMS."""
        super().__init__()
        words = names + len(ROOMS)
        self.spots: Tensor  # the log of how much likelier a change in each cell of the view is, at each place
        self.register_buffer("spots", torch.zeros(names, GRID, GRID))
        self.role, self.word = nn.Embedding(roles + 1, _WIDTH // 2), nn.Embedding(words + 1, _WIDTH)
        self.across = nn.GRU(_WIDTH // 2, _WIDTH // 2, bidirectional=True, batch_first=True)
        self.ties = nn.Linear(_WIDTH, 2 * _KEY_WIDTH)
        self.onward = nn.GRU(2 * _WIDTH, _WIDTH, batch_first=True)
        self.drop = nn.Dropout(0.15)
        self.say = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, words))

    def forward(self, roles: Sequence[Tensor], words: Sequence[Tensor]) -> Tensor:
        """Each slot's logits, given the words before it: plans x slots x words."""
        context, ties = self._context(roles)
        none = self.word.num_embeddings - 1
        said = pad_sequence(list(words), batch_first=True, padding_value=none)
        before = self.word(functional.pad(said, (1, -1), value=none))
        states = in_float32(self.onward, torch.cat([self.drop(before), context], dim=2))[0]
        repeats = ties @ functional.one_hot(said, none + 1)[..., :none].to(ties.dtype)
        return (self.say(torch.cat([self.drop(states), context], dim=2)) + repeats).float()  # type: ignore[no-any-return]

    def posterior(self, roles: Tensor, evidence: Tensor, usual: Tensor, weight: float) -> Tensor:
        """Each slot's probabilities, by beam search: slots x words.

        `evidence` is log likelihoods, `usual` the probabilities without a plan, and `weight` the plan's exponent.
        """
        (context,), (ties,) = self._context([roles])
        words = evidence.shape[1]
        said, scores = roles.new_full((1, 1), words), evidence.new_zeros(1)
        states = evidence.new_zeros(1, 1, _WIDTH)
        for slot in range(len(roles)):
            here = context[slot].expand(len(said), -1)
            with torch.autocast(roles.device.type, enabled=False):
                states = self.onward(torch.cat([self.word(said[:, -1]), here], dim=1)[:, None], states)[1]
            logits = self.say(torch.cat([states[0], here], dim=1)).float()
            logits = logits.scatter_add(1, said[:, 1:], ties[slot, :slot].expand(len(said), -1))
            prior = ((1 - _UNPLANNED) * logits.softmax(1) + _UNPLANNED * usual[slot]).log()
            totals = (scores[:, None] + weight * prior + evidence[slot]).flatten()
            scores, best = totals.topk(min(_BEAM, len(totals)))
            said, states = torch.cat([said[best // words], best[:, None] % words], dim=1), states[:, best // words]
        shares = scores.softmax(0).expand(len(roles), -1)
        planned = torch.zeros_like(evidence).scatter_add(1, said[:, 1:].T, shares)
        return (1 - _OVERLOOKED) * planned + _OVERLOOKED * (evidence + weight * usual.log()).softmax(1)

    def of_spot(self, weights: Map) -> Tensor:
        """Each place's log likelihood, from where a change was. A robot faces a sink, and reaches along a counter."""
        shares = torch.from_numpy(weights / weights.sum()).to(self.spots)
        return ((1 - _STRAY) * (self.spots.exp() * shares).sum((1, 2)) + _STRAY).log()

    def _context(self, roles: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """What the verbs say of each slot, and how much it tends to repeat each earlier one."""
        end = self.role.num_embeddings - 1
        padded = functional.pad(pad_sequence(list(roles), batch_first=True, padding_value=end), (0, 2), value=end)
        context = in_float32(self.across, self.role(padded))[0][:, :-2]
        queries, keys = self.ties(context).chunk(2, dim=2)
        return context, (queries @ keys.mT).float().tril(-1)
