""" "Did that really happen?": logged steps, held against what was perceived while they ran."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from envqa.answerers.log import MOST_EVIDENCE, LogAnswerer
from envqa.answerers.stories import Stories
from envqa.household.actions import Action
from envqa.language.query import DONE, NotUnderstoodError
from envqa.language.results import Verdict
from envqa.models.perception.story import Story
from envqa.records import Step
from envqa.records.answers import ROLES, Answer, Evidence, Question, Status
from envqa.records.pddl import short_form
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, StepFilter, Timeline

BORNE_OUT = 0.01  # a step that is less likely than this, on the frames alone, is flagged
_LAG = SECOND // 10  # by which a log's clock may miss the frame that shows a step
_MOST_STEPS = 1000
_REALLY = r"(?:really|actually|truly)"
_OF_THE_LAST = re.compile(rf"did (?:that|it|this) {_REALLY} happen|did you {_REALLY}(?: do (?:that|it|this))?")
_OF_ALL = re.compile(
    rf"did (?:all (?:of )?(?:that|it|this)|everything|it all|that all) {_REALLY} happen"
    r"|does the (?:camera|video) (?:bear out|confirm|agree with|match) (?:the|your) log"
)
_OF_A_DEED = re.compile(rf"(did you) {_REALLY} (.+)")
_EVERYTHING, _THAT = "everything", "that"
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


def doubted(text: str) -> str | None:
    """What a question asks to have checked: a plain question, "that" or "everything". None for any other question."""
    text = " ".join(text.lower().split()).rstrip("?.! ").removeprefix("but ").removeprefix("and ")
    if _OF_THE_LAST.fullmatch(text):
        return _THAT
    if _OF_ALL.fullmatch(text):
        return _EVERYTHING
    return f"{deed[1]} {deed[2]}?" if (deed := _OF_A_DEED.fullmatch(text)) else None


def checked(step: Step, story: Story, actions: frozenset[str], names: frozenset[str]) -> Checked | None:
    """None if the camera could not show the step: a walk, an unknown word, or a time without frames."""
    end = step.start if step.end is None else step.end
    action = next((known for known in actions if known.lower() == step.action.lower()), None)
    args = [arg.lower() for arg in step.args[: 1 if action in _SECOND_UNCHECKED else 2]]
    is_filmed = story.start <= step.start and end <= story.end
    if action is None or action in _UNCHECKED or not args or not names.issuperset(args) or not is_filmed:
        return None
    meanwhile = [
        seen for seen in story.steps if step.start < (seen.end or 0) <= end + _LAG and seen.action != Action.GOTO
    ]
    beliefs = [story.beliefs[seen.id] for seen in meanwhile]
    chances = [sum(belief.in_step(look, args) for look in _LOOKS_LIKE.get(action, (action,))) for belief in beliefs]
    parents = {seen.id for seen in meanwhile}
    return Checked(
        step, min(max(chances, default=0.0), 1.0), [seen for seen in meanwhile if seen.parent_id not in parents]
    )


class CrossCheck:
    def __init__(self, stories: Stories, log: LogAnswerer) -> None:
        self._stories, self._log = stories, log

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        """The question's text is what `doubted` gave."""
        try:
            steps = self._claimed(question, timeline)
        except NotUnderstoodError as error:
            return self._log.refusal(question, timeline, error)
        if not steps:
            return _unknown("The log has no such step, so there is nothing to check.")
        perception, episode = self._stories.perception(), timeline.episode(steps[-1].episode)
        if not perception.training.knows(episode) and question.answerer != "perceived":
            return _unknown(f"I cannot check that. {perception.training.mismatch(episode)}")
        story, words = self._stories.story(episode, timeline), perception.vocabulary
        checks = [c for step in steps if story and (c := checked(step, story, words.actions, words.objects))]
        if not checks:
            return _unknown("I cannot check that: there are no frames of it, or it is nothing that I can perceive.")
        answer = _verdict(checks, len(steps) - len(checks), timeline)
        return replace(answer, sentence=answer.sentence + perception.training.warning(episode))

    def _claimed(self, question: Question, timeline: Timeline) -> list[Step]:
        """Without a conversation, "that" is the whole episode."""
        if question.text not in (_THAT, _EVERYTHING):
            result = self._log.find(question, timeline).result
            return list(result.steps) if isinstance(result, Verdict) and result.holds else []
        if question.text == _THAT and (step := self._log.conversations.context(question.conversation).step):
            return [step] if step.outcome in DONE and timeline.step(step.id) else []
        episode = timeline.episode(question.episode or "latest")
        where = StepFilter(span=Span(episode=episode.id if episode else None), top_level=True, outcomes=DONE)
        return list(timeline.steps(where, newest_first=True, limit=_MOST_STEPS))[::-1]


def _verdict(checks: Sequence[Checked], unchecked: int, timeline: Timeline) -> Answer:
    flagged = [check for check in checks if check.chance < BORNE_OUT]
    if flagged:
        sentence = f"No. {' '.join(map(_complaint, flagged[:MOST_EVIDENCE]))}"
    elif len(checks) == 1:
        sentence = f'Yes. The camera bears out "{short_form(checks[0].step)}".'
    else:
        sentence = f"Yes. The camera bears out all {len(checks)} steps that it could show."
    if unchecked:
        sentence += f" It cannot show {unchecked} more, such as walks."
    word, least = "no" if flagged else "yes", min(check.chance for check in checks)
    plausible = least / (least + BORNE_OUT)
    return Answer(
        status=Status.ANSWERED,
        answer=word,
        sentence=sentence,
        roles=tuple(word if role == "yes/no" else "" for role in ROLES),
        confidence=0.5 + 0.9 * abs(plausible - 0.5) if flagged else plausible,
        understood_as="whether the camera bears out the log",
        evidence=tuple(_evidence(check, timeline) for check in (flagged or checks)[:MOST_EVIDENCE]),
    )


def _complaint(check: Checked) -> str:
    seen = " and ".join(f'"{short_form(step)}"' for step in check.instead) or "nothing being done"
    return f'The log has "{short_form(check.step)}", but the camera shows {seen}.'


def _evidence(check: Checked, timeline: Timeline) -> Evidence:
    step = check.step
    shown = step.start if step.end is None else step.end
    return Evidence(
        text=_complaint(check) if check.chance < BORNE_OUT else f'The camera bears out "{short_form(step)}".',
        episode=step.episode,
        start=step.start,
        end=step.end,
        image_id=timeline.frame_id_at(step.episode, shown),
        pose=timeline.pose_at(step.episode, shown),
    )


def _unknown(sentence: str) -> Answer:
    return Answer(status=Status.UNKNOWN, sentence=sentence)
