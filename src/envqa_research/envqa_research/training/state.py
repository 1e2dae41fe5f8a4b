"""Where a run stands, saved so that it goes on after `kill -9` as if nothing had happened."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from envqa.records import InputError
from envqa_vision.models import checkpoint, tensor_files

FILE_NAME = "state.safetensors"


@dataclass
class Position:
    phase: int = 0
    epoch: int = 0
    batch: int = 0  # the next one of the epoch
    step: int = 0  # of the optimiser, within the phase
    plateaus: int = 0
    stale_epochs: int = 0
    best: dict[str, float] = field(default_factory=dict)  # the held-out figures of the phase's best epoch
    history: list[dict[str, Any]] = field(default_factory=list)  # those of every epoch of every phase
    seconds: float = 0.0


class RunState:
    """Accelerate's own checkpoints pickle the optimiser, so this one is kept by hand, in safetensors."""

    def __init__(self, folder: Path, weights: Mapping[str, Tensor], recipe: Mapping[str, Any]) -> None:
        """A saved run is resumed only with the same `recipe`, which is JSON data."""
        self._path = folder / FILE_NAME
        self._weights = weights
        self._recipe = recipe
        self._moments: dict[str, Tensor] = {}
        self.position = Position()
        self.best_weights: dict[str, Tensor] = {}
        for draft in folder.glob(f".*{tensor_files.DRAFT_SUFFIX}"):  # a killed run's
            draft.unlink(missing_ok=True)
        if self._path.exists():
            self._load()

    def note_best(self) -> None:
        self.best_weights = {name: weight.detach().cpu().clone() for name, weight in self._weights.items()}

    def return_to_best(self) -> None:
        checkpoint.assign(self.best_weights, self._weights, self._path)

    def restore(self, optimiser: torch.optim.Optimizer) -> None:
        moments: dict[int, dict[str, Tensor]] = {}
        for name, tensor in self._moments.items():
            index, kind = name.split("/")
            moments.setdefault(int(index), {})[kind] = tensor
        optimiser.load_state_dict({"state": moments, "param_groups": optimiser.state_dict()["param_groups"]})
        self._moments = {}

    def save(self, optimiser: torch.optim.Optimizer | None) -> None:
        states = optimiser.state_dict()["state"] if optimiser else {}
        moments = {f"{index}/{kind}": tensor for index, state in states.items() for kind, tensor in state.items()}
        groups = {"now": self._weights, "best": self.best_weights, "optimiser": moments}
        tensors = {f"{group}:{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
        tensor_files.write(self._path, tensors, {"recipe": self._recipe, "position": asdict(self.position)})

    def _load(self) -> None:
        description = tensor_files.describe(self._path)
        if changed := [
            name for name, value in self._recipe.items() if description.get("recipe", {}).get(name) != value
        ]:
            raise InputError(f"{self._path}: a run with other {' and '.join(changed)}; choose another --out")
        groups: dict[str, dict[str, Tensor]] = {"now": {}, "best": {}, "optimiser": {}}
        for key, tensor in tensor_files.read(self._path).items():
            group, name = key.split(":", 1)
            groups[group][name] = tensor
        checkpoint.assign(groups["now"], self._weights, self._path)
        self.position = Position(**description["position"])
        self.best_weights, self._moments = groups["best"], groups["optimiser"]
