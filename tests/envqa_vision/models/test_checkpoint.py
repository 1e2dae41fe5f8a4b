import torch

from envqa_vision.models import checkpoint
from tests.conftest import ROOT


def test_format_1_still_opens():
    sample = ROOT / "tests/samples/checkpoint-v1.safetensors"
    weights = {"bridge.weight": torch.zeros(2, 3)}
    checkpoint.load_weights(sample, weights)
    assert weights["bridge.weight"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert checkpoint.read_card(sample, "t5") == checkpoint.Card(
        model="t5",
        config={"lora_rank": 2},
        frames=["embedded"],
        vocabulary={"objects": ["", "mug"]},
        training={"seed": 0},
        scores={"test": {"mean": 0.5}},
    )
