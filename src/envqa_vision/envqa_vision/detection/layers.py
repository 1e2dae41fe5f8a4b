"""The light detector's building blocks."""

from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation


def convolution(channels_in: int, channels_out: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    padding = 0 if kernel == stride else kernel // 2
    block: nn.Sequential = Conv2dNormActivation(channels_in, channels_out, kernel, stride, padding)
    return block


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = convolution(channels, channels)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.branch(maps)  # type: ignore[no-any-return]


def stage(channels_in: int, channels_out: int, blocks: int) -> nn.Sequential:
    """Halves the map's sides."""
    return nn.Sequential(convolution(channels_in, channels_out, 2), *(Residual(channels_out) for _ in range(blocks)))
