""" "Did that really happen?": logged steps, held against what was perceived while they ran."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from envqa.answering.evidence import MOST_EVIDENCE, record_evidence
from envqa.ithor.actions import Action
from envqa.query.results import Cause, Result, end_of
from envqa.query.sources import DONE
from envqa.records import Step
from envqa.records.answers import ROLES, Answer, Evidence, Status
from envqa.records.pddl import short_form
from envqa.records.stamps import SECOND
from envqa.records.timeline import Timeline
from envqa.records.vocabulary import Names
from envqa_vision.perceived.model.story import Story
from envqa_vision.perceived.stories import Stories

# A step's probability on the frames alone: below the first it is flagged, and from the second it is borne out.
FLAGGED, BORNE_OUT = 0.005, 0.1
_FLAG_CONFIDENCE = 0.9
_LAG = SECOND // 10  # by which a log's clock may miss the frame that shows a step
_MOST_STEPS = 1000
# What a step looks like, where that is not its own action. Only what it did to its thing is checked.
_LOOKS_LIKE: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((Action.TOGGLE, Action.TURN_ON), (Action.TOGGLE, Action.TURN_ON)),
    **dict.fromkeys((Action.PUT, Action.MOVE), (Action.PUT, Action.MOVE)),
    **dict.fromkeys((Action.PUT_NEAR, Action.MOVE_OUT), (Action.PUT,)),
    **dict.fromkeys((Action.THROW_TO_HIT, Action.THROW_TO_BREAK), (Action.THROW,)),
}
_UNCHECKED = (Action.GOTO, Action.FIND, Action.WAIT)
_SECOND_UNCHECKED = (Action.PUT_NEAR, Action.MOVE_OUT, Action.THROW_TO_HIT, Action.THROW_TO_BREAK)


class Checked(NamedTuple):
    step: Step
    chance: float  # that it happened, going by the frames alone
    instead: Sequence[Step]  # what was perceived while it ran


def claimed(result: Result, timeline: Timeline) -> list[Step]:
    """The logged steps that a result says were done."""
    is_claim = result.cause is Cause.NEEDS_CAMERA or not (result.cause or result.is_denial)
    return [step for step in result.steps if is_claim and step.outcome in DONE and timeline.step(step.id)]


def checked(step: Step, story: Story, actions: frozenset[str], names: Names) -> Checked | None:
    """None if the camera could not show the step: a walk, an unknown word, or a time without frames."""
    end = end_of(step)
    action = next((known for known in actions if known.lower() == step.action.lower()), None)
    args = [arg.lower() for arg in step.args[: 1 if action in _SECOND_UNCHECKED else 2]]
    is_filmed = story.start <= step.start and end <= story.end
    if action is None or action in _UNCHECKED or not args or not names >= set(args) or not is_filmed:
        return None
    meanwhile = [
        seen for seen in story.steps if step.start < (seen.end or 0) <= end + _LAG and seen.action != Action.GOTO
    ]
    beliefs = [story.beliefs[seen.id] for seen in meanwhile]
    chances = [sum(belief.in_step(look, args) for look in _LOOKS_LIKE.get(action, (action,))) for belief in beliefs]
    parents = {seen.id for seen in meanwhile}
    least = FLAGGED if story.is_rough else 0.0  # a rough story misses too much to call the log false
    return Checked(step, min(max([least, *chances]), 1.0), [s for s in meanwhile if s.parent_id not in parents])


class CrossCheck:
    def __init__(self, stories: Stories) -> None:
        self._stories = stories

    def answer(self, steps: Sequence[Step], timeline: Timeline, *, insist: bool) -> Answer:
        """With `insist`, even on frames of a kind that the model does not know."""
        if not steps:
            return _unknown("That is no step of the log, so there is nothing to check.")
        perception, checks, warning = self._stories.perception(), [], ""
        for name, own in groupby(steps[-_MOST_STEPS:], lambda step: step.episode):
            episode, words = timeline.episode(name) if name else None, perception.vocabulary
            if not (insist or perception.training.knows(episode)):
                return _unknown(f"I cannot check that. {perception.training.mismatch(episode)}")
            story, warning = self._stories.story(episode, timeline), warning or perception.training.warning(episode)
            checks += [c for step in own if story and (c := checked(step, story, words.actions, words.objects))]
        if not checks:
            return _unknown("I cannot check that: there are no frames of it, or it is nothing that I can perceive.")
        answer = _verdict(checks, len(steps) - len(checks), timeline)
        return replace(answer, sentence=answer.sentence + warning)


def _verdict(checks: Sequence[Checked], unchecked: int, timeline: Timeline) -> Answer:
    flagged = [check for check in checks if check.chance < FLAGGED]
    doubtful = flagged or [check for check in checks if check.chance < BORNE_OUT]
    if doubtful:
        complaints = " ".join(map(_complaint, doubtful[:MOST_EVIDENCE]))
        sentence = f"No. {complaints}" if flagged else f"I am not sure. {complaints} I may have misread that."
    elif len(checks) == 1:
        sentence = f'Yes. The camera bears out "{short_form(checks[0].step)}".'
    else:
        sentence = f"Yes. The camera bears out all {len(checks)} steps that it could show."
    if unchecked:
        sentence += f" It cannot show {unchecked} more, such as walks."
    word, least = "no" if flagged else "" if doubtful else "yes", min(check.chance for check in checks)
    return Answer(
        status=Status.ANSWERED if word else Status.UNKNOWN,
        answer=word,
        sentence=sentence,
        roles=tuple(word if role == "yes/no" else "" for role in ROLES),
        confidence={"no": _FLAG_CONFIDENCE, "": 0.0, "yes": least / (least + FLAGGED)}[word],
        understood_as="whether the camera bears out the log",
        evidence=tuple(_evidence(check, timeline) for check in (doubtful or checks)[:MOST_EVIDENCE]),
    )


def _complaint(check: Checked) -> str:
    seen = " and ".join(f'"{short_form(step)}"' for step in check.instead) or "nothing being done"
    return f'The log has "{short_form(check.step)}", but the camera shows {seen}.'


def _evidence(check: Checked, timeline: Timeline) -> Evidence:
    text = _complaint(check) if check.chance < BORNE_OUT else f'The camera bears out "{short_form(check.step)}".'
    return record_evidence(check.step, text, timeline)


def _unknown(sentence: str) -> Answer:
    return Answer(status=Status.UNKNOWN, sentence=sentence)
