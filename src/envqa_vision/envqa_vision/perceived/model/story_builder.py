"""From an episode's survey to its story."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from envqa.ithor.actions import Action
from envqa.records import Box, Frame
from envqa_vision.detection.base import Detector
from envqa_vision.detection.survey import Survey
from envqa_vision.models.device import to_device
from envqa_vision.perceived.model.acts import RELEASING, TAKING, Act, Chances, likeliest_acts, reconcile
from envqa_vision.perceived.model.inputs import ReaderInputs, inputs_of
from envqa_vision.perceived.model.network import LabelSet, ReaderConfig, StepReader
from envqa_vision.perceived.model.presence import Presence, evidence_of
from envqa_vision.perceived.model.sightings import Detection, SightingWriter
from envqa_vision.perceived.model.steps import StepWriter
from envqa_vision.perceived.model.story import Story

_LEAST_PRESENCE = 0.005
_UNUSUAL = 0.01  # the weight of an action on a thing that it was never done to in training
_FAINTEST = 0.005  # score


class StoryBuilder(nn.Module):
    """Its weights are the checkpoint's. The detector's are not among them."""

    def __init__(self, config: ReaderConfig, detector: Detector, vocabulary: LabelSet) -> None:
        super().__init__()
        self.reader = StepReader(config, detector.aspects, vocabulary)
        self.presence = Presence(len(detector.aspects.names))
        pairs, actions = set(vocabulary.pairs), [act.partition(" ")[0] for act in vocabulary.acts]
        self._is_by_hand = np.isin(actions, (*TAKING, *RELEASING))
        is_usual = [[a == Action.PUSH or f"{a} {name}" in pairs for name in vocabulary.names] for a in actions]
        self._suits = np.where(is_usual, 1, _UNUSUAL).astype(np.float32)
        self.__dict__["detector"] = detector
        self.detector: Detector

    @torch.no_grad()
    def story(self, survey: Survey, frames: Sequence[Frame], size: tuple[int, int]) -> Story:
        """`size` is the frames' width and height."""
        device, names = self.detector.device, self.detector.aspects.names
        acts = self.acts(ReaderInputs(*(to_device(column, device) for column in inputs_of(survey, self.detector))))
        told = list(StepWriter(self.reader.vocabulary, survey.stamps.tolist(), frames[0].episode).steps(acts))
        steps = [step for step, _ in told]
        chances = self.presence(evidence_of(survey, self.detector).to(device)).sigmoid().tolist()
        presence = {name: round(p, 4) for name, p in zip(names, chances, strict=True) if p >= _LEAST_PRESENCE}
        writer = SightingWriter(self.detector.aspects, frames, steps, dict(zip(names, chances, strict=True)))
        glimpses = self._glimpses(survey, size)
        seen = [one for name in presence if glimpses[name] for one in writer.sightings(name, glimpses[name])]
        return Story(
            last_frame=frames[-1].id,
            frames=len(frames),
            start=frames[0].stamp,
            end=frames[-1].stamp,
            steps=steps,
            beliefs={step.id: belief for step, belief in told},
            sightings=sorted((sighting for sighting, _ in seen), key=lambda sighting: sighting.stamp),
            confidence={sighting.id: confidence for sighting, confidence in seen},
            presence=presence,
        )

    def acts(self, inputs: ReaderInputs) -> list[Act]:
        words = self.reader.vocabulary.acts
        (reading,) = self.reader([inputs])
        log_chances = reading.acts.log_softmax(1).cpu()
        chosen = [0, *likeliest_acts(log_chances[1:].numpy(), words)]  # nothing leads up to the first frame
        if not (frames := [frame for frame, act in enumerate(chosen) if act]) or not len(inputs.owners):
            return []
        names = self.reader.names(inputs, reading, torch.tensor(frames, device=inputs.owners.device)).softmax(2).cpu()
        steps, flags = reading.steps.softmax(1).cpu().numpy(), reading.flags.sigmoid().tolist()
        acts = []
        for frame, (thing, place, target) in zip(frames, names.numpy(), strict=True):
            act, thing = self._suited(chosen[frame], log_chances[frame].numpy(), thing)
            action, *extras = words[act].split()
            chances, (begins, walked) = log_chances[frame].exp().numpy(), flags[frame]
            acts.append(
                Act(frame, action, tuple(extras), chances, steps[frame], begins > 0.5, walked, thing, place, target)
            )
        reconcile(acts)
        return acts

    def _suited(self, act: int, log_chances: Chances, thing: Chances) -> tuple[int, Chances]:
        """The likeliest act and thing that go together: a bowl is not opened. What the hand did is settled already."""
        if self._is_by_hand[act]:
            return act, thing
        together = (np.exp(log_chances) * ~self._is_by_hand)[:, None] * self._suits * thing
        act = 1 + int(together[1:].max(1).argmax())
        return act, together[act] / together[act].sum()

    def _glimpses(self, survey: Survey, size: tuple[int, int]) -> dict[str, list[Detection]]:
        """A detection counts for its likeliest type, and for any other that has no detection of its own."""
        names = self.detector.aspects.names
        log_chances = self.detector.read_on_cpu(survey.features)
        types = log_chances[:, : len(names)].exp()
        shares = types / types.amax(1, keepdim=True)
        is_found = torch.zeros(len(names), dtype=torch.bool).index_fill(0, survey.labels, True)
        counts = torch.where(is_found, shares == 1, shares * survey.scores[:, None] >= _FAINTEST)
        boxes = (survey.boxes * torch.tensor(size * 2)).round().int().tolist()
        frames, scores, rows = survey.frames.tolist(), (shares * survey.scores[:, None]).numpy(), log_chances.numpy()
        glimpses = defaultdict(list)
        for row, label in counts.nonzero().tolist():
            glimpses[names[label]].append(
                Detection(frames[row], Box(*boxes[row]), float(scores[row, label]), rows[row])
            )
        return glimpses
