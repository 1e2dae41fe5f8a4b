"""Trains the reader's upper layers and its judges, and stores them with the published model in 8 bits."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from envqa.english.reader.kinds import Kinds
from envqa.english.reader.network import LAYERS, MOST_PIECES, SHARED_LAYERS, WEIGHTS, Array, Network, Pieces, paired
from envqa.english.reader.shapes import ROLES, SHAPES
from envqa.records import InputError
from envqa_research.training.reader.corpus import Example, examples, forms_of, varied
from envqa_research.training.reader.relevance import cases, trained_judges

BASE = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH, _RATE, _HEAD_RATE = 32, 1.5e-4, 3e-3
_PAIR_STEPS, _PAIR_BATCH, _PAIR_HIDDEN, _NEAREST = 800, 256, 384, 60
_JUDGE_EPOCHS = 10
_IGNORED = -100

Stored = dict[str, Any]
Report = Callable[[str], None]


def published() -> Stored:
    model, ids = AutoModel.from_pretrained(BASE), AutoTokenizer.from_pretrained(BASE).get_vocab()
    embeddings = model.embeddings
    tensors = {
        "words": embeddings.word_embeddings.weight,
        "positions": embeddings.position_embeddings.weight[:MOST_PIECES] + embeddings.token_type_embeddings.weight[0],
        **embeddings.LayerNorm.state_dict(prefix="norm."),
        **model.encoder.layer.state_dict(prefix="meaning."),
    }
    return _in_8_bits(tensors) | {"vocabulary": _as_bytes("\n".join(sorted(ids, key=ids.get)))}


def _as_bytes(text: str) -> Any:
    return np.frombuffer(text.encode(), np.uint8)


def _in_8_bits(tensors: dict[str, Tensor]) -> Stored:
    stored: Stored = {}
    for name, array in ((name, tensor.detach().numpy()) for name, tensor in tensors.items()):
        if array.ndim == 2 and name != "positions":
            scale = stored[f"{name}.scale"] = abs(array).max(1, keepdims=True) / 127 + 1e-12
            array = np.round(array / scale).astype(np.int8)
        stored[name] = array
    return stored


def trained_reading(examples: list[Example], nouns: list[str], pieces: Pieces, epochs: int, report: Report) -> Stored:
    rng, model = random.Random(0), AutoModel.from_pretrained(BASE, attention_probs_dropout_prob=0.0).train()
    torch.manual_seed(0)
    upper = model.encoder.layer[SHARED_LAYERS:]
    model.requires_grad_(False)
    upper.requires_grad_(True)
    width = model.config.hidden_size
    heads = nn.ModuleDict({"shape": nn.Linear(width, len(SHAPES)), "role": nn.Linear(width, len(ROLES))})
    groups = [{"params": upper.parameters()}, {"params": heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    steps = epochs * -(-len(examples) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [_RATE, _HEAD_RATE], steps, pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(epochs):
        rows = [_row(varied(example, nouns, rng), pieces) for example in examples]
        rows.sort(key=lambda row: len(row[0]) + 3 * rng.random())  # like lengths together, for little padding
        batches, total = [rows[at : at + _BATCH] for at in range(0, len(rows), _BATCH)], 0.0
        for batch in rng.sample(batches, len(batches)):
            ids = pad_sequence([row[0] for row in batch], batch_first=True)
            roles = pad_sequence([row[1] for row in batch], batch_first=True, padding_value=_IGNORED)
            mask = (ids > 0)[..., None]
            states = model(ids, attention_mask=mask[..., 0]).last_hidden_state
            shapes = heads["shape"]((states * mask).sum(1) / mask.sum(1))
            loss = cross_entropy(shapes, torch.tensor([row[2] for row in batch]), label_smoothing=0.03)
            loss = loss + 2 * cross_entropy(heads["role"](states).flatten(0, 1), roles.flatten())
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_([*upper.parameters(), *heads.parameters()], 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"questions, epoch {epoch + 1} of {epochs}: loss {total / len(batches):.3f}")
    layers = (model.encoder.layer[n].state_dict(prefix=f"reading.{n}.") for n in range(SHARED_LAYERS, LAYERS))
    return _in_8_bits({name: tensor for each in (*layers, heads.state_dict()) for name, tensor in each.items()})


def _row(example: Example, pieces: Pieces) -> tuple[Tensor, Tensor, int]:
    ids, starts = pieces.of(example.words)
    roles = torch.full((len(ids),), _IGNORED)
    roles[starts] = torch.tensor(example.roles[: len(starts)])
    return torch.tensor(ids), roles, example.shape


class _Pairs:
    """Draws words that cover another, and near misses: a sibling, a close meaning, or the pair the wrong way round."""

    def __init__(self, words: Kinds, network: Network, *, is_verb: bool) -> None:
        self.names, self._words = sorted(words.covered), words
        forms = [form for name in self.names for form in forms_of(name, is_verb=is_verb)]
        meanings = network.meanings(forms).reshape(len(self.names), len(forms) // len(self.names), -1)
        self._meanings = dict(zip(self.names, meanings, strict=True))
        nearest = np.argsort(-meanings[:, 0] @ meanings[:, 0].T, axis=1)[:, :_NEAREST]
        self._nearest = {name: [self.names[at] for at in row] for name, row in zip(self.names, nearest, strict=True)}
        self._covered = {name: sorted(each) for name, each in words.covered.items()}
        self._neighbours = {name: sorted(each) for name, each in words.neighbours.items()}
        self._askers = [name for name in self.names for _ in range(round(len(words.covered[name]) ** 0.8))]

    def draw(self, rng: random.Random) -> tuple[Array, Array, bool]:
        asked = rng.choice(self._askers)
        pools = (self._covered[asked], self._neighbours[asked], self._nearest[asked], self.names)
        recorded = rng.choice(rng.choices(pools, (4, 2, 1, 3))[0])
        meanings = (rng.choice(list(self._meanings[name])) for name in (asked, recorded))
        return next(meanings), next(meanings), recorded in self._words.covered[asked]


def trained_pairs(things: Kinds, verbs: Kinds, network: Network, steps: int, report: Report) -> Stored:
    rng, kinds = random.Random(0), (_Pairs(things, network, is_verb=False), _Pairs(verbs, network, is_verb=True))
    torch.manual_seed(0)

    def batch() -> tuple[Tensor, Tensor]:
        asked, recorded, covers = zip(
            *(each.draw(rng) for each in rng.choices(kinds, (2, 1), k=_PAIR_BATCH)), strict=True
        )
        return torch.from_numpy(paired(np.array(asked), np.array(recorded))), torch.tensor(covers).long()

    judge = nn.ModuleDict(
        {"hidden": nn.Linear(batch()[0].shape[1], _PAIR_HIDDEN), "verdict": nn.Linear(_PAIR_HIDDEN, 2)}
    )
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, steps, pct_start=0.05, cycle_momentum=False)
    right = 0.0
    for _ in range(steps):
        features, covers = batch()
        verdicts = judge["verdict"](torch.dropout(judge["hidden"](features).relu(), 0.2, train=True))
        optimiser.zero_grad()
        cross_entropy(verdicts, covers).backward()
        optimiser.step()
        schedule.step()
        right += ((verdicts.argmax(1) == covers).float().mean().item() - right) / 50
    report(f"pairs of words: {right:.1%} of the last training batches were right")
    return _in_8_bits(judge.state_dict(prefix="pair."))


def train(folders: Sequence[Path], survey: Path | None, out: Path, epochs: int, report: Report) -> Path:
    """The folders have `*.labels.jsonl`, `things.txt` and `verbs.txt` between them."""

    def files(pattern: str) -> list[Path]:
        if found := sorted(file for folder in folders for file in folder.glob(pattern)):
            return found
        raise InputError(f"none of the folders has a file called {pattern}")

    questions = list(examples(files("*.labels.jsonl"), survey))
    texts = {name: "\n".join(f.read_text("utf-8-sig") for f in files(f"{name}.txt")) for name in ("things", "verbs")}
    things, verbs = map(Kinds.of, texts.values())
    if not (judged := list(cases(files("*.labels.jsonl"), survey))):
        raise InputError(
            "no label has a `log` and a scenario's log beside it, so the judges have nothing to learn from"
        )
    out.mkdir(parents=True, exist_ok=True)
    network = Network(stored := published() | {name: _as_bytes(text) for name, text in texts.items()})
    stored |= trained_reading(questions, sorted(things.covered), network.pieces, epochs, report)
    stored |= trained_pairs(things, verbs, network, _PAIR_STEPS * epochs, report)
    stored |= {name: tensor.numpy() for name, tensor in trained_judges(judged, _JUDGE_EPOCHS).items()}
    np.savez_compressed(out / WEIGHTS.name, **stored)
    return out / WEIGHTS.name
