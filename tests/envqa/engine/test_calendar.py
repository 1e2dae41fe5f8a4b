"""Tables by the local calendar come from the totals, and are what reading every record gives."""

from random import Random

import pytest

from envqa.answering.log import LogAnswerer
from envqa.engine.engine import Engine
from envqa.query.base import CALENDAR, Field
from envqa.query.scope import Scope
from envqa.query.sources import DONE, Steps, Tasks
from envqa.records import Episode, Outcome, Run, Step
from envqa.records.stamps import SECOND, to_iso
from envqa.records.types import Medium
from envqa.store import Store
from tests.envqa.english.worlds import local_zone, stamp

START, QUARTER = stamp("2026-03-27T00:00Z"), 900 * SECOND  # within ten days the clocks change in two of the zones


@pytest.fixture(scope="module")
def fleet():
    """Many records lie at the edge of a quarter of an hour, and many tasks reach over one before their first step."""
    random, memory = Random(0), Store()
    for run, robot in enumerate(("ada", "bo"), 1):
        records = [Run(run=run, id=robot, robot=robot, start=START, end=START + 1000 * QUARTER, medium=Medium.LOG)]
        for quarter in sorted({*random.sample(range(1, 990), 120), 196, 204, 828}):
            start, name = START + quarter * QUARTER + random.choice([-1, 0, 99]) * SECOND, f"{robot}-10000{quarter}"
            records.append(
                Episode(id=name, task=random.choice(["tea", "mop"]), start=start, end=start + 60 * SECOND, run=run)
            )
            for action in random.sample(["Dock", "Wave"], random.randrange(3)):
                start += random.randrange(3) * SECOND
                end = random.choice([None, start + random.randrange(9) * SECOND])
                went = {"end": end, "outcome": random.choice([Outcome.SUCCEEDED, Outcome.FAILED]), "run": run}
                records.append(Step(id=name + action, action=action, start=start, episode=name, **went))
        memory.write(records)
    return memory


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe"])
@pytest.mark.parametrize("source", [Steps(), Steps(actions=frozenset({"Wave"}), outcomes=DONE), Tasks()])
def test_totals_by_the_calendar_are_those_of_the_records(fleet, source, zone):
    with local_zone(zone):
        engine = Engine(fleet, LogAnswerer().lexicon(fleet).verbs.senses, START)
        part = Scope(since=to_iso(START + 100 * QUARTER + SECOND), until=to_iso(START + 900 * QUARTER - SECOND))
        for selection in (engine.selection(source, scope) for scope in (Scope(), part)):
            for field in (
                *CALENDAR,
                Field.ROBOT,
                Field.OUTCOME,
                Field.ACTION if isinstance(source, Steps) else Field.TASK,
            ):
                groups = selection.groups(field)
                expected = {key: (g.count(), g.total().timed, g.total().duration) for key, g in groups.items()}
                assert {key: (t.count, t.timed, t.duration) for key, t in selection.totals(field).items()} == expected
                assert selection.distinct(field) == list(groups)
