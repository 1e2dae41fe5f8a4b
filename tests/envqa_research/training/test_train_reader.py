"""The reader's training, on the published weights."""

import json

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from envqa.cli.main import main
from envqa.english.reader.network import Network, network
from envqa.english.reader.shapes import ROLES, SHAPES, Shape
from envqa_research.training.reader import train
from envqa_research.training.reader.relevance import cases


def test_the_bundled_model_gives_the_published_meanings():
    phrases = ["charging station", "a t-shirt", "unscrewing", "crème brûlée"]
    tokens = AutoTokenizer.from_pretrained(train.BASE)(phrases, padding=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(train.BASE)(**tokens).last_hidden_state
    published = torch.nn.functional.normalize((states * tokens.attention_mask[..., None]).sum(1)).numpy()
    assert (published * network().meanings(phrases)).sum(1).min() > 0.995


def test_a_tiny_corpus_is_learned(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "_PAIR_STEPS", 3)
    labels = [
        {"text": "did you wash the cup?", "shape": "did", "verb": "wash", "thing": "cup", "log": "tells", "steps": [0]},
        {"text": "what will you do next", "shape": "future", "log": "silent"},
    ]
    (tmp_path / "a.labels.jsonl").write_text("\n".join(map(json.dumps, labels * 4)))
    (tmp_path / "a.jsonl").write_text('{"start": "2026-03-12T09:00:00", "action": "wash", "args": ["cup"]}\n')
    (tmp_path / "things.txt").write_text("tool: hammer, wrench = spanner\n")
    (tmp_path / "verbs.txt").write_text("clean: mop, wash\n")
    assert main(["train", "reader", str(tmp_path), "--out", str(tmp_path / "run"), "--epochs", "25"]) == 0
    with np.load(tmp_path / "run" / "reader.npz") as stored:
        trained = Network(dict(stored))
    shapes, roles = trained.read(["did", "you", "wash", "the", "cup"])
    told, silent, *_ = (
        trained.judge(*(part.numpy() for part in case[:3])) for case in cases([tmp_path / "a.labels.jsonl"], None)
    )
    assert told[1][0] > silent[1][0] and told[0][0] < silent[0][0]
    assert SHAPES[shapes.argmax()] is Shape.DID
    assert [ROLES[each] for each in roles.argmax(1)] == ["", "", "verb", "", "thing"]
