"""The questions that `envqa eval` would ask about a cached episode."""

from collections.abc import Sequence
from itertools import groupby, islice
from random import Random

from envqa.ithor.actions import Action
from envqa.records import InputError
from envqa_research.suites.dechant.frequencies import alfred_frequencies
from envqa_research.suites.dechant.generator import generate
from envqa_research.suites.dechant.summary import EpisodeSummary
from envqa_research.suites.questions import Draft, GoldQuestion, numbered
from envqa_research.suites.suite import DECHANT, ENV_QA, Suite
from envqa_research.training.data.clips import POOLED_QUESTIONS, Clip


def dechant_questions(summary: EpisodeSummary, label: str, per_type: int) -> list[GoldQuestion]:
    return numbered(generate(summary, alfred_frequencies(), Random(f"0 {label}"), per_type), label)


def env_qa_questions(pool: Sequence[Draft], label: str, per_type: int) -> list[GoldQuestion]:
    if per_type > POOLED_QUESTIONS:
        raise InputError(f"--per-type is {per_type}, and training keeps {POOLED_QUESTIONS} of each of Env-QA's types")
    by_type = groupby(pool, lambda draft: draft.type)
    return numbered((draft for _, alike in by_type for draft in islice(alike, per_type)), label)


def questions_about(clip: Clip, suite: Suite, per_type: int) -> list[GoldQuestion]:
    if suite is DECHANT:
        return dechant_questions(clip.summary, clip.label, per_type)
    return env_qa_questions(clip.questions, clip.label, per_type)


def suite_of(clips: Sequence[Clip]) -> Suite:
    """DeChant's for ALFRED's plans, in which walks are steps of their own; otherwise Env-QA's."""
    plans = sum(any(deed.action == Action.GOTO for deed in clip.summary.deeds) for clip in clips)
    return DECHANT if 2 * plans > len(clips) else ENV_QA
