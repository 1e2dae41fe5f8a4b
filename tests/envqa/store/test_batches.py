"""What the store spares itself within a transaction, or between snapshots, changes nothing."""

from dataclasses import replace
from random import Random

import pytest

from envqa.records import Coverage, Episode, Outcome, Pose, Run, Step
from envqa.records.stamps import FIRST_DATE, SECOND
from envqa.records.timeline import Part, Span
from envqa.records.types import ClockStep, Medium
from envqa.store import Store

RUNS = [
    Run(
        run=run, id=f"run {run}", robot=robot, start=FIRST_DATE, end=FIRST_DATE + SECOND, medium=Medium.LIVE, origin=run
    )
    for run, robot in enumerate(("ada", "ada", "bo"), 1)
]
TABLES = ("steps", "episodes", "poses", "mentions", "totals")


def history(random):
    """Ids come round again, within seconds or after hours."""
    start, run, episode = 2 * FIRST_DATE, 1, "1"
    for _ in range(120):
        start += random.choice([-3, 0, 1, 1, 5, 70, 30_000]) * SECOND
        run = random.choice([run] * 9 + [1, 2, 3])
        episode = random.choice([episode] * 9 + ["", "1", "2", "job 20260101"])
        end = random.choice([None, start, start + 4 * SECOND])
        ids = [random.choice(["1", "1~2", str(random.randrange(30))]) for _ in range(2)]
        step = Step(id=ids[0], action="Put", args=("mug", ids[1]), start=start, end=end, episode=episode, run=run)
        yield random.choice(
            [
                *[step] * 5,
                replace(step, parent_id=ids[1]),
                replace(step, outcome=Outcome.RUNNING, end=None),
                Episode(id=episode or "3", start=start, end=end and end + 99 * SECOND, task="tea", run=run),
                Pose(stamp=start, x=0, y=0, run=run),
                Pose(stamp=start + SECOND, x=1, y=0, run=run),
            ]
        )


def rows_of(memory, tables=TABLES):
    return [list(map(tuple, memory.connection.execute(f"SELECT * FROM {table}"))) for table in tables]


@pytest.mark.parametrize("seed", range(12))
def test_one_transaction_stores_what_many_do(seed):
    records, together, apart = [*RUNS, *history(Random(seed))], Store(), Store()
    assert together.write(records) == [record for record in records if apart.write([record])]
    assert rows_of(together) == rows_of(apart)


def test_totals_and_mentions_follow_a_clock_that_is_put_right_and_a_robot_that_is_named():
    by, moved, afresh = 100_000 * SECOND + 1, Store(), Store()
    steps = [
        Step(id=str(n), action="Put", args=("mug",), start=FIRST_DATE + n * 999 * SECOND, episode="job 20260101", run=1)
        for n in range(9)
    ]
    steps = [replace(step, end=step.start + int(step.id)) for step in steps]
    later = replace(RUNS[0], start=FIRST_DATE + by, end=steps[-1].end + by, robot="bo")
    moved.write([RUNS[0], *steps, ClockStep(run=1, stamp=later.end, by=by), later])
    afresh.write([RUNS[1], later, *(replace(step, start=step.start + by, end=step.end + by) for step in steps)])
    assert rows_of(moved, ["mentions", "totals"]) == rows_of(afresh, ["mentions", "totals"]) != [[], []]


@pytest.mark.parametrize("is_own", [False, True])
def test_each_snapshot_has_the_runs_and_the_coverage_of_its_moment(is_own, tmp_path):
    with Store(tmp_path / "m.db") as writer, Store(tmp_path / "m.db", writable=False) as other:
        reader = writer if is_own else other
        for count, run in enumerate(RUNS[:2], 1):
            writer.write([run, Coverage(source="", shows=run.id, start=run.start, end=run.end, run=run.run)])
            for _ in range(2):
                with reader.snapshot():
                    lane = reader.within(Part((1,)))
                    assert len(lane.shown()) == len(lane.coverage(Span(), ["run 1", "run 2"])) == count
                    assert (reader.run(2) is not None) == (count == 2)
        with writer.snapshot():
            assert len(writer.lanes()) == 1 and writer.write(RUNS[2:]) and len(writer.lanes()) == 2
