"""One training run of DeChant's model, from folders of episodes to a scored checkpoint."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch.utils.tensorboard import SummaryWriter

from envqa.benchmark.dechant.scores import bleu, words
from envqa.ingest.bags import find_bags
from envqa.models import checkpoint
from envqa.models.device import fast_precision, mixed_precision
from envqa.models.t5.grounding import GroundedBridge
from envqa.models.t5.network import Network
from envqa.records import InputError
from envqa.training.data_set import cached_episodes, split_by_room
from envqa.training.feature_cache import CachedEpisode, FeatureCache
from envqa.training.loop import Phase, Trainer
from envqa.training.state import RunState
from envqa.training.t5 import scoring
from envqa.training.t5.answering_phase import AnsweringPhase
from envqa.training.t5.grounding_phase import GroundingPhase, label_vocabulary
from envqa.training.t5.preset import Preset

CHECKPOINT = "t5.safetensors"


@dataclass(frozen=True, kw_only=True)
class Run:
    preset: Preset
    data: Sequence[Path]
    tests: Sequence[Path]  # each is scored on its own, once training is over
    replays: Sequence[Path]  # bags of ALFRED's trajectories, for the objects that were in view
    cache: Path
    per_type: int  # questions of each type for a test episode
    seed: int = 0


def encode(run: Run, accelerator: Accelerator) -> tuple[list[CachedEpisode], dict[str, list[CachedEpisode]]]:
    """The training episodes, and each test set's."""
    replays = {bag.name: bag for bag in find_bags(run.replays)}
    model = run.preset.model
    cache = FeatureCache(run.cache, model.encoder, model.selection, accelerator.device, replays)
    tests = {path.resolve().name: cached_episodes([path], cache, strict=True) for path in run.tests}
    return cached_episodes(run.data, cache), tests


def train(run: Run, out: Path, accelerator: Accelerator) -> checkpoint.Card:
    """Resumes the run in `out`, if there is one."""
    bleu([""], [""])  # a missing extra should not wait for the end of the run
    episodes, tests = encode(run, accelerator)
    _refuse_overlap(episodes, tests)
    learning, held_out = split_by_room(episodes, run.preset.held_out_share, run.seed)
    vocabulary = label_vocabulary(learning) if run.preset.grounding else {}
    torch.manual_seed(run.seed)
    network = Network(run.preset.model, learning[0].maps().shape[1:], vocabulary)
    network.place(accelerator.device, fast_precision(accelerator.device))

    phases: list[Phase] = [AnsweringPhase(network, run.preset, learning, held_out)]
    if run.preset.grounding and isinstance(network.bridge, GroundedBridge):
        phases.insert(0, GroundingPhase(network.bridge, run.preset.grounding, vocabulary, learning, held_out))
    state = RunState(out, network.trained_weights(), _recipe(run, episodes, accelerator))
    with SummaryWriter(out / "curves") if accelerator.is_main_process else contextlib.nullcontext() as curves:
        Trainer(accelerator, state, curves, run.seed, run.preset.save_seconds).train(phases)

    # Scored as it will be loaded. Small checkpoints matter only where T5 itself is left out.
    weights = network.trained_weights()
    if run.preset.model.lora_rank:
        weights = {name: weight.half() if weight.is_floating_point() else weight for name, weight in weights.items()}
        checkpoint.assign(weights, network.trained_weights(), out / CHECKPOINT)
    with torch.no_grad(), mixed_precision(accelerator.device):
        scores = {name: scoring.report(network.eval(), members, run.per_type) for name, members in tests.items()}
    card = checkpoint.Card(
        model="t5",
        config=asdict(run.preset.model),
        frames=sorted({episode.renderer for episode in learning}),
        vocabulary=vocabulary | {"question_words": _question_words(episodes)},
        training={
            "preset": asdict(run.preset),
            "seed": run.seed,
            "episodes": len(learning),
            "held_out_rooms": sorted({episode.scene for episode in held_out}),
            "processes": accelerator.num_processes,
            "device": accelerator.device.type,
            "seconds": round(state.position.seconds),
            "history": state.position.history,
        },
        scores=scores,
    )
    if accelerator.is_main_process:
        checkpoint.save(out / CHECKPOINT, card, weights)
    return card


def _refuse_overlap(episodes: Sequence[CachedEpisode], tests: dict[str, list[CachedEpisode]]) -> None:
    labels = {episode.label for episode in episodes}
    for name, members in tests.items():
        if shared := next((episode.label for episode in members if episode.label in labels), None):
            raise InputError(f"{name}: the test episode {shared} is among the training episodes")


def _recipe(run: Run, episodes: Sequence[CachedEpisode], accelerator: Accelerator) -> dict[str, Any]:
    """What must not change in the middle of a run."""
    return {
        "settings": json.loads(json.dumps(asdict(replace(run.preset, save_seconds=0)))),
        "seed": run.seed,
        "episodes": hashlib.sha256(" ".join(episode.file.name for episode in episodes).encode()).hexdigest(),
        "processes": accelerator.num_processes,
    }


def _question_words(episodes: Sequence[CachedEpisode]) -> list[str]:
    """A question with any other word is one that the model has not been taught."""
    return sorted({word for e in episodes for q in scoring.questions_about(e, per_type=20) for word in words(q.text)})
