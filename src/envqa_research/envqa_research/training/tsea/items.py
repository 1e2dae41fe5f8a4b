"""What TSEA learns from and is scored on: a video with its questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import torch

from envqa.ithor.wording import gerund, is_sayable, name_of
from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa_research.suites.env_qa.official import official_roles
from envqa_research.suites.env_qa.roles import Roles, options_of, read_roles
from envqa_research.suites.questions import GoldQuestion
from envqa_research.training.data.cache import Cached
from envqa_research.training.data.questions import env_qa_questions
from envqa_research.training.data.surveys import SurveyedClip
from envqa_research.training.perceived.labels import acts_of
from envqa_vision.tsea.model.config import TseaConfig
from envqa_vision.tsea.model.video import Video, video_of


class TrueStep(NamedTuple):
    """A true step, for guidance."""

    text: str  # as questions word it
    rows: Sequence[int]  # of the video, that show its acts


@dataclass(frozen=True, slots=True, eq=False)
class Item(Cached):
    video: Callable[[], Video]
    questions: Sequence[GoldQuestion]
    happenings: Sequence[TrueStep] = ()


def item_of(surveyed: SurveyedClip, config: TseaConfig, per_type: int) -> Item:
    clip, survey = surveyed.clip, surveyed.survey()
    video, acts = video_of(survey, config), acts_of(clip, survey.stillness.tolist())
    happenings = []
    for step in clip.steps:
        deed = Deed(step.action, step.args)
        frames = [act.frame for act in acts if step.start < clip.stamps[act.frame] <= (step.end or 0)]
        if frames and not step.parent_id and step.outcome is Outcome.SUCCEEDED and is_sayable(deed):
            rows = torch.searchsorted(video.frames, torch.tensor(frames)).clamp(max=len(video.frames) - 1)
            happenings.append(TrueStep(gerund(deed, name_of), rows.tolist()))
    questions = env_qa_questions(clip.questions, clip.label, per_type)
    return Item(surveyed.file, clip.label, clip.scene, clip.renderer, lambda: video, questions, happenings)


@cache
def true_roles(question: str, answer: str) -> Roles:
    """The answer's plain meaning, or failing that what the official scorer makes of it."""
    return (None if options_of(question) else read_roles(answer)) or official_roles(question, answer)
