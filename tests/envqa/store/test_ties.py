"""Records of one moment go by the order of writing, whichever way SQLite chooses to read them."""

import pytest

from envqa.records import Episode, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter, TaskFilter
from envqa.store import Store


@pytest.fixture(params=["OFF", "ON"])
def memory(request):
    with Store() as memory:
        memory.connection.execute(f"PRAGMA reverse_unordered_selects = {request.param}")
        yield memory


@pytest.mark.parametrize("earlier", [0, 30])  # among many, each place is looked up in an index
@pytest.mark.parametrize("places", [("sink", "bed", "desk"), ("bed", "desk", "sink"), ("sink", "sink", "sink")])
def test_the_last_sighting_is_the_last_written(memory, earlier, places):
    old = [Sighting(id=f"old {n}", stamp=n, type="mug", place="sink") for n in range(earlier)]
    mugs = [Sighting(id=f"mug {n}", stamp=50, type="mug", place=place) for n, place in enumerate(places)]
    memory.write([*old, *mugs, Sighting(id="cup", stamp=50, type="cup", place="bed")])
    assert [seen.id for seen in memory.last_sightings(SightingFilter())] == ["mug 2", "cup"]
    in_sink = [mug.id for mug in mugs if mug.place == "sink"]
    assert [seen.id for seen in memory.last_sightings(SightingFilter(places=["sink"]))] == in_sink[-1:]


def test_tasks_and_episodes_that_began_together_keep_their_order(memory):
    names = ["mop", "wash", "dust"]
    memory.write([Episode(id=name, task=name, start=5, end=9) for name in names])
    memory.write([Step(id=name, action="Wave", start=6, episode=name) for name in names])
    assert list(memory.task_counts(Span(), None)) == list(memory.task_run_counts(TaskFilter())) == names
    assert memory.episodes_with(StepFilter()) == names
