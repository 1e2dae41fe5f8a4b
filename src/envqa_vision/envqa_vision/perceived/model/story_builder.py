"""From an episode's survey to its story.

Verbs come from how the frames change, names from an image-text model and from what goes with what in a plan. Where
the detector knows the frames, the step reader reads both from its detections instead, and those tell each object's
details too.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from envqa.ithor.actions import Action
from envqa.records import Box, Frame
from envqa_vision.detection.base import Detector
from envqa_vision.detection.survey import Survey
from envqa_vision.models.device import to_device
from envqa_vision.perceived.model import glances, plans
from envqa_vision.perceived.model.acts import RELEASING, TAKING, Act, Chances, Verb, likeliest_acts, reconcile
from envqa_vision.perceived.model.change_reader import ChangeInputs, ChangeReader, change_inputs
from envqa_vision.perceived.model.encoder import RegionEncoder, Vectors, glances_in
from envqa_vision.perceived.model.glances import Cue, Glance, Region
from envqa_vision.perceived.model.inputs import ReaderInputs, inputs_of
from envqa_vision.perceived.model.naming import ROOMS, Namer
from envqa_vision.perceived.model.network import PARTS, LabelSet, ReaderConfig, StepReader
from envqa_vision.perceived.model.presence import Presence, evidence_of
from envqa_vision.perceived.model.sightings import Detection, PerceivedSighting, SightingWriter, rough_sighting
from envqa_vision.perceived.model.steps import StepWriter
from envqa_vision.perceived.model.story import Story
from envqa_vision.perceived.model.surroundings import Surroundings, places_approached, room_showing

_LEAST_PRESENCE = 0.005
_UNUSUAL = 0.01  # the weight of an action on a thing that it was never done to in training
_FAINTEST = 0.005  # score
_FAMILIAR = 0.53  # the typical score of detections


class Weights(NamedTuple):
    """How much each source counts. They were chosen on held-out training rooms."""

    detections: float
    things: float  # as the image-text model names them. It sees a carried thing twice, and errs alike both times.
    places: float
    plans: float


_ON_FAMILIAR_FRAMES = Weights(detections=1.0, things=0.0, places=0.0, plans=0.7)
_ON_OTHER_FRAMES = Weights(detections=0.0, things=0.45, places=0.6, plans=1.0)
_POINTED_AT, _APPROACHED = 0.7, 0.8  # the weights of what the detections tell the plan model of a place


class Reading(NamedTuple):
    """An episode's verbs. The tensors have a row for each."""

    weights: Weights
    verbs: list[Verb]
    acts: list[int]
    log_chances: Tensor  # of each act
    steps: Tensor
    walks: Tensor  # the probability that a walk of its own led there
    names: Tensor  # the step reader's log probabilities, for each of PARTS
    expected: Tensor  # the term of those that is its own prior


def is_familiar(scores: Tensor) -> bool:
    """Whether frames with detections of these scores are of a kind that the detector knows."""
    return bool((scores**3).sum() > _FAMILIAR * (scores**2).sum())


class StoryBuilder(nn.Module):
    """Its weights are the checkpoint's. The detector's and the image-text model's are not among them."""

    def __init__(self, config: ReaderConfig, detector: Detector, vocabulary: LabelSet) -> None:
        super().__init__()
        self.vocabulary, names = vocabulary, len(vocabulary.names)
        self.reader = StepReader(config, detector.aspects, vocabulary)
        self.presence = Presence(len(detector.aspects.names))
        self.encoder = RegionEncoder(config.image_text_model, detector.device) if config.image_text_model else None
        if self.encoder:
            self.changes = ChangeReader(
                config.width, config.dropout, len(vocabulary.acts), self.reader.heads.out_features
            )
            self.namer = Namer(names, config.vector_width)
            self.plans = plans.PlanModel(len(vocabulary.roles), names)
        pairs, actions = set(vocabulary.pairs), [act.partition(" ")[0] for act in vocabulary.acts]
        self._is_by_hand = np.isin(actions, (*TAKING, *RELEASING))
        is_usual = [[a == Action.PUSH or f"{a} {name}" in pairs for name in vocabulary.names] for a in actions]
        self._suits = np.where(is_usual, 1, _UNUSUAL).astype(np.float32)
        self._usual_places = torch.tensor([1.0 if name in vocabulary.places else _UNUSUAL for name in vocabulary.names])
        self.__dict__["detector"] = detector
        self.detector: Detector

    def look_ahead(self, survey: Survey, frames: Sequence[Frame], most: int, *, is_foreign: bool) -> bool:
        """Takes at most so many of the glances that the story will need. Returns whether none is left."""
        if not self.encoder or self._trusts_detections(survey, is_foreign):
            return True
        return self.encoder.look(frames, glances_in(*self._regions(survey, self._read(survey, is_foreign))), most)

    @torch.no_grad()
    def story(
        self, survey: Survey, frames: Sequence[Frame], size: tuple[int, int], *, is_foreign: bool = False
    ) -> Story:
        """`size` is the frames' width and height. They are foreign if their renderer is none that it was trained on."""
        reading = self._read(survey, is_foreign)
        regions, views = self._regions(survey, reading)
        vectors = self.encoder.vectors(frames, regions, views) if self.encoder and views else None
        presence = self.presence(evidence_of(survey, self.detector).to(self.detector.device))
        surroundings = self._surroundings(survey, reading, presence) if self.encoder and not vectors else None
        writer = StepWriter(self.vocabulary, survey.stamps.tolist(), frames[0].episode)
        told = list(writer.steps(self.named(reading, regions, vectors, surroundings)))
        steps = [step for step, _ in told]
        if vectors:
            chances, seen = self._in_views(vectors.views, [frames[view.frame] for view in views], size)
        else:
            chances = dict(zip(self.detector.aspects.names, presence.sigmoid().tolist(), strict=True))
            details, glimpses = (
                SightingWriter(self.detector.aspects, frames, steps, chances),
                self._glimpses(survey, size),
            )
            seen = [
                one for name in _present(chances) if glimpses[name] for one in details.sightings(name, glimpses[name])
            ]
        return Story(
            last_frame=frames[-1].id,
            frames=len(frames),
            start=frames[0].stamp,
            end=frames[-1].stamp,
            steps=steps,
            beliefs={step.id: belief for step, belief in told},
            sightings=sorted((sighting for sighting, _ in seen), key=lambda sighting: sighting.stamp),
            confidence={sighting.id: confidence for sighting, confidence in seen},
            presence=_present(chances),
            is_rough=vectors is not None,
        )

    def _trusts_detections(self, survey: Survey, is_foreign: bool) -> bool:
        return not self.encoder or (not is_foreign and is_familiar(survey.scores))

    def _read(self, survey: Survey, is_foreign: bool) -> Reading:
        if self._trusts_detections(survey, is_foreign):
            return self.reading(inputs_of(survey, self.detector))
        return self.reading(change_inputs(survey.cells, survey.stillness, survey.gains))

    @torch.no_grad()
    def reading(self, inputs: ChangeInputs | ReaderInputs) -> Reading:
        device, words, detections, surprises = self.detector.device, self.vocabulary, None, None
        columns = [to_device(column, device) for column in inputs]
        if isinstance(inputs, ChangeInputs):
            maps, singles = columns
            straight, mirrored = self.changes([ChangeInputs(maps, singles), ChangeInputs(maps.flip(-1), singles)])
            weights, logits, surprises = (
                _ON_OTHER_FRAMES,
                (straight + mirrored) / 2,
                self.changes.surprises.cpu().numpy(),
            )
        else:
            weights, (output,) = _ON_FAMILIAR_FRAMES, self.reader([detections := ReaderInputs(*columns)])
            logits = torch.cat([output.acts, output.steps, output.flags], dim=1)
        of_acts, of_steps, flags = logits.cpu().split([len(words.acts), len(words.steps), 2], dim=1)
        log_chances, steps = of_acts.log_softmax(1), of_steps.softmax(1)
        chosen = [
            0,
            *likeliest_acts(log_chances[1:].numpy(), words.acts, surprises),
        ]  # nothing leads up to the first frame
        is_blank = detections is not None and not len(detections.owners)
        frames = [frame for frame, act in enumerate(chosen) if act and not is_blank]
        verbs = [
            Verb(f, words.acts[chosen[f]].split()[0], words.steps[int(steps[f].argmax())], *(flags[f] > 0).tolist())
            for f in frames
        ]
        names = expected = torch.zeros(len(frames), len(PARTS), len(words.names))
        if detections and frames:
            rows = torch.tensor(frames, device=device)
            names = self.reader.names(detections, output, rows).log_softmax(2).cpu()
            expected = self.reader.expected(output, rows).cpu()
        acts, walks = [chosen[frame] for frame in frames], flags[frames, 1].sigmoid()
        return Reading(weights, verbs, acts, log_chances[frames], steps[frames], walks, names, expected)

    @torch.no_grad()
    def named(
        self,
        reading: Reading,
        regions: Sequence[dict[Cue, Region]] = (),
        vectors: Vectors | None = None,
        surroundings: Surroundings | None = None,
    ) -> list[Act]:
        """With neither `vectors` nor `surroundings`, the names are the step reader's alone."""
        if not reading.verbs:
            return []
        weights, words = reading.weights, self.vocabulary
        evidence, planned = weights.detections * reading.names, {}
        if vectors:
            trust = torch.tensor([[weights.things], [weights.places]])
            evidence[:, :2] += trust * self.namer.of_acts(vectors.acts).log_softmax(2).cpu()
            for row, own in zip(evidence, regions, strict=True):
                row[1] += self.plans.of_spot(own[Cue.CHANGE].weights).cpu() if own else 0
            planned = self._planned(reading, evidence, self.namer.room(vectors.views).cpu())
        elif surroundings:
            seen = torch.stack([evidence[:, 0], surroundings.places], dim=1)
            planned = self._planned(reading, seen, surroundings.room)
        if not weights.detections:  # the step reader knows this much by itself
            evidence[:, 0] += torch.from_numpy(self._suits[reading.acts]).log()
            evidence[:, 1] += self._usual_places.log()
        names, acts = evidence.softmax(2).numpy(), []
        for (index, part), chances in planned.items():
            names[index, part] = chances
        for index, (verb, (thing, place, target)) in enumerate(zip(reading.verbs, names, strict=True)):
            log_chances, steps = reading.log_chances[index].numpy(), reading.steps[index].numpy()
            act = reading.acts[index]
            if weights.detections:
                act, thing = self._suited(act, log_chances, thing)
            action, *extras = words.acts[act].split()
            walked, chances = float(reading.walks[index]), np.exp(log_chances)
            acts.append(
                Act(verb.frame, action, tuple(extras), chances, steps, verb.begins, walked, thing, place, target)
            )
        reconcile(acts)
        return acts

    def _regions(self, survey: Survey, reading: Reading) -> tuple[list[dict[Cue, Region]], list[Glance]]:
        if reading.weights.detections:
            return [], []
        regions = glances.regions_of_acts(reading.verbs, survey.cells.float().numpy())
        return regions, glances.views_of(len(survey.stamps), regions)

    def _surroundings(self, survey: Survey, reading: Reading, presence: Tensor) -> Surroundings:
        """The step reader's own prior is taken out of the places, since the plan model brings a better one."""
        frames, names = [verb.frame for verb in reading.verbs], len(self.vocabulary.names)
        pointed_at = (reading.names - reading.expected)[:, plans.PLACE]
        places = _POINTED_AT * pointed_at + _APPROACHED * places_approached(survey, self.detector, frames, names)
        return Surroundings(places.log_softmax(1), room_showing(presence, self.namer.usual).cpu())

    def _planned(self, reading: Reading, evidence: Tensor, room: Tensor) -> dict[tuple[int, int], Chances]:
        """By act and part. Nothing, unless the verbs are like those of the plans that were learnt from."""
        slots, known, device = plans.slots_of(reading.verbs), self.vocabulary.roles, self.detector.device
        if not reading.verbs[0].follows_a_walk or sum(slot.role not in known for slot in slots) > len(slots) / 4:
            return {}
        names = len(self.vocabulary.names)
        given, usual = torch.full((len(slots), names + len(ROOMS)), -1e4), torch.zeros(len(slots), names + len(ROOMS))
        given[0, names:], usual[0, names:] = room, 1
        for row, (act, part, _) in enumerate(slots[1:], start=1):
            given[row, :names] = evidence[act, part]
            usual[row, :names] = self._usual_places if part else torch.from_numpy(self._suits[reading.acts[act]])
        usual = usual / usual.sum(1, keepdim=True) + 1e-9
        roles = plans.numbered(slots, known).to(device)
        chances = self.plans.posterior(roles, given.to(device), usual.to(device), reading.weights.plans).cpu()
        return {(act, part): row[:names].numpy() for (act, part, _), row in zip(slots[1:], chances[1:], strict=True)}

    def _suited(self, act: int, log_chances: Chances, thing: Chances) -> tuple[int, Chances]:
        """The likeliest act and thing that go together: a bowl is not opened. What the hand did is settled already."""
        if self._is_by_hand[act]:
            return act, thing
        together = (np.exp(log_chances) * ~self._is_by_hand)[:, None] * self._suits * thing
        act = 1 + int(together[1:].max(1).argmax())
        return act, together[act] / together[act].sum()

    def _in_views(
        self, views: Tensor, frames: Sequence[Frame], size: tuple[int, int]
    ) -> tuple[dict[str, float], list[PerceivedSighting]]:
        """Each type's probability, and the region that is most like it."""
        names, matches = self.vocabulary.names[:-1], self.namer.matches(views)
        chances = dict(
            zip(
                names,
                self.namer.presence(self.namer.evidence(matches), self.namer.room(views)).sigmoid().tolist(),
                strict=False,
            )
        )
        best = dict(zip(names, matches.log_softmax(2)[:, :-1].flatten(0, 1).argmax(0).tolist(), strict=False))
        where = {name: divmod(best[name], len(glances.SPOTS)) for name in _present(chances)}
        return chances, [
            rough_sighting(name, frames[view], glances.box_of_spot(spot, size)) for name, (view, spot) in where.items()
        ]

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


def _present(chances: Mapping[str, float]) -> dict[str, float]:
    return {name: round(chance, 4) for name, chance in chances.items() if chance >= _LEAST_PRESENCE}
