"""From acts to steps: grouped as the logs that were learnt from group them, with each walk named in hindsight."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from envqa.ithor.actions import Action
from envqa.records import Step
from envqa_vision.perceived.model.acts import Act, Chances, joint
from envqa_vision.perceived.model.network import LabelSet
from envqa_vision.perceived.model.story import AIMED, PAIRED, SOURCE, Belief, Odds

_KEPT_WORDS = 12
_LEAST_WALK = 2  # frames
# The act that a step cannot do without, where it has another name.
_NEEDS: dict[str, tuple[str, ...]] = {
    Action.TOGGLE: (Action.TURN_ON, Action.TURN_OFF, Action.TOGGLE),
    Action.CLEAN: (Action.CLEAN, Action.PUT),
    **dict.fromkeys(
        (Action.HEAT, Action.COOL, Action.MOVE, Action.MOVE_OUT, Action.PUT_NEAR, Action.TIDY), (Action.PUT,)
    ),
    **dict.fromkeys((Action.THROW_TO_HIT, Action.THROW_TO_BREAK), (Action.THROW,)),
}
# An instruction names the whole, where a plan names the part that is handled.
_WHOLES = {"sinkbasin": "sink", "bathtubbasin": "bathtub", "stoveknob": "stoveburner"}
_NAMING_PARTS = (Action.PUT, Action.PICK_UP, Action.GOTO)


class PerceivedStep(NamedTuple):
    step: Step
    belief: Belief


class StepWriter:
    def __init__(self, vocabulary: LabelSet, stamps: Sequence[int], episode: str) -> None:
        self._vocabulary, self._stamps, self._episode = vocabulary, stamps, episode
        self._numbers = count(1)

    def steps(self, acts: Sequence[Act]) -> Iterator[PerceivedStep]:
        groups: list[list[Act]] = []
        for act in acts:
            if act.begins or not groups:
                groups.append([])
            groups[-1].append(act)
        start = 0
        for group in groups:
            yield from self._group(group, start)
            start = group[-1].frame

    def _group(self, acts: list[Act], start: int) -> Iterator[PerceivedStep]:
        belief, principal = self._belief(acts)
        arrival = acts[0].frame - 1
        if acts[0].follows_a_walk > 0.5 and arrival > start:
            yield self._told(self._walk_to(principal, acts[0].follows_a_walk), start, arrival)
            start = arrival
        top = self._told(belief, start, acts[-1].frame)
        yield top
        for act in acts:
            if act.frame - 1 - start >= _LEAST_WALK:
                yield self._told(self._walk_to(act, 1.0), start, act.frame - 1, top.step.id)
            child = self._told(self._belief_in(act), act.frame - 1, act.frame, top.step.id)
            if len(acts) > 1 or (child.step.action, child.step.args) != (top.step.action, top.step.args):
                yield child
            start = act.frame

    def _belief(self, acts: list[Act]) -> tuple[Belief, Act]:
        """Of the top-level step, with the act that it turns on."""
        chances = dict(zip(self._vocabulary.steps, joint([act.steps for act in acts]).tolist(), strict=True))
        principals = {step: a for a in acts for step in (*chances, a.action) if a.action in _NEEDS.get(step, (step,))}
        possible = {step: chances.get(step, 0) + 1e-4 for step in principals}
        action = max(possible, key=possible.__getitem__)
        principal, total = principals[action], sum(possible.values())
        own = self._belief_in(principal)
        confidence = own.action[principal.action]
        # Had the act been another, so would the step.
        actions = {step: chance * 0.5 for step, chance in own.action.items()} | {
            step: confidence * chance / total for step, chance in possible.items()
        }
        sources = joint([act.place for act in acts if act.action == Action.PICK_UP] or [principal.place])
        second = principal.target if action in AIMED else sources if action == Action.MOVE_OUT else principal.place
        args = [self._odds(sources if action == Action.TIDY else principal.thing), self._odds(second)]
        if action not in _NAMING_PARTS:
            args = [_as_wholes(odds) for odds in args]
        return Belief(own.happened, actions, own.args if principal.extras else args), principal

    def _belief_in(self, act: Act) -> Belief:
        actions: dict[str, float] = {}
        happened = max(1 - float(act.chances[0]), 1e-3)
        for words, chance in zip(self._vocabulary.acts[1:], act.chances[1:].tolist(), strict=True):
            action = words.split()[0]
            actions[action] = actions.get(action, 0) + chance / happened
        actions[act.action] = max(actions.values()) + 1e-6  # the hand may have overruled the likeliest
        second = {act.extras[0]: 1.0} if act.extras else self._odds(act.place)
        return Belief(happened, _likeliest(actions), [self._odds(act.thing), second])

    def _walk_to(self, act: Act, happened: float) -> Belief:
        """It leads to the act's receptacle, and without one to its object."""
        if act.action not in (Action.PUT, Action.PICK_UP):
            return Belief(happened, {Action.GOTO.value: 1.0}, [self._odds(act.thing)])
        nowhere = act.place[-1] if act.action == Action.PICK_UP else 0
        return Belief(happened, {Action.GOTO.value: 1.0}, [self._odds(act.place + nowhere * act.thing)])

    def _odds(self, chances: Chances) -> Odds:
        names = self._vocabulary.names
        return {names[index]: round(float(chances[index]), 6) for index in np.argsort(-chances[:-1])[:_KEPT_WORDS]}

    def _told(self, belief: Belief, start: int, end: int, parent_id: str = "") -> PerceivedStep:
        action = _best(belief.action)
        step = Step(
            id=f"{SOURCE}/{self._episode}/{next(self._numbers)}",
            action=action,
            args=tuple(map(_best, belief.args[: 2 if action in PAIRED else 1])),
            start=self._stamps[max(start, 0)],
            end=self._stamps[end],
            episode=self._episode,
            parent_id=parent_id,
            source=SOURCE,
        )
        return PerceivedStep(step, belief)


def _best(odds: Odds) -> str:
    return max(odds, key=odds.__getitem__)


def _likeliest(odds: Odds) -> dict[str, float]:
    return {word: round(odds[word], 6) for word in sorted(odds, key=odds.__getitem__, reverse=True)[:_KEPT_WORDS]}


def _as_wholes(odds: Odds) -> Odds:
    wholes: dict[str, float] = {}
    for name, chance in odds.items():
        wholes[_WHOLES.get(name, name)] = wholes.get(_WHOLES.get(name, name), 0) + chance
    return wholes
