"""From detections to sightings. Between two acts on it, an object is judged by all the frames that show it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.ithor.actions import Action
from envqa.records import Box, Frame, Sighting, Step
from envqa_vision.detection.aspects import NONE, STATES, Aspects
from envqa_vision.perceived.model.acts import Chances
from envqa_vision.perceived.model.story import SOURCE, Odds

_LEAST_SHARE = 0.45  # of a type's best score, for a detection of it to count
_CLEAR = 0.5  # the score of detections that, side by side, show that there are two
_INDEPENDENT_LOOKS = 2.0  # however many frames there are
_DETAILED = 40**2  # pixels
_PLAIN_CHANGE = 3.0  # nats
_HAND = "hand"
# The aspect that an action changes, and the word that it leaves.
_RESULTS: dict[str, tuple[str, str]] = {
    Action.OPEN: ("open", "open"),
    Action.CLOSE: ("open", "closed"),
    Action.TURN_ON: ("on", "on"),
    Action.TURN_OFF: ("on", "off"),
    Action.DIRTY: ("dirty", "dirty"),
    Action.CLEAN: ("dirty", "clean"),
    Action.BREAK: ("broken", "broken"),
    Action.SLICE: ("sliced", "sliced"),
    Action.EMPTY: ("water", "empty"),
    Action.USE_UP: ("used_up", "used_up"),
    Action.PICK_UP: ("place", _HAND),
}
_SHAKEN = ("place", "broken", "water")  # of what is thrown or pushed


class Detection(NamedTuple):
    """One detection."""

    frame: int
    box: Box
    score: float
    log_chances: Chances  # of every aspect


class ChangePoint(NamedTuple):
    """A moment from which one aspect of an object may be different."""

    stamp: int
    word: str | None  # None: it is not known what it became


class PerceivedSighting(NamedTuple):
    sighting: Sighting
    confidence: Odds


class SightingWriter:
    def __init__(self, aspects: Aspects, frames: Sequence[Frame], steps: Sequence[Step], presence: Odds) -> None:
        self._aspects, self._frames = aspects, frames
        self._turns = _turns(steps)
        self._place_prior = np.log([presence.get(name, 1.0) + 0.05 for name in aspects.words["place"]])

    def sightings(self, name: str, glimpses: Sequence[Detection]) -> Iterator[PerceivedSighting]:
        """Of one type."""
        least = _LEAST_SHARE * max(glimpse.score for glimpse in glimpses)
        glimpses = [glimpse for glimpse in glimpses if glimpse.score >= least]
        together = Counter(glimpse.frame for glimpse in glimpses if glimpse.score >= _CLEAR)
        is_cut = any(turn.word for aspect in ("sliced", "broken") for turn in self._turns[name, aspect])
        if is_cut or sum(count > 1 for count in together.values()) < 2:
            yield from self._of_one(name, name, glimpses, self._turns)
            return
        # Without a map, like objects are told apart only by their places, and by being in view together.
        objects: dict[str, list[Detection]] = defaultdict(list)
        ranks: Counter[tuple[int, str]] = Counter()
        for glimpse in glimpses:
            place = self._judge("place", [glimpse])[0]
            ranks[glimpse.frame, place] += 1
            objects[f"{name} {place} {ranks[glimpse.frame, place]}"].append(glimpse)
        moves = {key: [turn._replace(word=None) for turn in turns] for key, turns in self._turns.items()}
        for object_id, own in objects.items():
            if len(own) > 1 or own[0].score >= _CLEAR:
                yield from self._of_one(name, object_id, own, defaultdict(list, moves))

    def _of_one(
        self,
        name: str,
        object_id: str,
        glimpses: Sequence[Detection],
        turns: Mapping[tuple[str, str], list[ChangePoint]],
    ) -> Iterator[PerceivedSighting]:
        aspects = [aspect for aspect in self._aspects.words if aspect not in ("type", "held")]
        verdicts = [self._through_time(aspect, glimpses, turns[name, aspect]) for aspect in aspects]
        stamps = sorted({turn.stamp for aspect in aspects for turn in turns[name, aspect]})
        stretches: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for index, glimpse in enumerate(glimpses):
            number = bisect_right(stamps, self._frames[glimpse.frame].stamp)
            stretches[(number, *(verdict[index][0] for verdict in verdicts))].append(index)
        for indexes in stretches.values():
            for index in sorted({indexes[0], max(indexes, key=lambda i: glimpses[i].score), indexes[-1]}):
                said = {aspect: verdict[index] for aspect, verdict in zip(aspects, verdicts, strict=True)}
                yield self._seen(name, object_id, glimpses[index], said)

    def _through_time(
        self, aspect: str, glimpses: Sequence[Detection], turns: list[ChangePoint]
    ) -> list[tuple[str, float]]:
        """The word for each glimpse, and its probability."""
        stamps = [turn.stamp for turn in turns]
        numbers = [bisect_right(stamps, self._frames[glimpse.frame].stamp) for glimpse in glimpses]
        verdicts: list[tuple[str, float]] = []
        for number, stretch in groupby(zip(numbers, glimpses, strict=True), itemgetter(0)):
            left = turns[number - 1].word if number else None
            coming = turns[number].word if number < len(turns) and aspect != "place" else None
            parts = self._parted(aspect, [glimpse for _, glimpse in stretch])
            for part in parts:
                verdict = (
                    (left, 0.95)
                    if left and part is parts[0]
                    else self._judge(aspect, part, coming if part is parts[-1] else None)
                )
                verdicts += [verdict] * len(part)
        return verdicts

    def _parted(self, aspect: str, glimpses: list[Detection]) -> list[list[Detection]]:
        """In two, if the frames plainly show a change of state that no perceived act explains."""
        if aspect not in STATES or len(glimpses) < 2:
            return [glimpses]
        slots = self._aspects.slots[aspect]
        weighed = _weights(glimpses)[:, None] * np.stack([g.log_chances[slots][:-1] for g in glimpses]).clip(min=-5)
        before = weighed.cumsum(0)
        gains = before[:-1].max(1) + (before[-1] - before[:-1]).max(1) - before[-1].max()
        cut = int(gains.argmax()) + 1
        return [glimpses[:cut], glimpses[cut:]] if gains.max() > _PLAIN_CHANGE else [glimpses]

    def _judge(self, aspect: str, glimpses: Sequence[Detection], coming: str | None = None) -> tuple[str, float]:
        """`coming` is the state that the next act brings about, and which therefore does not hold yet."""
        words = self._aspects.words[aspect]
        weights = _weights(glimpses)
        logits = weights @ np.stack([g.log_chances[self._aspects.slots[aspect]] for g in glimpses]) / weights.sum()
        logits = logits * min(len(glimpses), _INDEPENDENT_LOOKS) ** 0.5 + (
            self._place_prior if aspect == "place" else 0
        )
        if coming:
            logits[[words.index(coming), -1]] = -np.inf
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        # An attribute is asked about only where there is one.
        best = int((chances[:-1] if aspect in ("colour", "material") and chances[-1] < 0.9 else chances).argmax())
        return words[best], float(chances[best] / (chances[:-1].sum() if words[best] else 1))

    def _seen(
        self, name: str, object_id: str, glimpse: Detection, said: Mapping[str, tuple[str, float]]
    ) -> PerceivedSighting:
        frame, place = self._frames[glimpse.frame], said["place"][0]
        states = [said[aspect][0] for aspect in STATES if aspect in said and said[aspect][0] != NONE]
        sighting = Sighting(
            id=f"{SOURCE}/{frame.episode}/{frame.stamp}/{object_id}",
            stamp=frame.stamp,
            type=name,
            object_id=f"{object_id} in {frame.episode}",
            place="" if place in (_HAND, name) else place,
            states=(*states, *["held"] * (place == _HAND)),
            attributes=tuple(f"{kind}:{said[kind][0]}" for kind in ("colour", "material") if said[kind][0]),
            episode=frame.episode,
            image_id=frame.id,
            box=glimpse.box,
        )
        confidence = {word if aspect in STATES else aspect: round(p, 3) for aspect, (word, p) in said.items() if word}
        return PerceivedSighting(sighting, confidence)


def rough_sighting(name: str, frame: Frame, box: Box) -> PerceivedSighting:
    """That the thing was in view, and no more."""
    sighting = Sighting(
        id=f"{SOURCE}/{frame.episode}/{frame.stamp}/{name}",
        stamp=frame.stamp,
        type=name,
        object_id=f"{name} in {frame.episode}",
        episode=frame.episode,
        image_id=frame.id,
        box=box,
    )
    return PerceivedSighting(sighting, {})


def _weights(glimpses: Sequence[Detection]) -> NDArray[np.float64]:
    """1 for a sure detection that is large enough to show its details."""
    areas = np.array([(g.box.right - g.box.left) * (g.box.bottom - g.box.top) for g in glimpses])
    return np.asarray(np.array([g.score for g in glimpses]) ** 2 * np.sqrt(areas.clip(0, _DETAILED) / _DETAILED) + 1e-6)


def _turns(steps: Sequence[Step]) -> dict[tuple[str, str], list[ChangePoint]]:
    """By type and aspect, in order of time. A parent that only repeats its child's result adds nothing."""
    turns: dict[tuple[str, str], list[ChangePoint]] = defaultdict(list)
    for step in sorted(steps, key=lambda step: step.end or 0):
        for name, aspect, word in _effects(step):
            known = turns[name, aspect]
            if step.action == Action.THROW_TO_BREAK:  # it broke as the thing flew, and not when the step ended
                throws = [s.end or 0 for s in steps if s.parent_id == step.id and s.action == Action.THROW]
                known.append(ChangePoint(max(throws, default=step.end or 0), word))
                known.sort(key=lambda turn: turn.stamp)
            elif not (known and word and known[-1].word == word and known[-1].stamp > step.start):
                known.append(ChangePoint(step.end or 0, word))
    return turns


def _effects(step: Step) -> Iterator[tuple[str, str, str | None]]:
    thing = step.args[0]
    if step.action in _RESULTS:
        yield thing, *_RESULTS[step.action]
    elif step.action == Action.PUT:
        yield thing, "place", step.args[1]
    elif step.action == Action.FILL:
        yield thing, "water", step.args[1]
    elif step.action == Action.THROW_TO_BREAK:
        yield step.args[1], "broken", "broken"
    elif step.action in (Action.THROW, Action.PUSH):
        yield from ((thing, aspect, None) for aspect in _SHAKEN)
