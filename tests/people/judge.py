"""Asks a scenario's questions, and holds each answer against its label. `corpus/README.md` gives the format."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import envqa
from envqa.english.render.plans import READ_OUT
from envqa.records.answers import Answer, Status
from envqa.records.stamps import from_iso, to_datetime
from envqa_research.training.reader.corpus import labels
from tests.wording.judge import Verdict

CORPUS = Path(__file__).parents[2] / "corpus"
_SAME = {"nothing": "no", "0": "no"}


class Trial(NamedTuple):
    scenario: str
    label: dict[str, Any]
    answer: Answer

    @property
    def verdict(self) -> Verdict:
        """`help` says only what the record holds, so it is never wrong where that was asked."""
        label, answer = self.label, self.answer
        if answer.status is Status.ERROR:
            return Verdict.WRONG
        if answer.status is not Status.ANSWERED:
            return Verdict.ABSTAINED if label["log"] == "tells" else Verdict.RIGHT
        if answer.answer == "help":
            return Verdict.ABSTAINED if label["log"] == "tells" else Verdict.RIGHT
        return Verdict.RIGHT if label["log"] != "silent" and _agrees(label, answer) else Verdict.WRONG


def _agrees(label: dict[str, Any], answer: Answer) -> bool:
    shorts, sentence = answer.answer.split("; "), re.sub(r"[\s_-]", "", answer.sentence.lower())
    mentions = [re.sub(r"[\s_-]", "", each.lower()).split("|") for each in label.get("mentions", ())]
    has_mentions = all(any(word in sentence for word in each) for each in mentions)
    if answer.sentence.startswith(READ_OUT) and "steps" in label:
        return not set(label["starts"]).isdisjoint(each.start for each in answer.evidence)
    if "short" in label:
        truths = [_SAME.get(short, short) for short in shorts if _SAME.get(short, short) in ("yes", "no")]
        return label["short"] in truths or (not truths and (has_mentions if mentions else label["short"] == "yes"))
    if "numbers" in label:
        numbers = [float(short) for short in shorts if re.fullmatch(r"[\d.]+", short)]
        return any(math.isclose(given, each, rel_tol=0.01) for given in numbers for each in label["numbers"])
    return has_mentions or (shorts[0] == "nothing" and bool(re.search("nothing|none", str(mentions))))


def trials(files: list[Path], survey: Path) -> Iterator[Trial]:
    """`survey` is the folder with the survey's questions and its days' logs."""
    for file in files:
        name = file.name.removesuffix(".labels.jsonl")
        logs = [log for folder in (file.parent, survey) if (log := folder / f"{name}.jsonl").exists()]
        if not logs:
            continue
        steps = list(map(json.loads, logs[0].read_text().splitlines()))
        with envqa.Memory() as memory:
            memory.import_files(logs[0])
            now = to_datetime(memory.describe().end or 0).replace(hour=18, minute=0, second=0).isoformat()
            for label in (each for each in labels(file, survey / "questions.csv") if "log" in each):
                label["starts"] = [from_iso(steps[at]["start"]) for at in label.get("steps", ())]
                yield Trial(name, label, memory.ask(label["text"], now=now, answerer="log"))
