"""The step reader's objective: each frame's act with its names and its step, and each episode's types."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from envqa.records import Outcome
from envqa_research.training.data.surveys import SurveyedClip
from envqa_research.training.loop import Phase
from envqa_research.training.perceived.labels import ActLabel, number_of
from envqa_research.training.schedule import Schedule
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.perceived.model.inputs import ReaderInputs, inputs_of
from envqa_vision.perceived.model.network import PARTS
from envqa_vision.perceived.model.presence import evidence_of
from envqa_vision.perceived.model.steps import StepWriter
from envqa_vision.perceived.model.story_builder import StoryBuilder

_MISJUDGING, _SOFTENING = 2.0, 0.9
# Most types are absent from an episode, yet a question is as likely to be about one that is there.
_PRESENT_WEIGHT = 2.5


class Example(NamedTuple):
    clip: SurveyedClip
    inputs: ReaderInputs
    evidence: Tensor
    acts: Tensor  # a row a frame
    labels: Tensor  # a row an act: its frame, its step, its two flags, and its parts' names
    present: Tensor  # a row a type: 1, 0, or -1 where it was only glimpsed


def lesson_of(clip: SurveyedClip, acts: Sequence[ActLabel], story_builder: StoryBuilder) -> Example:
    survey, vocabulary, summary = clip.survey(), story_builder.reader.vocabulary, clip.clip.summary

    by_frame = torch.zeros(len(survey.stamps), dtype=torch.long)
    rows = []
    for act in acts:
        by_frame[act.frame] = number_of(vocabulary.acts, act.act)
        names = [number_of(vocabulary.names, getattr(act, part)) for part in PARTS]
        rows.append([act.frame, number_of(vocabulary.steps, act.step), act.begins, act.follows_a_walk, *names])
    present = [
        (name in (summary.seen or ())) - (name in summary.glimpsed) for name in story_builder.detector.aspects.names
    ]
    inputs, evidence = inputs_of(survey, story_builder.detector), evidence_of(survey, story_builder.detector)
    return Example(clip, inputs, evidence, by_frame, torch.tensor(rows).long().view(-1, 7), torch.tensor(present))


class ReadingPhase(Phase):
    name = "reading"

    def __init__(
        self, story_builder: StoryBuilder, schedule: Schedule, examples: Sequence[Example], held_out: Sequence[Example]
    ) -> None:
        super().__init__()
        self.story_builder, self.schedule = story_builder, schedule
        self._examples, self._held_out = [example for example in examples if len(example.inputs.owners)], held_out

    def begin(self) -> None:
        self.requires_grad_(False)
        for part in (self.story_builder.reader, self.story_builder.presence):
            part.requires_grad_(True)

    def examples(self, rng: Random) -> Sequence[Example]:
        return rng.sample(self._examples, len(self._examples))

    def forward(self, batch: Sequence[Example]) -> Tensor:
        reader, device = self.story_builder.reader, self.story_builder.reader.nearness.device
        inputs = [self._misjudged(self._on_device(example)) for example in batch]
        total = torch.zeros((), device=device)
        for example, own, reading in zip(batch, inputs, reader(inputs), strict=True):
            labels = example.labels.to(device)
            frames, steps, flags, names = labels[:, 0], labels[:, 1], labels[:, 2:4].float(), labels[:, 4:]
            total = total + functional.cross_entropy(reading.acts, example.acts.to(device), reduction="sum")
            total = total + 0.5 * functional.cross_entropy(reading.steps[frames], steps, reduction="sum")
            total = total + functional.binary_cross_entropy_with_logits(reading.flags[frames], flags, reduction="sum")
            # With a spare frame, every weight has a gradient even in a batch without acts, as several processes need.
            named = reader.names(own, reading, functional.pad(frames, (0, 1)))[:-1].flatten(0, 1)
            total = total + functional.cross_entropy(named, names.flatten(), reduction="sum")
        present = torch.stack([example.present for example in batch]).to(device)
        logits = self.story_builder.presence(torch.stack([example.evidence for example in batch]).to(device))
        presence = functional.binary_cross_entropy_with_logits(
            logits, present.clamp(min=0).float(), (present >= 0) * (1 + (_PRESENT_WEIGHT - 1) * present)
        )
        return total / (10 * len(batch)) + presence

    def held_out_figures(self) -> dict[str, float]:
        """Of the true top-level steps, the share that were perceived exactly; and of episodes, those with all."""
        rows = pooled([self._marks(example) for example in own_share(self._held_out)])
        steps, episodes = sum(row[0] for row in rows) / max(sum(row[1] for row in rows), 1), fmean(r[2] for r in rows)
        return {"score": (steps + episodes) / 2, "steps": steps, "episodes": episodes}

    def _marks(self, example: Example) -> tuple[int, int, bool]:
        clip = example.clip.clip
        builder = self.story_builder
        acts = builder.named(builder.reading(example.inputs))
        told = [s for s, _ in StepWriter(builder.vocabulary, clip.stamps, clip.label).steps(acts) if not s.parent_id]
        true = [step for step in clip.steps if not step.parent_id and step.outcome is Outcome.SUCCEEDED]
        found = sum(
            any(
                (s.action, s.args) == (step.action, step.args) and step.start < (s.end or 0) <= (step.end or 0)
                for s in told
            )
            for step in true
        )
        return found, len(true), found == len(true) == len(told)

    def _misjudged(self, inputs: ReaderInputs) -> ReaderInputs:
        """The detector has seen these rooms. In a new one it errs more, and in the same way from frame to frame."""
        aspects, slots = inputs.aspects.float(), self.story_builder.detector.aspects.slots
        lasting = _MISJUDGING * torch.rand(()) * torch.randn_like(aspects[0, slots["type"]])
        for own in (slots["type"], slots["place"]):
            shaken = (aspects[:, own] + 1e-4) ** _SOFTENING * lasting.exp()
            aspects[:, own] = shaken / shaken.sum(1, keepdim=True)
        return inputs._replace(aspects=aspects if torch.rand(()) < 0.7 else inputs.aspects)

    def _on_device(self, example: Example) -> ReaderInputs:
        return ReaderInputs(*(column.to(self.story_builder.reader.nearness.device) for column in example.inputs))
