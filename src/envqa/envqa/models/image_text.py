"""An image-text model, which puts frames and words into one space: any of transformers' or open_clip's."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from envqa.models.device import choose_device, fast_precision
from envqa.models.hub import loading
from envqa.models.regions import REGIONS
from envqa.records import InputError

OPEN_CLIP = "open_clip:"


class ImageTextModel:
    def __init__(self, name: str, device: str = "auto") -> None:
        """`name` is a Hugging Face model, a folder, or `open_clip:` and what `_OpenClip` takes."""
        on = choose_device(device)
        self._network = _OpenClip(name.removeprefix(OPEN_CLIP), on) if name.startswith(OPEN_CLIP) else _Hub(name, on)

    @torch.inference_mode()
    def of_picture(self, picture: Image.Image) -> NDArray[np.float32]:
        """Unit vectors: first of the whole picture, then of each of REGIONS if the model can give those."""
        return _unit(self._network.of_picture(picture))

    @torch.inference_mode()
    def of_text(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = _unit(self._network.of_text(text))[0]
        return vector


class _Hub:
    def __init__(self, name: str, device: torch.device) -> None:
        from transformers import AutoModel, AutoProcessor

        with loading(name):
            self._processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModel.from_pretrained(
                name, dtype=fast_precision(device), use_safetensors=True, trust_remote_code=False
            ).to(device)
        if not hasattr(self._model, "get_text_features") or not hasattr(self._model, "get_image_features"):
            raise InputError(f"{name!r} is not an image-text model, as SigLIP and CLIP are")

    def of_picture(self, picture: Image.Image) -> Tensor:
        output = self._model.get_image_features(**self._inputs(images=[picture]), return_dict=True)
        if self._model.config.model_type != "siglip":
            return torch.as_tensor(output.pooler_output)
        return torch.cat([output.pooler_output, _pooled(self._model.vision_model.head, output.last_hidden_state)])

    def of_text(self, text: str) -> Tensor:
        length = self._model.config.text_config.max_position_embeddings  # SigLIP was trained on fully padded text
        inputs = self._inputs(text=[text], padding="max_length", truncation=True, max_length=length)
        return torch.as_tensor(self._model.get_text_features(**inputs, return_dict=True).pooler_output)

    def _inputs(self, **given: Any) -> Any:
        return self._processor(**given, return_tensors="pt").to(self._model.device, self._model.dtype)


class _OpenClip:
    def __init__(self, name: str, device: torch.device) -> None:
        """`name` is `ARCHITECTURE/TAG`, `hf-hub:MODEL` or `local-dir:FOLDER`."""
        import open_clip

        architecture, _, tag = (name, "", "") if ":" in name else name.partition("/")
        with loading(open_clip_source(name)):
            self._model, self._prepare = open_clip.create_model_from_pretrained(
                architecture, tag or None, device=device
            )
            self._tokenize = open_clip.get_tokenizer(architecture)
        self._model.eval()
        self._device = device

    def of_picture(self, picture: Image.Image) -> Tensor:
        return torch.as_tensor(self._model.encode_image(self._prepare(picture)[None].to(self._device)))

    def of_text(self, text: str) -> Tensor:
        return torch.as_tensor(self._model.encode_text(self._tokenize([text]).to(self._device)))


def open_clip_source(name: str) -> str:
    """The Hugging Face model, or the folder, that has the weights of this open_clip name."""
    import open_clip

    architecture, _, tag = name.partition("/")
    if source := name.partition(":")[2] or open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return str(source).rstrip("/")
    raise InputError(f"open_clip has no weights {name!r}; name them as in {OPEN_CLIP}ViT-B-32/laion2b_s34b_b79k")


def _pooled(head: Any, patches: Tensor) -> Tensor:
    """SigLIP's own pooling, with its attention held to each region. So sixteen crops cost a fiftieth of one."""
    side = round(patches.shape[1] ** 0.5)
    centres = (torch.arange(side, device=patches.device) + 0.5) / side
    inside = torch.stack(
        [
            (((top < centres) & (centres < bottom))[:, None] & (left < centres) & (centres < right)).flatten()
            for left, top, right, bottom in REGIONS
        ]
    )
    pooled = head.attention(head.probe.expand(1, len(REGIONS), -1), patches, patches, attn_mask=~inside)[0][0]
    return torch.as_tensor(pooled + head.mlp(head.layernorm(pooled)))


def _unit(vectors: Tensor) -> NDArray[np.float32]:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()
