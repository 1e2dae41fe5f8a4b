"""From the step reader's outputs to a sequence of acts that one hand could have done."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.ithor.actions import Action

Chances = NDArray[np.float32]  # probabilities over a vocabulary

TAKING, RELEASING = (Action.PICK_UP,), (Action.PUT, Action.THROW)
_AGAINST_THE_HAND = 4.0  # nats, for an act that the hand cannot do unless another was missed


class Verb(NamedTuple):
    """An act whose objects have yet to be named."""

    frame: int
    action: str
    step: str  # the action of its top-level step
    begins: bool  # that step
    follows_a_walk: bool


@dataclass(slots=True)
class Act:
    frame: int
    action: str
    extras: tuple[str, ...]  # arguments that are no objects, such as a liquid
    chances: Chances  # of each act, and first of none
    steps: Chances
    begins: bool
    follows_a_walk: float
    thing: Chances
    place: Chances
    target: Chances


def likeliest_acts(log_chances: Chances, acts: Sequence[str], surprises: Chances | None = None) -> list[int]:
    """Each frame's act, by Viterbi's algorithm over the hand, the last act, and whether that was a frame ago.

    `surprises` are the nats for each act, in each of those states. The first act stands for the start, and the end.
    """
    takes, releases = (np.isin(acts, group) for group in (TAKING, RELEASING))
    shape = (2, len(acts), 2)
    surprises = np.zeros((*shape, len(acts)), np.float32) if surprises is None else surprises
    costs = np.full((*shape, *shape), np.inf, np.float32)
    for full, last, recent in np.ndindex(shape):
        costs[full, last, recent, full, last, 0] = 0
        after = np.where(takes | releases, takes, full)[1:].astype(int)
        own = _AGAINST_THE_HAND * (takes if full else releases) + surprises[full, last, recent]
        costs[full, last, recent, after, np.arange(1, len(acts)), 1] = own[1:]
    _, lasts, is_recent = np.indices(shape).reshape(3, -1)
    shown, totals, ways = lasts * is_recent, np.full(shape, -np.inf), []
    totals[:, 0, 0] = 0, -_AGAINST_THE_HAND
    for row in log_chances:
        by_state = totals.reshape(-1, 1) - costs.reshape(len(shown), -1)
        totals = by_state.max(0) + row[shown]
        ways.append(by_state.argmax(0))
    state, chosen = int((totals.ravel() - surprises[..., 0].min(2).repeat(2)).argmax()), []
    for way in reversed(ways):
        chosen.append(int(shown[state]))
        state = way[state]
    return chosen[::-1]


def reconcile(acts: Sequence[Act]) -> None:
    """Acts that must concern one object share what was seen of it."""
    for carry in _carries(acts):
        shared = joint([act.thing for act in carry])
        for act in carry:
            act.thing = shared
    for first, second in pairwise(acts):
        if second.frame - first.frame > 1 or second.begins:
            continue
        if first.action == Action.OPEN and second.action in (Action.PUT, Action.PICK_UP):
            first.thing, second.place = _swayed(first.thing, second.place), _swayed(second.place, first.thing)
        elif second.action == Action.CLOSE and first.action in (Action.PUT, Action.PICK_UP):
            first.place, second.thing = _swayed(first.place, second.thing), _swayed(second.thing, first.place)


def joint(opinions: Sequence[Chances]) -> Chances:
    """They come from much the same frames, so they are averaged rather than multiplied."""
    return _normalised(np.exp(np.log(np.stack(opinions) + 1e-9).mean(0)))


def _swayed(own: Chances, other: Chances) -> Chances:
    return _normalised(own * np.sqrt(other + 0.02))


def _normalised(weights: Chances) -> Chances:
    return np.asarray(weights / weights.sum(), np.float32)


def _carries(acts: Sequence[Act]) -> list[list[Act]]:
    """From each pick-up to its release. A thing that is taken again at once, within one step, is the same thing."""
    carries: list[list[Act]] = []
    just_released = False
    for act in acts:
        just_released &= not act.begins
        is_release = act.action in RELEASING and carries and carries[-1][-1].action in TAKING
        if is_release or (act.action in TAKING and just_released and act.thing @ carries[-1][-1].thing > 1e-3):
            carries[-1].append(act)
        elif act.action in (*TAKING, *RELEASING):
            carries.append([act])
        just_released = act.action in RELEASING or (just_released and act.action not in TAKING)
    return carries
