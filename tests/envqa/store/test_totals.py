"""What the triggers keep is what a scan of the records gives, through updates, forgetting and the disk budget."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from envqa.records import Episode, Outcome, Sighting, Step
from envqa.records.timeline import SightingFilter, Slots, Span, StepFilter, TaskFilter
from envqa.store import Store
from envqa.store.budget import Budget
from envqa.store.forgetting import Forgetting, Selection
from envqa.store.tallied import WIDTHS

WIDE, MIDDLING, NARROW = WIDTHS


def moment(random):
    """Often on the very edge of a bucket, and sometimes without a clock."""
    edge = random.randrange(-1, 4) * WIDE + random.randrange(3) * MIDDLING + random.randrange(3) * NARROW
    return edge + random.choice([-1, 0, 0, 1, 99])


def records(random, count):
    for _ in range(count):
        start, episode = moment(random), random.choice(["", "a", "b", "c", "d"])
        outcome = random.choice(list(Outcome))
        yield Step(
            id=str(random.randrange(count)),  # so that many are updates
            action=random.choice(["Take", "Put"]),
            args=(random.choice(["mug", "cup"]),),
            start=start,
            end=None if outcome is Outcome.RUNNING else start + random.randrange(99),
            outcome=outcome,
            reason=random.choice(["", "stuck"]),
            episode=episode,
            parent_id=random.choice(["", "", "0"]),
        )
        yield Sighting(
            id=str(random.randrange(count)),
            stamp=start + random.randrange(10**9),
            type=random.choice(["mug", "cup"]),
            object_id=random.choice(["", "1"]),
            place=random.choice(["", "sink", "desk"]),
        )
    yield Episode(id="a", start=0, end=5, task="tea")
    yield Episode(id="stepless", start=1, task="tea")


def check(memory, random):
    steps, sightings = list(memory.steps(StepFilter())), list(memory.sightings(SightingFilter()))
    assert steps and sightings
    for _ in range(40):
        since, until = (random.choice([None, moment(random), moment(random)]) for _ in range(2))
        span, top_level = Span(since=since, until=until), random.choice([None, True])
        inside = [s for s in steps if (since is None or s.start >= since) and (until is None or s.start < until)]
        inside = [step for step in inside if not (top_level and step.parent_id)]
        where = StepFilter(span=span, top_level=top_level)
        for tallies in (memory.action_tally(where), memory.tally(where)):
            counts, lengths = Counter(), Counter()
            for tally in tallies:
                counts[tally.deed.action, tally.outcome] += tally.count
                lengths.update(timed=tally.timed, duration=tally.duration)
            timed = [step.end - step.start for step in inside if step.end is not None and step.start >= 0]
            assert dict(counts) == Counter((step.action, step.outcome) for step in inside)
            assert lengths == Counter(timed=len(timed), duration=sum(timed))
        assert memory.count_steps(replace(where, actions=["Put"])) == sum(step.action == "Put" for step in inside)
        timed = [step for step in inside if step.end is not None and step.start >= 0]
        for extreme in (max, min):
            found = memory.extreme_step(where, longest=extreme is max)
            assert found == extreme(timed, key=lambda step: step.end - step.start, default=None)
        assert [(t.deed.action, t.outcome) for t in memory.action_tally(where)] == [
            *Counter((s.action, s.outcome) for s in inside)
        ]
        slots = Slots(
            random.choice([WIDE, MIDDLING]), random.choice([0, MIDDLING, 3 * NARROW, 7]), random.choice([2, 99])
        )
        clocked = replace(where, span=replace(span, since=max(since or 0, 0)))
        in_slots = Counter(
            (step.start + slots.offset) // slots.width % slots.cycle for step in inside if step.start >= 0
        )
        assert [(slot, t.count) for slot, t in memory.totals_by_slot(clocked, slots).items()] == list(in_slots.items())
        mugs = replace(where, mentions=[{"mug"}], settled_by=(0, ["Take", "Put"]))
        assert memory.count_steps(mugs) == sum("mug" in step.args for step in inside)
        seen = SightingFilter(span=span, places=random.choice([None, ["sink"]]))
        last = {(sighting.type, sighting.object_id): sighting for sighting in memory.sightings(seen)}
        assert memory.last_sightings(seen) == sorted(last.values(), key=lambda sighting: sighting.stamp)
    stored = {tuple(row) for row in memory.connection.execute("SELECT * FROM sighted")}
    assert stored == {(sighting.type, sighting.object_id, sighting.place) for sighting in sightings}
    check_runs(memory, steps)
    (afresh := Store()).write(steps)
    of_steps = "SELECT * FROM totals WHERE kind = 'action'"
    assert [*map(tuple, memory.connection.execute(of_steps))] == [*map(tuple, afresh.connection.execute(of_steps))]


def check_runs(memory, steps):
    runs = list(memory.task_runs(TaskFilter()))
    assert [run.id for run in runs] == [episode.id for episode in memory.episodes()]
    for run in runs:
        if own := [step for step in steps if step.episode == run.id and not step.parent_id]:
            last = own[-1]
            assert (run.start, run.end, run.outcome, run.reason) == (own[0].start, last.end, last.outcome, last.reason)
    for outcome in Outcome:
        assert list(memory.task_runs(TaskFilter(outcomes=[outcome]))) == [run for run in runs if run.outcome is outcome]
    assert memory.task_run_counts(TaskFilter()) == Counter(run.action for run in runs)
    assert list(memory.task_counts(Span(), None).items()) == list(Counter(e.task for e in memory.episodes()).items())
    timed = [run for run in runs if run.end is not None and run.start >= 0]
    assert memory.extreme_task(TaskFilter(), longest=True) == max(timed, key=lambda r: r.end - r.start, default=None)
    assert memory.task_total(TaskFilter()).duration == sum(r.end - r.start for r in runs if r.end and r.start >= 0)


@pytest.mark.parametrize("seed", range(3))
def test_totals_follow_every_change(seed, tmp_path):
    random = Random(seed)
    with Store(tmp_path / "m.db") as memory:
        memory.write(records(random, 600))
        check(memory, random)
        forgetting = Forgetting(memory)
        for selection in (Selection(episode="b"), Selection(since=WIDE + NARROW, until=2 * WIDE + 1)):
            assert forgetting.forget(forgetting.rules_for(selection))["steps"]
            check(memory, random)
        memory.write(records(random, 100))  # forgetting has put the triggers back
        check(memory, random)
        budget = Budget(memory, 1)
        while budget.trim():
            pass
        tables = ("steps", "mentions", "totals", "changes", "sighted")
        assert [memory.connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables] == [0] * 5
