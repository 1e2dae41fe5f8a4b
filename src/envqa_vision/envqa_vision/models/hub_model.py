"""A transformers model with its processor. Only safetensors are loaded, and no code of the model's own."""

from typing import Any

import torch
from transformers import AutoProcessor

from envqa_vision.models.device import fast_precision, to_device
from envqa_vision.models.hub import expanded, loading


class HubModel:
    def __init__(self, kind: Any, name: str, device: torch.device) -> None:
        """`kind` is one of transformers' Auto classes, and `name` a Hugging Face model or a folder."""
        source = expanded(name)
        with loading(name):
            self.processor = AutoProcessor.from_pretrained(source, trust_remote_code=False)
            self.network = kind.from_pretrained(
                source, dtype=fast_precision(device), use_safetensors=True, trust_remote_code=False
            ).to(device)

    def inputs(self, **given: Any) -> Any:
        """What the processor makes of pictures or text, on the network's device and in its precision."""
        inputs, device = self.processor(**given, return_tensors="pt"), self.network.device
        inputs.update({name: to_device(value, device) for name, value in inputs.items() if torch.is_tensor(value)})
        return inputs.to(device, self.network.dtype)
