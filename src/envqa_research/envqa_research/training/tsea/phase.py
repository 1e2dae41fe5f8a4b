"""TSEA's objective: each role's value, for a few of each video's questions."""

from collections.abc import Sequence
from functools import cache
from random import Random
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from envqa.records.answers import ROLES
from envqa_research.suites.questions import GoldQuestion
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.loop import Phase
from envqa_research.training.tsea.guidance import wanted_rows
from envqa_research.training.tsea.items import Item, true_roles
from envqa_research.training.tsea.preset import Preset
from envqa_research.training.tsea.scoring import answers
from envqa_vision.tsea.model.network import Output, Tsea
from envqa_vision.tsea.model.video import Video

Example = tuple[Item, Sequence[GoldQuestion]]

_IGNORED = -100
_OF_AN_EVENT = ("action", "subjects", "objects")


class AnsweringPhase(Phase):
    name = "answering"

    def __init__(self, network: Tsea, preset: Preset, items: Sequence[Item], held_out: Sequence[Item]) -> None:
        super().__init__()
        self.network, self.schedule, self._preset = network, preset.schedule, preset
        self._items, self._held_out = [item for item in items if item.questions], held_out
        roles = _OF_AN_EVENT if preset.guidance else ()
        self.event_heads = nn.ModuleList(
            nn.Linear(network.config.width, len(network.vocabulary[role])) for role in roles
        )
        self._numbers = [{value: number for number, value in enumerate(network.vocabulary[role])} for role in ROLES]
        self._wanted = cache(
            lambda item, question: wanted_rows(item, item.video(), question, network.vocabulary["names"])
        )

    def examples(self, rng: Random) -> Sequence[Example]:
        items, most = rng.sample(self._items, len(self._items)), self._preset.questions_a_video
        return [(item, rng.sample(item.questions, min(most, len(item.questions)))) for item in items]

    def forward(self, batch: Sequence[Example]) -> Tensor:
        videos = [item.video() for item, _ in batch]
        output = self.network(videos, [[question.text for question in asked] for _, asked in batch])
        labels = self._labels([(q.text, q.answer) for _, asked in batch for q in asked], output)
        loss = torch.stack([functional.cross_entropy(*pair) for pair in zip(output.roles, labels.T, strict=True)]).sum()
        if not self._preset.guidance:
            return loss
        return loss + self._preset.guidance * (
            self._attention_loss(batch, videos, output) + self._event_loss(batch, videos, output)
        )

    def held_out_figures(self) -> dict[str, float]:
        answered = answers(self.network, self._held_out)
        marks = {
            kind: [ENV_QA.scores["accuracy"](*pair) for pair in answered if pair[0].type == kind]
            for kind in ENV_QA.types
        }
        every = [mark for own in marks.values() for mark in own]
        return {"score": fmean(every or [0])} | {kind: fmean(own) for kind, own in marks.items() if own}

    def _labels(self, pairs: Sequence[tuple[str, str]], output: Output) -> Tensor:
        rows = [
            [numbers.get(value, _IGNORED) for numbers, value in zip(self._numbers, true_roles(*pair), strict=True)]
            for pair in pairs
        ]
        return torch.tensor(rows, device=output.attention.device).view(-1, len(ROLES))

    def _events_of_rows(self, video: Video) -> Tensor:
        return video.events if self.network.config.segmentation else torch.arange(len(video.frames))

    def _attention_loss(self, batch: Sequence[Example], videos: Sequence[Video], output: Output) -> Tensor:
        blocks = []
        for (item, asked), video in zip(batch, videos, strict=True):
            rows = torch.stack([self._wanted(item, question) for question in asked]).float()
            blocks.append((rows @ functional.one_hot(self._events_of_rows(video)).float()) > 0)
        steps = range(3 - output.attention.shape[1], 3)
        wanted = torch.stack([torch.block_diag(*(block[:, step] for block in blocks)) for step in steps], dim=1)
        wanted = wanted.to(output.attention.device)
        misses = -((output.attention * wanted).sum(2) + 1e-4).log()
        return (misses * wanted.any(2)).sum() / len(misses)

    def _event_loss(self, batch: Sequence[Example], videos: Sequence[Video], output: Output) -> Tensor:
        """The event in which a step is finished should tell what the step was."""
        events, texts = [output.events[0][:0]], []
        for (item, _), video, own in zip(batch, videos, output.events, strict=True):
            events.append(own[self._events_of_rows(video)[[happening.rows[-1] for happening in item.happenings]]])
            texts += [("", happening.text) for happening in item.happenings]
        labels, features = self._labels(texts, output), torch.cat(events)
        losses = [
            functional.cross_entropy(head(features).float(), labels[:, ROLES.index(role)], reduction="sum")
            for role, head in zip(_OF_AN_EVENT, self.event_heads, strict=True)
        ]
        return torch.stack(losses).sum() / (2 * len(texts) + 1)
