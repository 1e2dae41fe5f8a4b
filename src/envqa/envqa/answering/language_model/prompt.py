"""All that is sent to the server: the instructions, the memory's names and the question."""

import heapq
import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from envqa.answering.language_model.notation import notation
from envqa.engine.description import describe
from envqa.records.answers import Question
from envqa.records.stamps import has_date, to_datetime, to_iso
from envqa.records.timeline import Timeline

MOST_NAMES, MOST_CHARACTERS = 100, 1500  # of each kind
_STEM = 4
_TASK = """\
Turn a question to a robot into a query of its memory. Never answer the question yourself.
Reply with JSON alone: {"query": Query}, or {"query": null} if no query asks what the question asks.
Use only the memory's names, spelled as they are listed. If the question is about something else, reply with null.
Leave out every field that the question does not call for. Times are ISO 8601.
To ask what the robot did, and not what it tried, give "outcomes": ["succeeded"].
"""
_EXAMPLES = {
    "How often did wiping go wrong?": {
        "type": "select",
        "source": {"type": "steps", "actions": ["wipe"], "outcomes": ["failed"]},
        "measure": {"type": "count"},
    },
    "Did you lift the crate on 2 May 2025?": {
        "type": "select",
        "source": {"type": "steps", "actions": ["lift"], "object": ["crate"], "outcomes": ["succeeded"]},
        "scope": {"since": "2025-05-02", "until": "2025-05-03"},
        "measure": {"type": "exists"},
    },
    "Where has the crate got to?": {"type": "state", "aspect": "place", "subject": ["crate"]},
    "Will it rain?": None,
}


def messages_for(question: Question, timeline: Timeline) -> list[dict[str, Any]]:
    """What never changes comes first, so that the server can keep its work on that."""
    asked = f"{_memory(question, timeline)}\n\nQuestion: {question.text}"
    return [{"role": "system", "content": _instructions()}, {"role": "user", "content": asked}]


def repair(reply: str, error: Exception) -> list[dict[str, Any]]:
    request = f"That was refused, because {error}. Reply again, with JSON alone."
    return [{"role": "assistant", "content": reply}, {"role": "user", "content": request}]


@cache
def _instructions() -> str:
    examples = (f"Question: {text}\n{json.dumps({'query': query})}" for text, query in _EXAMPLES.items())
    return "\n".join((_TASK, notation(), "\nExamples, from another robot's memory:", *examples))


def _memory(question: Question, timeline: Timeline) -> str:
    assert question.now is not None
    held, asked = describe(timeline), _words(question.text)
    kinds = {
        "Sources with records": [name for name in held.sources if name != "frames"],
        "Actions": held.actions,
        "Objects and places": held.objects,
        "Tasks": held.tasks,
        "Signals": [signal.name for signal in held.signals],
        "Nodes": timeline.note_sources(),
        "Robots": held.robots,
        "Runs": held.runs[::-1],
    }
    lines, signals = [], {signal.name: signal for signal in held.signals}
    for kind, names in kinds.items():
        shown = _likeliest(names, asked)
        listed: object = {n: signals[n].unit or signals[n].kind for n in shown} if kind == "Signals" else shown
        rest = f" and {len(names) - len(shown)} more" * (len(shown) < len(names))
        lines += [f"{kind}: {json.dumps(listed, ensure_ascii=False)}{rest}"] * bool(names)
    if held.start is not None and has_date(held.start):
        lines.append(f"Recorded from {to_iso(held.start, 'seconds')} to {to_iso(held.end, 'seconds')}.")
    if has_date(question.now):
        lines.append(f"It is now {to_datetime(question.now):%A}, {to_iso(question.now, 'seconds')}.")
    if question.episode:
        lines.append("The query will be kept to the episode that is asked about, so it need not name that.")
    return "\n".join(lines)


def _likeliest(names: Sequence[str], asked: set[str]) -> list[str]:
    """Those that share the most with the question, as far as there is room."""
    shown, room = [], MOST_CHARACTERS
    for name in heapq.nlargest(MOST_NAMES, names, key=lambda name: len(_words(name) & asked)):
        if (length := len(json.dumps(name, ensure_ascii=False))) <= room:
            shown.append(name)
            room -= length
    return shown


def _words(text: str) -> set[str]:
    """With their beginnings, so that "towel" is like "towels"."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {*words, *(word[:_STEM] for word in words if word.isalpha())}
