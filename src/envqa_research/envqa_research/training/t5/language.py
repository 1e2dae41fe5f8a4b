"""A trained T5 under a new bridge. It reads only a grounded bridge's beliefs, so the encoder may be any other."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from torch import Tensor

from envqa.records import InputError
from envqa.records.validation import validated
from envqa_vision.models import WEIGHTS, checkpoint, tensor_files
from envqa_vision.t5.model.config import ModelConfig
from envqa_vision.t5.model.network import Network

INCLUDED = "included"
_LABELS = ("actions", "objects")


class TrainedLanguage:
    def __init__(self, name: str, model: ModelConfig) -> None:
        """`name` is a checkpoint's path, or "included". `model` is the one that takes its T5."""
        self._path = WEIGHTS / "t5.safetensors" if name == INCLUDED else Path(name).expanduser()
        card = checkpoint.read_card(self._path, "t5")
        source = validated(card.config, ModelConfig, self._path)
        if not source.grounding:
            raise InputError(f"{self._path}: is not grounded, so its T5 can read no bridge but its own")
        for setting in ("language_model", "lora_rank"):
            if (theirs := getattr(source, setting)) != (ours := getattr(model, setting)):
                raise InputError(f"{self._path}: its {setting} is {theirs}, and the preset's is {ours}")
        self.vocabulary = {kind: card.words(kind, self._path) for kind in (*_LABELS, "question_words")}
        self.object_dropout: float = card.training.get("preset", {}).get("object_dropout", 0.0)
        self._weights = _without_bridge(tensor_files.read(self._path))

    def refuse_other_names(self, labels: Mapping[str, Sequence[str]]) -> None:
        """The model would call such a thing by a wrong name."""
        if unknown := [name for kind in _LABELS for name in labels[kind] if name not in self.vocabulary[kind]]:
            raise InputError(
                f"{self._path}: has no word for {', '.join(unknown)}; set answering in place of language_from"
            )

    def copy_into(self, network: Network) -> None:
        checkpoint.assign(self._weights, _without_bridge(network.trained_weights()), self._path)


def _without_bridge(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: weight for name, weight in weights.items() if not name.startswith("bridge.")}
