"""Records of one moment go by the order of writing, whichever way SQLite chooses to read them."""

from random import Random

import pytest

from envqa.records import Episode, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter, TaskFilter
from envqa.store import Store


@pytest.fixture(params=["OFF", "ON"])
def memory(request):
    with Store() as memory:
        memory.connection.execute(f"PRAGMA reverse_unordered_selects = {request.param}")
        yield memory


@pytest.mark.parametrize("earlier", [0, 130])  # among many, each place is looked up in an index
@pytest.mark.parametrize("places", [("sink", "bed", "desk"), ("bed", "desk", "sink"), ("sink", "sink", "sink")])
def test_the_last_sighting_is_the_last_written(memory, earlier, places):
    old = [Sighting(id=f"old {n}", stamp=n % 50, type="mug", place="sink") for n in range(earlier)]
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


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("count", [20, 150])
def test_the_search_for_many_names_goes_on_in_the_index_from_where_it_was(memory, count, newest_first):
    mugs, random = frozenset(f"mug_{n}" for n in range(count)), Random(count)
    names = [random.choice([*["cup"] * 9, f"mug_{random.randrange(count)}"]) for _ in range(400)]
    steps = [Step(id=str(n), action="Take", args=(name, name), start=n // 30) for n, name in enumerate(names)]
    seen = [Sighting(id=str(n), type=name, stamp=n // 30) for n, name in enumerate(names)]
    memory.write([*steps, *seen])
    for limit, until in ((None, None), (None, 3), (2, None), (30, None), (99, None)):
        span, how = Span(until=until), {"newest_first": newest_first, "limit": limit}
        expected = [str(n) for n, name in enumerate(names[: until and 30 * until]) if name in mugs]
        for found in (
            memory.steps(StepFilter(span=span, mentions=[mugs]), **how),
            memory.sightings(SightingFilter(span=span, types=mugs), **how),
        ):
            assert [record.id for record in found] == expected[:: -1 if newest_first else 1][:limit]
