import json

import pytest

import envqa
from envqa.store import Store
from tests.envqa.english import worlds

LONGEST = {"type": "select", "source": {"type": "tasks"}, "pick": {"end": "longest"}}


@pytest.fixture
def memory(tmp_path):
    with Store(tmp_path / "robot.db") as store:
        store.write(worlds.hospital())
    with envqa.Memory(tmp_path / "robot.db") as opened:
        yield opened


def test_a_query_is_text_or_a_mapping_and_its_times_are_nanoseconds(memory):
    answer, start = memory.query(LONGEST), worlds.stamp("2026-03-30T14:00:00+02:00")
    assert answer.rows == ((start, start + 230 * 10**9, "e4", "succeeded", None, "clear the kitchen"),)
    assert answer.columns[:3] == (("start", "time"), ("end", "time"), ("episode", "text"))
    assert memory.query(json.dumps(LONGEST)) == answer and answer.query == LONGEST


def test_a_query_that_is_not_valid_raises(memory):
    with pytest.raises(envqa.InputError, match=r"\$\.pick\.end"):
        memory.query(LONGEST | {"pick": {"end": "slowest"}})


def test_the_description_has_the_span_and_the_names_that_a_query_needs(memory):
    held = memory.describe()
    assert (held.start, held.end) == tuple(map(worlds.stamp, ("2026-03-24T08:00+01:00", "2026-03-31T15:56:12+02:00")))
    assert held.sources == ("steps", "tasks", "poses") and "valve_3" in held.objects and "serve water" in held.tasks
    actions = {"type": "select", "source": {"type": "steps"}, "measure": {"type": "values", "field": "action"}}
    assert held.actions == tuple(sorted(name for (name,) in memory.query(actions).rows))


def test_an_empty_memory_describes_nothing_and_knows_nothing():
    with envqa.Memory() as empty:
        assert (empty.describe().start, empty.describe().sources) == (None, ())
        assert empty.query(LONGEST).status == "unknown"
