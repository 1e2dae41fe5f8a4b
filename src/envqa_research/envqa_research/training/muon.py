"""Muon (Jordan et al., 2024), which steps along each weight matrix's orthogonalised momentum.

`torch.optim.Muon` takes neither convolutions nor vectors, and works in bfloat16. On a CPU that has to emulate that, its
step takes over twenty times as long as this one, and four times as long as the detector's forward and backward pass.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_NARROWEST = 16  # a matrix with a shorter side is a head or an embedding
_MOMENTUM, _SECOND_MOMENTUM = 0.9, 0.99


class Muon(torch.optim.Optimizer):
    """Vectors and narrow matrices get Adam's step. Both steps are as long, so one learning rate serves."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if (gradient := weight.grad) is None:
                continue
            state = self.state[weight]
            momentum = state.setdefault("momentum", torch.zeros_like(weight)).lerp_(gradient, 1 - _MOMENTUM)
            if weight.ndim > 1 and min(len(weight), weight[0].numel()) >= _NARROWEST:
                direction = _orthogonalised(gradient.lerp(momentum, _MOMENTUM).flatten(1)).reshape(weight.shape)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
            else:
                count = state.setdefault("step", torch.zeros(())).add_(1).item()
                square = state.setdefault("square", torch.zeros_like(weight)).lerp_(gradient**2, 1 - _SECOND_MOMENTUM)
                spread = (square / (1 - _SECOND_MOMENTUM**count)).sqrt_().add_(1e-8)
                direction = momentum / (1 - _MOMENTUM**count) / spread
            weight.sub_(direction, alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    # The iteration multiplies the matrix from the left, so it can be run on the small square alone.
    gram, factor = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    for _ in range(_ITERATIONS):
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        polynomial.diagonal().add_(linear)
        gram, factor = polynomial @ gram @ polynomial, polynomial @ factor
    return factor @ matrix * (0.2 * matrix.shape[1] ** 0.5)  # type: ignore[no-any-return]
