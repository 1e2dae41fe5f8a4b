"""A checkpoint: a model's trained weights with its configuration, the frames that it knows and its scores.

Pretrained weights that training left alone are not in it. They are loaded by the names in the configuration.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envqa.records import InputError
from envqa.records.validation import validated
from envqa_vision.models import tensor_files

if TYPE_CHECKING:
    import torch

FORMAT_VERSION = 1
DETECTOR = "detector.safetensors"


@dataclass(frozen=True, kw_only=True)
class Card:
    model: str  # the answerer that it is for
    config: dict[str, Any]
    frames: list[str]  # the renderers of the training frames; "" is a real camera
    vocabulary: dict[str, list[str]]  # what the model took from its training data, such as its labels
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    def words(self, kind: str, path: Path) -> list[str]:
        """One list of the vocabulary. `path` is the checkpoint's, for the error."""
        if (words := self.vocabulary.get(kind)) is None:
            raise InputError(f"{path}: the checkpoint does not list its {kind.replace('_', ' ')}")
        return words


def save(path: Path, card: Card, weights: Mapping[str, "torch.Tensor"]) -> None:
    tensor_files.write(path, weights, {"format": FORMAT_VERSION, **asdict(card)})


def read_card(path: Path, model: str) -> Card:
    description = tensor_files.describe(path)
    version = description.pop("format", None)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: has format {version}, and this envqa reads up to {FORMAT_VERSION}; upgrade envqa")
    card = validated(description, Card, f"{path}: not a checkpoint")
    if card.model != model:
        raise InputError(f"{path}: a checkpoint for {card.model!r}, not for {model!r}")
    return card


def detector_beside(path: Path, card: Card) -> Path:
    """The one that the checkpoint's model was trained over. Another's features would mean nothing to it."""
    if not (checksums := card.words("detector", path)):
        raise InputError(
            f"{path}: was trained on Env-QA's own features, and cannot look at frames without their detector"
        )
    beside = path.with_name(DETECTOR)
    if not beside.exists() or tensor_files.checksum(beside) not in checksums:
        raise InputError(f"{path}: {beside} is not the detector that it was trained over; keep a run's files together")
    return beside


def load_weights(path: Path, into: Mapping[str, "torch.Tensor"]) -> None:
    """Fill exactly these tensors from the checkpoint."""
    assign(tensor_files.read(path), into, path)


def assign(weights: Mapping[str, "torch.Tensor"], into: Mapping[str, "torch.Tensor"], path: Path) -> None:
    if odd := sorted(weights.keys() ^ into.keys()):
        verb = "lacks" if odd[0] in into else "has no use for"
        raise InputError(f"{path}: does not match its configuration: it {verb} {odd[0]} ({len(odd)} such weights)")
    for name, tensor in into.items():
        if weights[name].shape != tensor.shape:
            shapes = f"{tuple(weights[name].shape)}, not {tuple(tensor.shape)}"
            raise InputError(f"{path}: does not match its configuration: {name} is {shapes}")
    for name, tensor in into.items():
        tensor.data.copy_(weights[name])
