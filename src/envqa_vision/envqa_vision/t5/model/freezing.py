"""T5's weights, laid out for serving."""

from typing import Any

import torch
from torch import Tensor, nn

_READ_DIRECTLY = ("EncDecAttention.k", "EncDecAttention.v")  # by GreedyDecoder


@torch.no_grad()
def frozen(t5: Any, precision: torch.dtype) -> Any:
    """With its adapters merged. It is changed in place, and can no longer be trained."""
    for name, module in list(t5.named_modules()):
        if hasattr(module, "base_layer"):
            module.merge()
            t5.set_submodule(name, module.base_layer)
    for name, module in list(t5.named_modules()):
        if isinstance(module, nn.Linear):
            # Never float16, in which T5's activations overflow.
            weight = module.weight.to(torch.bfloat16 if precision is torch.bfloat16 else torch.float32)
            module.weight = nn.Parameter(weight)
            if not name.startswith("encoder") and not name.endswith(_READ_DIRECTLY) and _can_be_packed(weight):
                t5.set_submodule(name, _PackedLinear(weight))
    return t5.eval().requires_grad_(False)


def _can_be_packed(weight: Tensor) -> bool:
    has_operators = torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    return bool(has_operators and weight.is_cpu and weight.dtype is torch.float32)


class _PackedLinear(nn.Module):
    """For the decoder's few rows, a CPU spends half of a product on laying out the matrix. This does that once.

    The operators are those that `torch.compile` would choose, which needs a compiler and a minute.
    """

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach())

    def forward(self, rows: Tensor) -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self.weight, None, "none", [], "")
        return product
