"""The change reader's objective: each frame's act and its step."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from envqa.ithor.actions import Action
from envqa_research.training.data.traces import TracedClip
from envqa_research.training.loop import Phase
from envqa_research.training.perceived.labels import IGNORED, ActLabel, number_of, verbs_of
from envqa_research.training.schedule import Schedule
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.detection.changes import GRID, Layer
from envqa_vision.perceived.model.acts import RELEASING, TAKING
from envqa_vision.perceived.model.change_reader import ChangeInputs, change_inputs
from envqa_vision.perceived.model.glances import bump
from envqa_vision.perceived.model.story_builder import StoryBuilder

_EDGES = slice(Layer.EDGES_BEFORE, Layer.COLOUR)
_DIFFERENCES = [Layer.CHANGED, Layer.STRENGTH, *range(Layer.COLOUR, Layer.COLOUR + 3)]
_MAY_BE_FAINT = (Action.SLICE, Action.TURN_ON, Action.TURN_OFF)
_SMOOTHING = 0.02
_ORDER, _MOST_SURPRISE = 0.5, 3.0  # the weight of the order of acts against what the frames show, and its most nats

Labelled = tuple[TracedClip, Sequence[ActLabel]]


class _Shown(NamedTuple):
    inputs: ChangeInputs
    labels: Tensor  # a row a frame: its act, its step and its two flags


class ChangePhase(Phase):
    name = "changes"

    def __init__(
        self, builder: StoryBuilder, schedule: Schedule, examples: Sequence[Labelled], held_out: Sequence[Labelled]
    ) -> None:
        super().__init__()
        self.reader, self.schedule, self._examples, self._held_out = builder.changes, schedule, examples, held_out
        self._words, self._device, self._read = builder.vocabulary, builder.detector.device, builder.reading
        self.reader.surprises.copy_(_surprises([acts for _, acts in examples], self._words.acts))

    def begin(self) -> None:
        self.requires_grad_(True)

    def examples(self, rng: Random) -> Sequence[Labelled]:
        return rng.sample(self._examples, len(self._examples))

    def forward(self, batch: Sequence[Labelled]) -> Tensor:
        shown = [self._disturbed(*example) for example in batch]
        logits = torch.cat(self.reader([ChangeInputs(*(c.to(self._device) for c in each.inputs)) for each in shown]))
        labels = torch.cat([each.labels for each in shown]).to(self._device)
        acts, steps, flags = logits.split([len(self._words.acts), len(self._words.steps), 2], dim=1)
        is_act = labels[:, 0] > 0
        return (
            functional.cross_entropy(acts, labels[:, 0], reduction="sum", label_smoothing=_SMOOTHING / 10)
            + 0.5 * functional.cross_entropy(steps, labels[:, 1], reduction="sum", label_smoothing=_SMOOTHING)
            + functional.binary_cross_entropy_with_logits(flags[is_act], labels[is_act, 2:].float(), reduction="sum")
        ) / (10 * len(batch))

    def held_out_figures(self) -> dict[str, float]:
        """The F1 of acts with their steps, and the share of episodes that have all of them right."""
        rows = pooled([self._marks(*example) for example in own_share(self._held_out)])
        verbs, episodes = (
            2 * sum(row[0] for row in rows) / max(sum(row[1] for row in rows), 1),
            fmean(r[2] for r in rows),
        )
        return {"score": (verbs + episodes) / 2, "verbs": verbs, "episodes": episodes}

    def _marks(self, clip: TracedClip, acts: Sequence[ActLabel]) -> tuple[int, int, bool]:
        told = {verb[:4] for verb in self._read(change_inputs(*clip.trace()[:3])).verbs}
        true = {verb[:4] for verb in verbs_of(acts)}
        return len(told & true), len(told) + len(true), told == true

    def _disturbed(self, clip: TracedClip, acts: Sequence[ActLabel]) -> _Shown:
        """As another renderer might have shown it: with other edges, shadows and fainter changes, and shorter walks."""
        rng, (cells, stillness, gains, _) = Random(torch.randint(2**62, ()).item()), clip.trace()
        labels = torch.tensor([0, IGNORED, 0, 0]).repeat(len(cells), 1)
        for act in acts:
            words = number_of(self._words.acts, act.act), number_of(self._words.steps, act.step)
            labels[act.frame] = torch.tensor([*words, act.begins, act.follows_a_walk])
        is_act = labels[:, 0] != 0
        is_kept = is_act | is_act.roll(-1) | (torch.rand(len(cells)) < rng.uniform(0.15, 0.7))
        is_kept[0] = True
        cells, rows = cells[is_kept].float(), (is_kept.cumsum(0) - 1).tolist()
        cells[:, _EDGES] = (cells[:, _EDGES] * rng.uniform(0.5, 1.6)).clamp(max=1)
        cells[:, [Layer.STRENGTH, *_DIFFERENCES[2:]]] *= rng.uniform(0.6, 1.3)
        for act in acts:
            if act.act in _MAY_BE_FAINT and rng.random() < 0.5:
                row, column = divmod(int(cells[rows[act.frame], Layer.STRENGTH].argmax()), GRID)
                spot = bump((column + 0.5) / GRID, (row + 0.5) / GRID, rng.uniform(0.02, 0.15))
                cells[rows[act.frame], _DIFFERENCES] *= torch.from_numpy(spot) * rng.uniform(0.3, 1)
            elif rng.random() < 0.3:
                _cast_shadow(cells[rows[act.frame]], rng)
        cells = _shifted(cells, rng.randint(-2, 2), rng.randint(-4, 1))  # simulators hold things at other heights
        shaken = (stillness[is_kept] + 0.1 * torch.randn(len(cells))).clamp(0, 1)
        inputs = change_inputs(cells.flip(-1) if rng.random() < 0.5 else cells, shaken, gains[is_kept])
        return _Shown(inputs, labels[is_kept])


def _surprises(episodes: Sequence[Sequence[ActLabel]], words: Sequence[str]) -> Tensor:
    """How much rarer each act is than the usual one, after each other."""
    counts = torch.full((2, len(words), 2, len(words)), 0.3)
    for acts in episodes:
        is_full, last, frame = False, 0, -1
        for act in (act for act in acts if act.act in words):
            counts[int(is_full), last, int(act.frame == frame + 1), words.index(act.act)] += 1
            is_full = act.act in TAKING or (is_full and act.act not in RELEASING)
            last, frame = words.index(act.act), act.frame
        counts[int(is_full), last, :, 0] += 1
    return (_ORDER * (counts.amax((2, 3), keepdim=True) / counts).log()).clamp(max=_MOST_SURPRISE)


def _shifted(cells: Tensor, right: int, down: int) -> Tensor:
    return functional.pad(cells, (right, -right, down, -down), mode="replicate")


def _cast_shadow(cells: Tensor, rng: Random) -> None:
    patch = torch.from_numpy(bump(rng.random(), rng.random(), rng.uniform(0.02, 0.12)))
    depth = rng.uniform(-0.15, 0.15) * patch
    cells[Layer.CHANGED] = cells[Layer.CHANGED].maximum((depth.abs() > 0.04) * patch)
    cells[Layer.STRENGTH] = cells[Layer.STRENGTH].maximum(depth.abs())
    cells[Layer.COLOUR :] += depth
