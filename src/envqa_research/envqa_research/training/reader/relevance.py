"""Trains the judges of whether a record answers a question, on the scenarios that have a log."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from envqa.english.lexicon.lexicon import lexicon_of
from envqa.english.lexicon.site import Site
from envqa.english.reader.matching import Matcher
from envqa.english.reader.network import JUDGES
from envqa.english.reader.relevance import VERDICTS, features
from envqa.english.reader.sketching import sketch_of
from envqa.english.reader.work import Entry, Work
from envqa.io.importer import import_paths
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.training.reader.corpus import Label, labels

_WORD, _HIDDEN, _BATCH = 6, 32, 64
_UNLABELLED = -1


class Case(NamedTuple):
    meanings: Tensor
    words: Tensor
    steps: Tensor
    verdict: int
    answering: Tensor  # whether each step answers it


def cases(files: Iterable[Path], survey: Path | None) -> Iterator[Case]:
    """The questions are read by the reader that is installed, which errs on new ones as its successor will."""
    for file in files:
        name = file.name.removesuffix(".labels.jsonl")
        logs = [log for folder in (file, survey) if folder and (log := folder.with_name(f"{name}.jsonl")).exists()]
        if not logs:
            continue
        with Store() as memory:
            import_paths(logs[:1], memory)
            lexicon = lexicon_of(memory.vocabulary(), Site())
            work = Work(memory, Span(), lexicon.verbs.senses)
        matcher = Matcher(lexicon, (*work.nouns, *work.verbs, *work.actions))
        for label in labels(file, survey):
            if (
                label.get("log") in ("tells", "silent")
                and "parts" not in label
                and (sketch := sketch_of(label["text"]))
            ):
                entries, *arrays = features(sketch, work, matcher)
                verdict = "silent" if label["log"] == "silent" else "denied" if label.get("short") == "no" else "told"
                meanings, words, steps = (torch.tensor(each) for each in arrays)
                yield Case(meanings, words, steps, VERDICTS.index(verdict), _answering(label, entries, work))


def _answering(label: Label, entries: list[Entry], work: Work) -> Tensor:
    """Where a label lists no steps, they are those that have what the sentence must mention."""

    def text(entry: Entry) -> str:
        return " ".join((entry.step.action, *entry.step.args, entry.step.reason)).lower().replace("_", " ")

    if "steps" in label or label["log"] == "silent":
        listed = {text(work.entries[at]) for at in label.get("steps", ())}
        return torch.tensor([float(text(entry) in listed) for entry in entries])
    words = [word for mention in label.get("mentions", ()) for word in mention.split("|")]
    found = torch.tensor([float(any(word in text(entry) for word in words)) for entry in entries])
    return found if 0 < found.sum() <= 3 else torch.full_like(found, _UNLABELLED)


class Judge(nn.Module):
    """As `Network.judge` runs it."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.meaning = nn.Linear(case.meanings.shape[-1], _WORD)
        self.word = nn.Linear(_WORD + case.words.shape[-1], _HIDDEN)
        self.step = nn.Linear(2 * _HIDDEN + case.steps.shape[-1], 2 * _HIDDEN)
        self.whole = nn.Linear(4 * _HIDDEN, 2 * _HIDDEN)
        self.answers, self.verdict = nn.Linear(2 * _HIDDEN, 1), nn.Linear(2 * _HIDDEN, len(VERDICTS))

    def forward(self, meanings: Tensor, words: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """Padding is all zeros."""
        is_word, is_step = (each.abs().sum(-1, keepdim=True) > 0 for each in (words, steps))
        own = self.meaning(torch.dropout(meanings * meanings.shape[-1] ** 0.5, 0.5, self.training)).tanh()
        met = self.word(torch.cat([own[:, None].expand(-1, words.shape[1], -1, -1), words], -1)).relu() * is_word
        pooled = torch.cat([met.amax(2), met.sum(2) / 8, steps], -1)
        each = self.step(torch.dropout(pooled, 0.1, self.training)).relu() * is_step
        hidden = self.whole(torch.cat([each, each.amax(1, keepdim=True).expand_as(each)], -1)).relu() * is_step
        return self.verdict(hidden.amax(1)), self.answers(hidden)[..., 0]


def _padded(tensors: list[Tensor], value: float = 0) -> Tensor:
    sizes = [max(each.shape[axis] for each in tensors) for axis in range(tensors[0].dim())]
    margins = (
        [n for size, own in zip(sizes[::-1], each.shape[::-1], strict=True) for n in (0, size - own)]
        for each in tensors
    )
    return torch.stack([pad(each, margin, value=value) for each, margin in zip(tensors, margins, strict=True)])


def trained_judges(found: list[Case], epochs: int) -> dict[str, Tensor]:
    """Several, since one alone is too sure of itself."""
    rng, stored = random.Random(0), dict[str, Tensor]()
    torch.manual_seed(0)
    for number in range(JUDGES):
        ordered = sorted(found, key=lambda case: len(case.meanings) + 4 * rng.random())
        groups = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
        batches = [
            (
                [_padded([case[part] for case in group]) for part in range(3)],  # type: ignore[misc]
                torch.tensor([case.verdict for case in group]),
                _padded([case.answering for case in group], _UNLABELLED),
            )
            for group in groups
        ]
        judge = Judge(found[0])
        optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, epochs * len(batches) + 2, cycle_momentum=False)
        for inputs, verdicts, answering in (
            batch for _ in range(epochs) for batch in rng.sample(batches, len(batches))
        ):
            of_all, of_each = judge(*inputs)
            is_known = answering != _UNLABELLED
            of_steps = binary_cross_entropy_with_logits(of_each[is_known], answering[is_known], reduction="sum")
            optimiser.zero_grad()
            (cross_entropy(of_all, verdicts) + 0.5 * of_steps / len(verdicts)).backward()
            optimiser.step()
            schedule.step()
        stored |= judge.state_dict(prefix=f"judge.{number}.")
    return stored
