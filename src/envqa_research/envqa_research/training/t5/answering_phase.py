"""The paper's objective: answer one fresh question of each type about each episode, every epoch."""

from collections.abc import Sequence
from itertools import groupby, islice
from operator import attrgetter
from random import Random

import torch
from torch import Tensor

from envqa_research.suites.dechant.frequencies import Frequencies
from envqa_research.suites.dechant.generator import TYPES, generate
from envqa_research.suites.questions import Draft
from envqa_research.training.data.feature_cache import CachedEpisode
from envqa_research.training.loop import Phase
from envqa_research.training.t5.preset import Preset
from envqa_research.training.t5.scoring import accuracies, answers
from envqa_vision.t5.model.network import Network

Example = tuple[CachedEpisode, Draft]


class AnsweringPhase(Phase):
    name = "answering"

    def __init__(
        self, network: Network, preset: Preset, episodes: Sequence[CachedEpisode], held_out: Sequence[CachedEpisode]
    ) -> None:
        super().__init__()
        assert preset.answering
        self.network, self.schedule = network, preset.answering
        self._preset, self._episodes, self._held_out = preset, episodes, held_out
        self._frequencies = Frequencies.count(episode.summary for episode in episodes)

    def begin(self) -> None:
        if self._preset.grounding:
            self.network.bridge.requires_grad_(False)

    def train(self, mode: bool = True) -> "AnsweringPhase":
        """A frozen bridge keeps its dropout, so that T5 meets doubtful beliefs, but not its changing statistics."""
        super().train(mode)
        for module in self.network.bridge.modules() if self._preset.grounding else ():
            if isinstance(module, torch.nn.BatchNorm1d):
                module.eval()
        return self

    def examples(self, rng: Random) -> Sequence[Example]:
        episodes = rng.sample(self._episodes, len(self._episodes))
        examples = [(e, draft) for e in episodes for draft in self._questions(e, rng)]
        if self._preset.types_apart:
            return _by_type(examples, self.schedule.batch_size, rng)
        return examples if self._preset.episodes_together else rng.sample(examples, len(examples))

    def _questions(self, episode: CachedEpisode, rng: Random) -> list[Draft]:
        drafts = generate(episode.summary, self._frequencies, rng, self._preset.order_questions)
        return [
            draft
            for kind, alike in groupby(drafts, attrgetter("type"))
            for draft in islice(alike, None if kind.startswith("before") else 1)
        ]

    def forward(self, batch: Sequence[Example]) -> Tensor:
        episodes = list(dict.fromkeys(episode for episode, _ in batch))
        tokens = dict(zip(episodes, self.network.tokens([episode.maps() for episode in episodes]), strict=True))
        parts = []
        for _, group in groupby(sorted(batch, key=_length_class), _length_class):  # so as not to pad "no" to a story
            asked, drafts = zip(*group, strict=True)
            shown = [tokens[episode] for episode in asked]
            if not drafts[0].type.startswith("object") and torch.rand(()) < self._preset.object_dropout:
                shown = [seen.without_objects() for seen in shown]
            questions, answers = [draft.text for draft in drafts], [draft.answer for draft in drafts]
            parts.append(self.network.answer_losses(questions, shown, answers))
        losses, lengths = (torch.cat(column) for column in zip(*parts, strict=True))
        weights = lengths.float() ** -self._preset.length_balance
        return (losses * weights).sum() / (lengths * weights).sum()

    def held_out_figures(self) -> dict[str, float]:
        figures = accuracies(answers(self.network, self._held_out, per_type=1))
        return figures | {"score": figures.get(self._preset.judged_by, figures["score"])}


def _by_type(examples: Sequence[Example], size: int, rng: Random) -> list[Example]:
    """In runs of `size` that are of one type. What is left over of each type comes last."""
    by_type = [[example for example in examples if example[1].type == kind] for kind in TYPES]
    runs = [alike[start : start + size] for alike in by_type for start in range(0, len(alike), size)]
    return [example for run in sorted(rng.sample(runs, len(runs)), key=len, reverse=True) for example in run]


def _length_class(example: Example) -> int:
    kind = example[1].type
    return 0 if kind.startswith("object") else 1 if kind.endswith("yes_no") else 3 if kind == "narration" else 2
