"""Steps as PDDL text."""

import re
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii
from typing import NamedTuple

from envqa.records.errors import InputError
from envqa.records.types import Episode, Outcome, Step

MAX_STEP_CHARACTERS = 2000


class Deed(NamedTuple):
    """An action with its arguments, apart from any attempt at it."""

    action: str
    args: tuple[str, ...] = ()


def as_json(words: tuple[str, ...]) -> str:
    """What `json.dumps` gives, in a fraction of its time."""
    return f"[{', '.join(map(encode_basestring_ascii, words))}]"


def parse_step(text: str) -> Deed:
    """Read `(PutObject mug fridge)`, with or without the brackets and a closing `; comment`."""
    if len(text) > MAX_STEP_CHARACTERS:
        raise InputError(f"a step may have {MAX_STEP_CHARACTERS} characters, and this one has {len(text)}")
    if re.search("[\ud800-\udfff]", text):  # as JSON can spell, and nothing can store
        raise InputError(f"the step {text!r:.80} has half of a Unicode character")
    body = text.partition(";")[0].strip()
    if body.startswith("(") and body.endswith(")"):
        body = body[1:-1]
    words = body.split()
    if not words or "(" in body or ")" in body:
        raise InputError(f"{text!r:.80} is not one PDDL step such as (PutObject mug fridge)")
    return Deed(words[0], tuple(words[1:]))


def short_form(step: Step | Deed) -> str:
    """`putobject mug fridge`"""
    return " ".join((step.action, *step.args)).lower()


def format_step(step: Step | Deed) -> str:
    """`(putobject mug fridge)`, with every word made a legal PDDL name."""
    return "(" + " ".join(map(pddl_name, (step.action, *step.args))) + ")"


def pddl_name(word: str) -> str:
    name = re.sub(r"[^\w-]", "_", word.lower())
    return name if name[:1].isalpha() else f"x{name}"


def comment(text: str) -> str:
    """One line, so that recorded text cannot turn into steps."""
    return "; " + " ".join(text.split())


def format_plan(episode: Episode, steps: Iterable[Step]) -> str:
    """A plan of the steps that succeeded. The other attempts stay, as comments."""
    lines = [comment(f"episode {episode.id}")]
    if episode.task:
        lines.append(comment(f"task: {episode.task}"))
    for step in steps:
        if step.outcome is Outcome.SUCCEEDED:
            lines.append(format_step(step))
        else:
            lines.append(comment(f"{format_step(step)} {step.outcome}" + (f": {step.reason}" if step.reason else "")))
    return "\n".join(lines) + "\n"
