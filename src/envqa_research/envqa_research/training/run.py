"""What every model's training run does alike: split the rooms, resume, train and write the checkpoint."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

import torch
from accelerate import Accelerator
from msgspec import to_builtins
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from envqa.records.validation import Settings
from envqa.workers import HERE, Workers
from envqa_research.training.data.cache import E
from envqa_research.training.data.splits import refuse_overlap, split_by_room
from envqa_research.training.loop import Phase, Trainer
from envqa_research.training.state import Position, RunState
from envqa_vision.models import checkpoint
from envqa_vision.models.device import mixed_precision


@dataclass(frozen=True, kw_only=True)
class Request:
    """What `envqa train` was asked."""

    data: Sequence[Path]
    out: Path
    cache: Path
    tests: Sequence[Path] = ()  # each is scored on its own, once training is over
    per_type: int = 1  # questions of each type for a test episode
    seed: int = 0
    replays: Sequence[Path] = ()  # for t5: bags of ALFRED's trajectories, which tell what was in view
    detector: Path | None = None  # for the models over a detector; None: the one that is shipped
    workers: Workers = HERE  # who fills the cache


class Run(Generic[E]):
    def __init__(
        self,
        request: Request,
        preset: Any,
        episodes: Sequence[E],
        tests: Mapping[str, Sequence[E]],
        accelerator: Accelerator,
        split: tuple[list[E], list[E]] | None = None,
    ) -> None:
        """Every preset has `held_out_share` and `save_seconds`. `split` is for data that come split already."""
        refuse_overlap(episodes, tests)
        self.learning, self.held_out = split or split_by_room(episodes, preset.held_out_share, request.seed)
        self._request, self._preset, self._accelerator = request, preset, accelerator
        self._position = Position()
        self._recipe = {  # what must not change in the middle of a run
            "settings": json.loads(json.dumps(to_builtins(preset) | {"save_seconds": 0})),
            "seed": request.seed,
            "episodes": hashlib.sha256(" ".join(episode.file.name for episode in episodes).encode()).hexdigest(),
            "processes": accelerator.num_processes,
        }

    def fit(self, weights: Mapping[str, Tensor], phases: Sequence[Phase]) -> None:
        """Resumes the run in the request's folder, if there is one."""
        request, accelerator = self._request, self._accelerator
        state = RunState(request.out, weights, self._recipe)
        with (
            SummaryWriter(request.out / "curves") if accelerator.is_main_process else contextlib.nullcontext() as curves
        ):
            Trainer(accelerator, state, curves, request.seed, self._preset.save_seconds).train(phases)
        self._position = state.position

    def save(
        self,
        model: str,
        config: Settings,
        vocabulary: dict[str, list[str]],
        weights: Mapping[str, Tensor],
        scores: dict[str, Any],
    ) -> checkpoint.Card:
        card = checkpoint.Card(
            model=model,
            config=to_builtins(config),
            frames=sorted({episode.renderer for episode in self.learning}),
            vocabulary=vocabulary,
            training={
                "preset": to_builtins(self._preset),
                "seed": self._request.seed,
                "episodes": len(self.learning),
                "held_out_rooms": sorted({episode.scene for episode in self.held_out}),
                "processes": self._accelerator.num_processes,
                "device": self._accelerator.device.type,
                "seconds": round(self._position.seconds),
                "history": self._position.history,
            },
            scores=scores,
        )
        if self._accelerator.is_main_process:
            checkpoint.save(checkpoint_in(self._request.out, model), card, weights)
        return card


def checkpoint_in(folder: Path, model: str) -> Path:
    return folder / f"{model}.safetensors"


def halved(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """In half precision, for a small checkpoint. The originals are rounded too, so as to be scored as loaded."""
    largest = torch.finfo(torch.half).max
    halves = {
        name: weight.half() if weight.is_floating_point() and weight.abs().max() < largest else weight
        for name, weight in weights.items()
    }
    for name, weight in weights.items():
        weight.data.copy_(halves[name])
    return halves


@contextlib.contextmanager
def judging(model: nn.Module, accelerator: Accelerator) -> Iterator[None]:
    model.eval()
    with torch.no_grad(), mixed_precision(accelerator.device):
        yield
