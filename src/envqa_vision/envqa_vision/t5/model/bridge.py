"""The paper's bridge: three 1x1 convolutions and a linear layer turn a frame's map into one token."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn


class Bridge(nn.Module):
    def __init__(self, map_shape: Sequence[int], channels: Sequence[int], width: int) -> None:
        super().__init__()
        rows, columns, depth = map_shape
        # With channels last, a 1x1 convolution is a linear layer over cells, which CPUs run faster.
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Linear(before, after), nn.ReLU(), nn.BatchNorm1d(after))
            for before, after in pairwise((depth, *channels))
        )
        self.token = nn.Sequential(nn.Linear(rows * columns * channels[-1], width), nn.ReLU())

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """From frames x rows x columns x channels: frames x width, and the second layer's frames x cells x channels."""
        cells = self.layers[1](self.layers[0](maps.flatten(0, 2)))
        tokens = self.token(self.layers[2](cells).reshape(len(maps), -1))
        return tokens, cells.reshape(len(maps), -1, cells.shape[-1])
