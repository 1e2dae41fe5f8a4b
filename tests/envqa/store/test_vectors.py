import random

import pytest

from envqa.records import Frame
from envqa.records.timeline import Span
from envqa.records.types import Loss
from envqa.store import Store
from envqa.store.budget import Budget
from envqa.store.forgetting import Forgetting, Selection


def frame(stamp, episode=""):
    return Frame(id=f"eye@{stamp}", stamp=stamp, camera="eye", jpeg=b"picture", episode=episode)


def data(number):
    return random.Random(number).randbytes(3840)


@pytest.fixture
def memory(tmp_path):
    with Store(tmp_path / "m.db") as memory:
        memory.write(map(frame, range(1, 101)))
        for number in range(1, 101):
            memory.keep_vectors("a model", number, data(number))
        yield memory


def test_each_model_has_its_own_and_the_newest_lacking_frames_come_first():
    memory = Store()
    memory.write([frame(30, "e"), frame(-5), frame(20, "e"), frame(40)])
    memory.keep_vectors("one", 4, b"of 40")
    one, other = memory.vectors("one"), memory.vectors("other")
    assert one.numbers(Span()) == [2, 3, 1, 4] and one.numbers(Span(episode="e", until=30)) == [3]
    assert (list(one.stored([1, 4])), one.counts(), one.lacking(2)) == ([(4, b"of 40")], (1, 4), [1, 3])
    assert (list(other.stored([1, 4])), other.counts(), other.lacking(1)) == ([], (0, 4), [4])
    assert one.frame(3) == frame(20, "e")


def test_forgetting_leaves_no_trace_of_a_frames_vectors(memory):
    forgetting = Forgetting(memory)
    forgetting.forget(forgetting.rules_for(Selection(since=41, until=101)))
    assert dict(memory.vectors("a model").stored(list(range(1, 101)))) == {n: data(n) for n in range(1, 41)}
    on_disk = b"".join(file.read_bytes() for file in memory.path.parent.iterdir())
    assert [n for n in range(1, 101) if data(n)[:16] in on_disk or data(n)[-16:] in on_disk] == list(range(1, 41))


def test_vectors_that_arrive_after_the_forgetting_are_not_kept_nor_given_to_another_frame(memory):
    forgetting = Forgetting(memory)
    forgetting.forget(forgetting.rules_for(Selection(since=100, until=101)))
    memory.write([frame(200)])
    memory.keep_vectors("a model", 100, data(100))
    assert memory.vectors("a model").counts() == (99, 100)


def test_the_budget_drops_vectors_with_their_frames(memory):
    budget = Budget(memory, 600_000)
    while budget.trim():
        pass
    indexed, frames = memory.vectors("a model").counts()
    assert 0 < indexed == frames < 100 and memory.coverage(Span(until=5), ["frames"])[0].loss is Loss.DROPPED
