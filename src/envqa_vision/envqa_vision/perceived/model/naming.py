"""Names from regions' vectors. A name starts as its words' vector, so one that training never showed is known too."""

import torch
from torch import Tensor, nn

from envqa_vision.perceived.model.glances import Cue

ROOMS = ("kitchen", "living_room", "bedroom", "bathroom")
_SCALE = 100.0  # SigLIP's own, roughly
_CENTRING = 0.6  # of the training vectors' mean is taken off. Some words match anything, and some the training look.
_BEST = 3  # regions
# How much each cue counts at first: for a thing in the hand, for any other thing, and for a place.
_TRUST = (
    {Cue.HELD: 0.25, Cue.HELD_CROP: 0.25, Cue.TOUCHED: 0.1, Cue.TOUCHED_CROP: 0.1},
    {Cue.TOUCHED: 0.15, Cue.TOUCHED_CROP: 0.15, Cue.CHANGE: 0.3, Cue.NEAR: 0.2},
    {Cue.NEAR: 0.3, Cue.AROUND: 0.4},
)


class Namer(nn.Module):
    def __init__(self, names: int, width: int) -> None:
        """The last of the names is for none."""
        super().__init__()
        self.words: Tensor  # unit vectors of the names, and then of ROOMS
        self.register_buffer("words", torch.zeros(names + len(ROOMS), width))
        self.centre: Tensor  # of each cue's vectors in training
        self.register_buffer("centre", torch.zeros(len(Cue), width))
        self.unnamed: Tensor  # where things lay whose place a plan did not name, as log probabilities
        self.register_buffer("unnamed", torch.zeros(names - 1))
        self.usual: Tensor  # the logit of each name's being in view in each of ROOMS
        self.register_buffer("usual", torch.zeros(len(ROOMS), names))
        self.shifts = nn.Parameter(torch.zeros(2, names - 1, width))  # of each name: as a thing, and as a place
        self.leanings = nn.Parameter(torch.zeros(2, names - 1))
        self.trust = nn.Parameter(torch.tensor([[own.get(cue, 0.0) for cue in Cue] for own in _TRUST]))
        self.in_view = nn.Sequential(nn.Linear(2 * _BEST + 2, 16), nn.GELU(), nn.Linear(16, 1))

    def of_acts(self, vectors: Tensor) -> Tensor:
        """Log likelihoods, which hold no prior: acts x (thing, place) x names."""
        is_held, is_there = vectors[:, Cue.HELD].any(1), vectors.any(2, keepdim=True)
        trust = torch.stack([self.trust[(~is_held).long()], self.trust[2].expand(len(vectors), -1)], dim=1)
        pooled, centred = (trust @ ((vectors - share * self.centre) * is_there) for share in (_CENTRING, 1))
        learnt = 10 * torch.einsum("apw,pnw->apn", centred, self.shifts) + self.leanings * is_there.any(1)[..., None]
        logits = (_SCALE * pooled @ self.words[: -len(ROOMS) - 1].T + learnt).float()
        return torch.cat([logits, (logits + self.unnamed).logsumexp(2, keepdim=True)], dim=2)

    def room(self, views: Tensor) -> Tensor:
        """Log probabilities of ROOMS."""
        return (_SCALE * self.words[-len(ROOMS) :] @ views[:, -1].mean(0)).float().log_softmax(0)

    def matches(self, views: Tensor) -> Tensor:
        """Views x regions x names."""
        return _SCALE * (views @ self.words[: -len(ROOMS)].T).float()

    def evidence(self, matches: Tensor) -> Tensor:
        """A row a name: how it stands among the others, in its best regions and on the whole."""
        shares = matches.log_softmax(2)
        best = [each.flatten(0, 1).topk(_BEST, dim=0).values for each in (shares, matches - matches.mean(2, True))]
        return torch.cat([*best, shares[:, -1].amax(0)[None], shares.mean((0, 1))[None]]).T / 4

    def presence(self, evidence: Tensor, room: Tensor) -> Tensor:
        """The logit of each name's having been in view."""
        return (2 * self.in_view(evidence)[..., 0] + room.exp() @ self.usual).float()  # type: ignore[no-any-return]
