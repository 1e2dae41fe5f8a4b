"""A bridge that names what it sees: the objects in each cell, and the step that each frame belongs to.

Object 0 stands for "nothing": an empty hand, or an argument that a step does not have.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from envqa_vision.models.device import in_float32
from envqa_vision.t5.model.bridge import Bridge
from envqa_vision.t5.model.config import GroundingConfig

ARGUMENTS = 2
GLANCES = 4  # places in a frame that are attended to; the first learns to be the hand
_REACH = 6  # frames, beyond which distance makes no further difference to the pointer
_KEY_WIDTH = 32
_SUMMARY_WIDTH = 32


class GroundingLogits(NamedTuple):
    """Logits about one episode."""

    cells: Tensor  # frames x cells x objects: what covers each cell
    held: Tensor  # frames x objects
    actions: Tensor  # frames x actions: the top-level step under way
    arguments: Tensor  # frames x ARGUMENTS x objects
    seen: Tensor  # objects: whether the episode showed it


class GroundedBridge(nn.Module):
    def __init__(
        self, map_shape: Sequence[int], channels: Sequence[int], config: GroundingConfig, actions: int, objects: int
    ) -> None:
        super().__init__()
        cells, depth, width = map_shape[0] * map_shape[1], channels[1], config.width
        self.normalise = nn.BatchNorm1d(map_shape[2], affine=False)
        self.bridge = Bridge(map_shape, channels, width)
        self.dropout = nn.Dropout(config.dropout)
        self.objects = nn.Linear(depth, objects)
        nn.init.constant_(self.objects.bias, -5.0)  # nearly every cell lacks nearly every object

        self.glance_content = nn.Linear(depth, GLANCES)
        self.glance_place = nn.Parameter(torch.zeros(cells, GLANCES))
        self.glance_change = nn.Linear(2, GLANCES)
        self.glance_objects = nn.Linear(depth, objects)
        self.glance_summary = nn.Linear(objects, _SUMMARY_WIDTH)

        inputs = width + cells + (GLANCES + 1) * _SUMMARY_WIDTH + GLANCES
        self.across_frames = nn.LSTM(inputs, width, num_layers=2, bidirectional=True, dropout=config.dropout)
        self.actions = nn.Linear(2 * width, actions)
        self.argument_prior = nn.Linear(2 * width, ARGUMENTS * objects)
        self.queries = nn.Linear(2 * width, ARGUMENTS * _KEY_WIDTH)
        self.keys = nn.Linear(2 * width, GLANCES * _KEY_WIDTH)
        self.nearness = nn.Parameter(-torch.arange(-_REACH, _REACH + 1).abs().float().repeat(ARGUMENTS, GLANCES, 1) / 3)
        self.seen_together = nn.Linear(objects, objects)
        self.seen_gain = nn.Parameter(torch.full((2,), 0.5))

    def forward(self, episodes: Sequence[Tensor]) -> list[GroundingLogits]:
        """Each episode is frames x rows x columns x channels."""
        lengths = [len(maps) for maps in episodes]
        maps = torch.cat(list(episodes))
        maps = self.normalise(maps.flatten(0, 2)).view_as(maps)
        change = torch.cat([_change(part) for part in maps.split(lengths)])
        if self.training:  # whole channels, as if a cue were missing
            maps = maps * self.dropout(maps.new_ones(len(maps), 1, 1, maps.shape[-1]))
        tokens, cells = self.bridge(maps)
        objects = self.objects(cells).float()

        weights = self.glance_content(cells) + self.glance_change(change) + self.glance_place
        glanced = weights.softmax(1).transpose(1, 2).to(cells.dtype) @ cells
        glances = (self.objects(glanced) + self.glance_objects(self.dropout(glanced))).float().log_softmax(-1)

        beliefs = torch.cat([glances.exp(), objects.amax(1, keepdim=True).sigmoid()], dim=1)
        steadiness = (glances.exp() * glances.exp().roll(1, 0)).sum(-1)
        steadiness[torch.tensor([0, *lengths[:-1]]).cumsum(0)] = 1
        cues = [self.dropout(tokens), change[..., 0], self.glance_summary(beliefs).flatten(1), steadiness]
        context = map(self._in_context, torch.cat([cue.float() for cue in cues], dim=1).split(lengths))
        return list(map(self._read, context, objects.split(lengths), glances.split(lengths)))

    def _in_context(self, cues: Tensor) -> Tensor:
        """An episode at a time: on a CPU that is several times quicker than a packed batch."""
        context: Tensor = self.dropout(in_float32(self.across_frames, cues)[0])
        return context

    def _read(self, context: Tensor, objects: Tensor, glances: Tensor) -> GroundingLogits:
        """An argument is named by pointing at a glance, in any frame. That works alike for rare and common objects."""
        frames = len(context)
        times = torch.arange(frames, device=context.device)
        distance = (times[None] - times[:, None]).clamp(-_REACH, _REACH) + _REACH
        queries, keys = self.queries(context).view(frames, ARGUMENTS, -1), self.keys(context).view(frames, GLANCES, -1)
        scores = torch.einsum("tak,ugk->taug", queries, keys) / _KEY_WIDTH**0.5
        pointer = (scores + self.nearness[:, :, distance].permute(2, 0, 3, 1)).flatten(2).softmax(-1)
        arguments = pointer @ glances.flatten(0, 1) + self.argument_prior(context).view(frames, ARGUMENTS, -1)

        clearest = objects.amax(1).repeat(2 if frames == 1 else 1, 1).topk(2, dim=0).values
        seen = self.seen_gain @ clearest + self.seen_together(self.dropout(clearest[0].sigmoid()))
        return GroundingLogits(objects, glances[:, 0], self.actions(context).float(), arguments.float(), seen.float())


def _change(maps: Tensor) -> Tensor:
    """Frames x cells x 2: how far each cell is from the frame before, and from the frame after."""
    step = (maps[1:] - maps[:-1]).flatten(1, 2).abs().mean(-1, dtype=torch.float32) * 4
    edge = step.new_zeros(1, maps.shape[1] * maps.shape[2])
    return torch.stack([torch.cat([edge, step]), torch.cat([step, edge])], dim=-1)
