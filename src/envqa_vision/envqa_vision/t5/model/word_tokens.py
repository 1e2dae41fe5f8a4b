"""A grounded bridge's beliefs as tokens that lie near T5's own words, so that T5 has little left to learn."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from envqa_vision.t5.model.grounding import ARGUMENTS, GroundingLogits

_LEAST_BELIEF = 0.25  # an object that is less likely than this to have been seen gets no token
_TIME_FEATURES = 8


class Tokens(NamedTuple):
    """What T5 is told of one episode."""

    vectors: Tensor  # tokens x T5's width
    frames: list[int]  # the frame that each token stands for
    objects: int = 0  # how many of the tokens, at the end, stand for objects
    steps: Sequence[Sequence[int]] = ()  # the likeliest action and arguments of each step, as indexes

    def without_objects(self) -> "Tokens":
        kept = len(self.frames) - self.objects
        return Tokens(self.vectors[:kept], self.frames[:kept])


class Beliefs(NamedTuple):
    """Probabilities about each run of frames that is taken for one step, and about each object taken as seen."""

    actions: Tensor  # steps x actions
    arguments: Tensor  # steps x ARGUMENTS x objects
    objects: Tensor  # indexes
    seen: Tensor
    step_frames: Tensor  # the last of each step
    object_frames: Tensor  # the clearest of each object


def believe(reading: GroundingLogits) -> Beliefs:
    lengths = reading.actions.argmax(-1).unique_consecutive(return_counts=True)[1]
    actions, arguments = (
        torch.stack([run.mean(0) for run in logits.log_softmax(-1).split(lengths.tolist())]).softmax(-1)
        for logits in (reading.actions, reading.arguments)
    )
    seen = torch.maximum(reading.seen.sigmoid(), arguments.flatten(0, 1).amax(0))
    objects = (seen[1:] >= _LEAST_BELIEF).nonzero().flatten() + 1
    clearest = reading.cells.amax(1).argmax(0)[objects]
    return Beliefs(actions, arguments, objects, seen[objects], lengths.cumsum(0) - 1, clearest)


class WordTokens(nn.Module):
    def __init__(self, action_words: Tensor, object_words: Tensor) -> None:
        """The words start as T5's embeddings. They are kept at unit scale, so that one learning rate suits all."""
        super().__init__()
        width = object_words.shape[1]
        self.scale = float(object_words.square().mean().sqrt())
        self.actions, self.objects = (
            nn.Parameter(nn.functional.rms_norm(w, (width,))) for w in (action_words, object_words)
        )
        self.whole_step = nn.Parameter(torch.eye(width).repeat(1 + ARGUMENTS, 1, 1) * 2)
        self.roles = nn.Parameter(torch.zeros(1 + ARGUMENTS, width))
        self.time = nn.Linear(_TIME_FEATURES, width)
        self.certainty = nn.Linear(1, width)

    def forward(self, beliefs: Beliefs) -> Tokens:
        """A token for each step's action and for each of its arguments, then one for each object."""
        words = torch.cat([(beliefs.actions @ self.actions)[:, None], beliefs.arguments[..., 1:] @ self.objects[1:]], 1)
        # Each token also tells of its whole step, so that a question can match a step in one look.
        whole = (
            torch.einsum("sri,rio->so", words, self.whole_step) / 8 + self.time(_times(len(words), words.device)) / 2
        )
        spoken = nn.functional.pad(beliefs.arguments[..., 0] < 0.5, (1, 0), value=True)
        steps = (words + self.roles + whole[:, None])[spoken]
        objects = self.objects[beliefs.objects] + self.certainty(2 * beliefs.seen[:, None] - 1) / 2
        frames = beliefs.step_frames[spoken.nonzero()[:, 0]].tolist() + beliefs.object_frames.tolist()
        likeliest = torch.cat([beliefs.actions.argmax(-1, keepdim=True), beliefs.arguments.argmax(-1)], 1).tolist()
        return Tokens(self.scale * torch.cat([steps, objects]), frames, len(objects), likeliest)


def _times(steps: int, device: torch.device) -> Tensor:
    """T5 knows only how far apart two tokens are, which makes "which came first" slow to learn."""
    number = torch.arange(steps, device=device, dtype=torch.float32)[:, None]
    angles = number * torch.tensor([0.4, 0.9, 2.0], device=device)
    return torch.cat([4 * number / max(steps - 1, 1) - 2, (number == steps - 1).float(), angles.sin(), angles.cos()], 1)
