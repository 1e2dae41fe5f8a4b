"""The training loop, on Accelerate: the same code runs on a CPU, a GPU or several machines."""

import contextlib
import sys
import time
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from envqa.records import InputError
from envqa_research.training.muon import Muon
from envqa_research.training.schedule import Schedule
from envqa_research.training.state import Position, RunState
from envqa_vision.models.device import mixed_precision


class Phase(nn.Module):
    """One objective. Its parameters that require a gradient after `begin` are the ones trained."""

    name: str
    schedule: Schedule

    def begin(self) -> None:
        """Freeze and thaw parameters."""

    def examples(self, rng: Random) -> Sequence[Any]:
        """An epoch's, in order."""
        raise NotImplementedError

    def forward(self, batch: Sequence[Any]) -> Tensor:
        """The loss."""
        raise NotImplementedError

    def held_out_figures(self) -> dict[str, float]:
        """The best epoch is the one with the highest "score"."""
        raise NotImplementedError


class Trainer:
    def __init__(
        self, accelerator: Accelerator, state: RunState, curves: SummaryWriter | None, seed: int, save_seconds: float
    ) -> None:
        self._accelerator, self._state, self._curves = accelerator, state, curves
        self._seed, self._save_seconds = seed, save_seconds
        self._saved = time.monotonic()

    def train(self, phases: Sequence[Phase]) -> None:
        """Afterwards the weights are those of the last phase's best epoch."""
        while (position := self._state.position).phase < len(phases):
            self._run_phase(phases[position.phase], position)
            self._state.return_to_best()
            self._state.position = Position(position.phase + 1, history=position.history, seconds=position.seconds)
            self._save(None)

    def _run_phase(self, phase: Phase, position: Position) -> None:
        phase.begin()
        trained = [weight for weight in phase.parameters() if weight.requires_grad]
        kind = Muon if phase.schedule.optimiser == "muon" else partial(torch.optim.AdamW, fused=True)
        optimiser = kind(trained, weight_decay=phase.schedule.weight_decay)
        self._state.restore(optimiser)
        # It is in place already. Moving it to "cpu:0" would copy the tensors, and the state would save the old ones.
        shared = self._accelerator.prepare_model(phase, device_placement=False)
        while position.epoch < phase.schedule.epochs:
            phase.train()
            self._run_epoch(phase, shared, optimiser, position)
            phase.eval()
            with torch.no_grad(), mixed_precision(self._accelerator.device):
                self._judge(phase, phase.held_out_figures(), position)
            position.epoch, position.batch = position.epoch + 1, 0
            self._save(optimiser)

    def _run_epoch(self, phase: Phase, shared: nn.Module, optimiser: torch.optim.Optimizer, position: Position) -> None:
        schedule, accelerator = phase.schedule, self._accelerator
        batches = self._own_batches(phase, position.epoch)
        title = f"{phase.name}, epoch {position.epoch + 1} of {schedule.epochs}"
        hidden = None if accelerator.is_main_process else True
        with tqdm(desc=title, total=len(batches), initial=position.batch, leave=False, disable=hidden) as bar:
            while position.batch < len(batches):
                group = batches[position.batch : position.batch + schedule.batches_per_step]
                done = (position.epoch + position.batch / len(batches)) / schedule.epochs
                optimiser.param_groups[0]["lr"] = schedule.rate(position.step, done, position.plateaus)
                # Seeded by position, so that a resumed run draws what an unbroken one would.
                place = f"{self._seed} {phase.name} {position.step} {accelerator.process_index}"
                torch.manual_seed(Random(place).getrandbits(63))
                loss = self._step(shared, optimiser, group, schedule)
                position.batch, position.step = position.batch + len(group), position.step + 1
                self._plot(phase, {"loss": loss, "learning rate": optimiser.param_groups[0]["lr"]}, position.step)
                bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
                bar.update(len(group))
                if time.monotonic() - self._saved > self._save_seconds:
                    self._save(optimiser)

    def _own_batches(self, phase: Phase, epoch: int) -> list[Sequence[Any]]:
        """Every process gets as many, the last few coming round again if need be."""
        examples, size = phase.examples(Random(f"{self._seed} {phase.name} {epoch}")), phase.schedule.batch_size
        batches = [examples[start : start + size] for start in range(0, len(examples), size)]
        processes = self._accelerator.num_processes
        rounds = -(-len(batches) // processes)
        return [batches[(turn * processes + self._accelerator.process_index) % len(batches)] for turn in range(rounds)]

    def _step(
        self, shared: nn.Module, optimiser: torch.optim.Optimizer, group: Sequence[Any], schedule: Schedule
    ) -> float:
        total = 0.0
        for batch in group:
            with contextlib.nullcontext() if batch is group[-1] else self._accelerator.no_sync(shared):
                with mixed_precision(self._accelerator.device):
                    loss = shared(batch) / len(group)
                self._accelerator.backward(loss)
            total += loss.item()
        if not total < float("inf"):
            raise InputError(f"the loss became {total}; lower the learning rate, and choose another --out")
        if schedule.max_gradient_norm:
            nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], schedule.max_gradient_norm, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        return total

    def _judge(self, phase: Phase, figures: dict[str, float], position: Position) -> None:
        position.history.append({"phase": phase.name, "epoch": position.epoch + 1, **figures})
        position.stale_epochs += 1
        if not position.best or figures["score"] > position.best["score"]:
            position.best, position.stale_epochs = figures, 0
            self._state.note_best()
        elif position.stale_epochs >= phase.schedule.plateau_epochs:
            position.plateaus, position.stale_epochs = position.plateaus + 1, 0
        self._plot(phase, {f"held out {name}": value for name, value in figures.items()}, position.step)
        if self._accelerator.is_main_process:
            line = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
            print(f"{phase.name}, epoch {position.epoch + 1}, held-out rooms: {line}", file=sys.stderr)

    def _plot(self, phase: Phase, values: dict[str, float], step: int) -> None:
        for name, value in values.items() if self._curves else ():
            self._curves.add_scalar(f"{phase.name}/{name}", value, step)  # type: ignore[union-attr]

    def _save(self, optimiser: torch.optim.Optimizer | None) -> None:
        self._state.position.seconds += time.monotonic() - self._saved
        self._saved = time.monotonic()
        if self._accelerator.is_main_process:
            self._state.save(optimiser)
