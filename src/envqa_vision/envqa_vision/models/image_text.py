"""An image-text model, which puts frames and words into one space: any of transformers' or open_clip's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from transformers import AutoModel

from envqa.records import InputError
from envqa.records.answers import Area
from envqa_vision.models.device import choose_device, mixed_precision, to_device
from envqa_vision.models.hub import expanded, loading
from envqa_vision.models.hub_model import HubModel
from envqa_vision.models.regions import REGIONS, WINDOWS, WINDOWS_A_SIDE

OPEN_CLIP = "open_clip:"
_GPU_BATCH = 8


class ImageTextModel:
    def __init__(self, name: str, device: str = "auto") -> None:
        """`name` is a Hugging Face model, a folder, or `open_clip:` and what `_OpenClip` takes."""
        on = choose_device(device)
        self._network = _OpenClip(name.removeprefix(OPEN_CLIP), on) if name.startswith(OPEN_CLIP) else _Hub(name, on)
        self.batch_size = 1 if on.type == "cpu" else _GPU_BATCH  # a CPU takes seconds over a batch

    @torch.inference_mode()
    def of_pictures(self, pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
        """Each picture's unit vectors: first of the whole, then of each of REGIONS if the model can give those."""
        return _unit(self._network.of_pictures(pictures))

    @torch.inference_mode()
    def of_windows(self, picture: Image.Image) -> NDArray[np.float32]:
        """A unit vector for each of WINDOWS, in rows and columns. Only transformers' SigLIP models have them."""
        assert isinstance(self._network, _Hub)
        return _unit(self._network.of_windows(picture)).reshape(WINDOWS_A_SIDE, WINDOWS_A_SIDE, -1)

    @torch.inference_mode()
    def of_text(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = _unit(self._network.of_text(text))[0]
        return vector


class _Hub(HubModel):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__(AutoModel, name, device)
        if not hasattr(self.network, "get_text_features") or not hasattr(self.network, "get_image_features"):
            raise InputError(f"{name!r} is not an image-text model, as SigLIP and CLIP are")

    def of_pictures(self, pictures: Sequence[Image.Image]) -> Tensor:
        output = self.network.get_image_features(**self.inputs(images=list(pictures)), return_dict=True)
        vectors = [output.pooler_output[:, None]]
        if self.network.config.model_type == "siglip":
            vectors.append(_pooled(self.network.vision_model.head, output.last_hidden_state, REGIONS))
        return torch.cat(vectors, dim=1)

    def of_windows(self, picture: Image.Image) -> Tensor:
        output = self.network.get_image_features(**self.inputs(images=[picture]), return_dict=True)
        return _pooled(self.network.vision_model.head, output.last_hidden_state, WINDOWS)

    def of_text(self, text: str) -> Tensor:
        length = self.network.config.text_config.max_position_embeddings  # SigLIP was trained on fully padded text
        inputs = self.inputs(text=[text], padding="max_length", truncation=True, max_length=length)
        return torch.as_tensor(self.network.get_text_features(**inputs, return_dict=True).pooler_output)


class _OpenClip:
    def __init__(self, name: str, device: torch.device) -> None:
        """`name` is `ARCHITECTURE/TAG`, `hf-hub:MODEL` or `local-dir:FOLDER`."""
        import open_clip

        architecture, _, tag = (expanded(name), "", "") if ":" in name else name.partition("/")
        with loading(open_clip_source(name)):
            self._model, self._prepare = open_clip.create_model_from_pretrained(
                architecture, tag or None, device=device
            )
            self._tokenize = open_clip.get_tokenizer(architecture)
        self._model.eval()
        self._device = device

    def of_pictures(self, pictures: Sequence[Image.Image]) -> Tensor:
        pixels = to_device(torch.stack([self._prepare(picture) for picture in pictures]), self._device)
        with mixed_precision(self._device):
            return torch.as_tensor(self._model.encode_image(pixels))[:, None]

    def of_text(self, text: str) -> Tensor:
        with mixed_precision(self._device):
            return torch.as_tensor(self._model.encode_text(self._tokenize([text]).to(self._device)))


def open_clip_source(name: str) -> str:
    """The Hugging Face model, or the folder, that has the weights of this open_clip name."""
    import open_clip

    architecture, _, tag = name.partition("/")
    if source := name.partition(":")[2] or open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return str(source).rstrip("/")
    raise InputError(f"open_clip has no weights {name!r}; name them as in {OPEN_CLIP}ViT-B-32/laion2b_s34b_b79k")


def _pooled(head: Any, patches: Tensor, regions: Sequence[Area]) -> Tensor:
    """SigLIP's own pooling, with its attention held to each region. So sixteen crops cost a fiftieth of one."""
    side = round(patches.shape[1] ** 0.5)
    centres = (torch.arange(side, device=patches.device) + 0.5) / side
    inside = torch.stack(
        [
            (((top < centres) & (centres < bottom))[:, None] & (left < centres) & (centres < right)).flatten()
            for left, top, right, bottom in regions
        ]
    )
    probes = head.probe.expand(len(patches), len(regions), -1)
    pooled = head.attention(probes, patches, patches, attn_mask=~inside)[0]
    return torch.as_tensor(pooled + head.mlp(head.layernorm(pooled)))


def _unit(vectors: Tensor) -> NDArray[np.float32]:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()
