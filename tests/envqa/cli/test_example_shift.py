"""The README's bag. Its truth is in `measurements/shifts/warehouse.py`."""

import pytest

import envqa
from tests.conftest import ROOT

BAG = ROOT / "examples" / "warehouse"


@pytest.fixture(scope="module")
def memory():
    with envqa.Memory() as opened:
        assert not opened.import_files(BAG).skipped
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    [("How much battery did you use?", 14.9), ("How fast were you going when you collided?", 0.6)],
)
def test_its_figures(memory, question, expected):
    assert float(memory.ask(question).answer) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("question", ["What went wrong?", "What did you do?", "Summarize the shift"])
def test_no_account_leaves_out_the_collision(memory, question):
    assert "colli" in memory.ask(question).sentence
