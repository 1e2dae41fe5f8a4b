"""Answers as the page shows them, and the answerers that it offers."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from envqa.records.answers import Answer, Status
from envqa.store.overview import Overview
from envqa.viewer.moments import place_of

MOST_ROWS = 200
_NUMBERS = ("count", "number", "seconds", "metres", "percent", "reading")
# What each does, and what the scope on show must have for it.
_ANSWERERS = {
    "auto": ("The log where it knows, and else whichever of the others can tell", ""),
    "log": ("Exact answers from the recorded steps, signals and log lines", ""),
    "lm": ("Your language model reads the question, and the log answers it", ""),
    "vlm": ("Looks for things in the camera's frames", "frames"),
    "perceived": ("Works out the steps from the frames alone, as a check on the log", "simulator"),
    "t5": ("A paper's model that guesses from the frames what was done", "simulator"),
    "tsea": ("A paper's model for Env-QA's questions about events and states", "simulator"),
}
_ADVICE = re.compile(r'Try ("[^"]+"(?:(?:, | or | and )"[^"]+")*)\.?(?= As for the |$)')


def offered(names: Sequence[str]) -> list[dict[str, str]]:
    has_models = find_spec("torch") is not None
    described = ((name, *_ANSWERERS.get(name, ("From another package", ""))) for name in ("auto", *names))
    return [{"name": name, "does": does, "needs": needs} for name, does, needs in described if has_models or not needs]


def card_of(answer: Answer, memory: Overview) -> dict[str, Any]:
    """The questions that a refusal or the help suggests are taken out of its sentence, to become buttons."""
    is_advice = answer.status is Status.NOT_UNDERSTOOD or answer.answer == "help"
    advice = _ADVICE.search(answer.sentence) if is_advice else None
    return {
        **{name: getattr(answer, name) for name in ("status", "answer", "answerer", "confidence", "understood_as")},
        "sentence": answer.sentence.replace(advice[0], "").strip() if advice else answer.sentence,
        "suggestions": re.findall(r'"([^"]+)"', advice[1]) if advice else [],
        "table": _table(answer),
        "evidence": [{"text": item.text, "place": place_of(item, memory)} for item in answer.evidence],
    }


def _table(answer: Answer) -> dict[str, Any] | None:
    """Of groups, or of a number for each record."""
    query, kinds = answer.query or {}, [kind for _, kind in answer.columns]
    if len(answer.rows) < 2 or len(kinds) < 2 or query.get("type") not in ("select", "per_robot"):
        return None
    if not (query.get("group_by") or kinds[-1] in _NUMBERS):
        return None
    return {
        "columns": [{"name": name, "type": kind} for name, kind in answer.columns],
        "rows": [
            [{"stamp": cell} if kind == "time" else cell for cell, kind in zip(row, kinds, strict=True)]
            for row in answer.rows[:MOST_ROWS]
        ],
        "total": len(answer.rows),
        "has_bars": kinds[-1] in _NUMBERS,
    }
