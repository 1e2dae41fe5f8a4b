"""A clip's steps as what the step reader should say of each frame."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from envqa.ithor.actions import Action
from envqa.ithor.alfred import Trajectory
from envqa.ithor.room_state import LIQUIDS
from envqa.records import Outcome, Step
from envqa_research.training.data.clips import Clip
from envqa_vision.detection.changes import STILL
from envqa_vision.perceived.model.acts import Verb
from envqa_vision.perceived.model.network import LabelSet

IGNORED = -100  # by a loss
_UNSEEN = (Action.GOTO, Action.FIND, Action.WAIT)  # they change nothing but the view
_AIMED: dict[str, str] = {
    Action.PUT_NEAR: Action.PUT,
    Action.THROW_TO_HIT: Action.THROW,
    Action.THROW_TO_BREAK: Action.THROW,
}


class ActLabel(NamedTuple):
    """None is for what is not known, and "" for what there is none of."""

    frame: int
    act: str
    step: str | None
    begins: bool
    follows_a_walk: bool
    thing: str
    place: str | None
    target: str | None


def acts_of(clip: Clip, stillness: Sequence[float]) -> list[ActLabel]:
    acts: list[ActLabel] = []
    tops = [step for step in clip.steps if not step.parent_id]
    for previous, top in zip([None, *tops], tops, strict=False):
        walk = previous if previous and previous.action == Action.GOTO else None
        for number, (frame, step) in enumerate(_shown(clip, top, stillness)):
            is_known = top.outcome is Outcome.SUCCEEDED
            acts.append(
                ActLabel(
                    frame=frame,
                    act=" ".join([step.action, *(arg for arg in step.args if arg in LIQUIDS)]),
                    step=top.action if is_known else None,
                    begins=number == 0,
                    follows_a_walk=walk is not None,
                    thing=step.args[0],
                    place=_place(clip, frame, step, walk if top.action == step.action else None),
                    target=top.args[-1] if is_known and _AIMED.get(top.action) == step.action else None,
                )
            )
    return acts


def number_of(words: Sequence[str], word: str | None) -> int:
    return words.index(word) if word in words else IGNORED


def verbs_of(acts: Sequence[ActLabel]) -> list[Verb]:
    return [Verb(a.frame, a.act.split()[0], a.step or a.act.split()[0], a.begins, a.follows_a_walk) for a in acts]


def acts_of_plan(trajectory: Trajectory) -> list[ActLabel]:
    """As `acts_of` would give them for its replay, but for places that only frames could tell."""
    acts = []
    for previous, top in zip([None, *trajectory.steps], trajectory.steps, strict=False):
        walk = previous.deed if previous and previous.deed.action == Action.GOTO else None
        done = [(low.index + 1, low.deed) for low in top.low_actions if low.deed]
        for number, (frame, (action, (thing, *more))) in enumerate(done):
            place = more[0] if more else None
            if action == top.deed.action == Action.PICK_UP and walk and walk.args:
                place = "" if walk.args[0] == thing else walk.args[0]
            acts.append(ActLabel(frame, action, top.deed.action, number == 0, walk is not None, thing, place, None))
    return acts


def vocabulary_of(acts: Sequence[ActLabel], detector_names: Sequence[str]) -> LabelSet:
    used = {name for act in acts for name in (act.thing, act.place, act.target) if name}
    return LabelSet(
        acts=["", *sorted({act.act for act in acts})],
        steps=sorted({act.step for act in acts if act.step}),
        pairs=sorted({f"{act.act.split()[0]} {act.thing}" for act in acts}),
        names=[*detector_names, *sorted(used - set(detector_names)), ""],
    )


def _shown(clip: Clip, top: Step, stillness: Sequence[float]) -> Iterator[tuple[int, Step]]:
    """The smallest deeds of a top-level step, each with the first frame that shows it done."""
    children = [step for step in clip.steps if step.parent_id == top.id]
    walking = {frame for child in children for frame in _frames_of(clip, child)}
    for step in [child for child in children if child.action not in _UNSEEN] or [top]:
        frames = [frame for frame in _frames_of(clip, step) if step is not top or frame not in walking]
        if frames and step.args and step.outcome is Outcome.SUCCEEDED and step.action not in _UNSEEN:
            # A step without children also holds the frames in which the robot turned to look.
            still = [frame for frame in frames if stillness[frame] >= STILL]
            yield (still[0] if still else frames[-1]) if step is top else frames[0], step


def _frames_of(clip: Clip, step: Step) -> range:
    return range(bisect_right(clip.stamps, step.start), bisect_right(clip.stamps, step.end or step.start))


def _place(clip: Clip, frame: int, step: Step, walk: Step | None) -> str | None:
    """Where a thing was put, or where it lay. A plan names the latter in the walk that led there."""
    if step.action == Action.PUT:
        return step.args[1] if len(step.args) > 1 else None
    if step.action not in (Action.PICK_UP, Action.SLICE):
        return None
    if walk and walk.args:
        return "" if walk.args[0] == step.args[0] else walk.args[0]
    return true_place(clip, frame, step.args[0])


def true_place(clip: Clip, frame: int, thing: str) -> str | None:
    """Where it lay in the frame before, if that is known."""
    boxes = clip.boxes()
    looks = [clip.looks[look] for look in boxes.looks[boxes.frames == frame - 1].tolist()]
    places = {look.place for look in looks if look.type == thing}
    return places.pop() or None if len(places) == 1 else None
