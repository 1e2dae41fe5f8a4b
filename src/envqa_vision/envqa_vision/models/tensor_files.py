"""Tensors with a JSON description, in one safetensors file. Nothing is ever unpickled."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from envqa.records import InputError

if TYPE_CHECKING:
    import torch

DRAFT_SUFFIX = ".unfinished"
_KEY = "envqa"


def write(path: Path, tensors: Mapping[str, "torch.Tensor"], description: Mapping[str, Any]) -> None:
    """The file appears whole or not at all."""
    from safetensors.torch import save

    tensors = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    text = json.dumps(description)
    data = save(tensors, {_KEY: text, "sha256": _digest(tensors, text)})
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}{DRAFT_SUFFIX}")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def describe(path: Path) -> dict[str, Any]:
    """Reads no tensor, and needs no torch."""
    try:
        with safe_open(path, "numpy") as file:
            description = json.loads((file.metadata() or {}).get(_KEY, "null"))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (SafetensorError, OSError, ValueError) as error:
        raise InputError(f"{path}: cut short, damaged or not a safetensors file ({error})") from None
    if not isinstance(description, dict):
        raise InputError(f"{path}: a safetensors file, but not one that envqa wrote")
    return description


def checksum(path: Path) -> str:
    """As it is recorded, and unchecked. It tells one file from another."""
    describe(path)
    with safe_open(path, "numpy") as file:
        return str(file.metadata().get("sha256"))


def read(path: Path, *, verify: bool = True) -> dict[str, "torch.Tensor"]:
    describe(path)
    with safe_open(path, "pt") as file:
        names, metadata = file.keys(), file.metadata()
        tensors = {name: file.get_tensor(name) for name in names}
    if verify and metadata.get("sha256") != _digest(tensors, metadata[_KEY]):
        raise InputError(f"{path}: damaged: its contents do not match their checksum")
    return tensors


def _digest(tensors: Mapping[str, "torch.Tensor"], text: str) -> str:
    import torch

    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
