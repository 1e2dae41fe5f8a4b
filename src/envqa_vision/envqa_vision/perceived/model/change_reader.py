"""Acts from how each frame differs from the last. It is shown no picture, so it cannot learn one renderer's look."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from envqa_vision.detection.changes import Layer
from envqa_vision.models.device import in_float32

_LAGS = (2, 3)  # frames. A door that is shut again undoes the change of two or three frames ago.
_MAPS = Layer.COLOUR + 2 + len(_LAGS)
_SINGLES = 5
_CODA = 2  # blank rows after the last frame, so that an episode ends alike alone and in a batch


class ChangeInputs(NamedTuple):
    """A row a frame."""

    maps: Tensor
    singles: Tensor


def change_inputs(cells: Tensor, stillness: Tensor, gains: Tensor) -> ChangeInputs:
    cells = cells.float()
    colours = cells[:, Layer.COLOUR :]
    totals = functional.pad(colours, (0, 0, 0, 0, 0, 0, max(_LAGS), 0)).cumsum(0)
    since = [(totals - totals.roll(lag, 0))[max(_LAGS) :].abs().amax(1, keepdim=True) for lag in _LAGS]
    shifts = torch.cat([colours.mean(1, keepdim=True), colours.abs().amax(1, keepdim=True), *since], dim=1)
    maps = torch.cat([cells[:, : Layer.COLOUR].sqrt(), (10 * shifts).tanh()], dim=1)
    changed = (cells[:, Layer.CHANGED].mean((1, 2)) + 1e-4).log() / 4 + 1
    singles = [2 * stillness - 1, (5 * gains).tanh(), (10 * gains).abs().tanh(), changed, torch.ones_like(gains)]
    return ChangeInputs(maps.half(), torch.stack(singles, dim=1))


class ChangeReader(nn.Module):
    def __init__(self, width: int, dropout: float, acts: int, outputs: int) -> None:
        super().__init__()
        self.surprises: Tensor  # as `likeliest_acts` takes them
        self.register_buffer("surprises", torch.zeros(2, acts, 2, acts))
        self.maps = nn.Sequential(
            nn.Conv2d(_MAPS, 24, 4, 2, 1),
            nn.ReLU(),
            nn.Conv2d(24, 32, 3, 2, 1),
            nn.ReLU(),
            nn.Conv2d(32, 32, 3, 2, 1),
            nn.ReLU(),
        ).to(memory_format=torch.channels_last)
        self.frame = nn.Sequential(nn.Linear(32 * 17 + _SINGLES, width), nn.LayerNorm(width), nn.GELU())
        self.drop = nn.Dropout(dropout)
        self.across = nn.LSTM(width, width // 2, num_layers=2, bidirectional=True, batch_first=True)
        self.heads = nn.Linear(width + 2 * (width // 2), outputs)

    def forward(self, batch: Sequence[ChangeInputs]) -> list[Tensor]:
        """Each episode's logits, a row a frame."""
        # A CPU's bfloat16 autocast refuses to join float16.
        maps, singles = (torch.cat([part.float() for part in column]) for column in zip(*batch, strict=True))
        seen, lengths = self.maps(maps.contiguous(memory_format=torch.channels_last)), [len(b.maps) for b in batch]
        rows = self.drop(self.frame(torch.cat([seen.flatten(1), seen.amax((2, 3)), singles], dim=1)))
        padded = functional.pad(pad_sequence(list(rows.split(lengths)), batch_first=True), (0, 0, 0, _CODA))
        logits = self.heads(self.drop(torch.cat([padded, in_float32(self.across, padded)[0]], dim=2))).float()
        return [own[:length] for own, length in zip(logits, lengths, strict=True)]
