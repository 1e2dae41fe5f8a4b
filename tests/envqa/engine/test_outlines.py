"""Whatever was written or deleted, an answer from the outlines is the one that reading everything gives."""

import json
import os
from functools import partial
from random import Random

import msgspec
import pytest

from envqa.engine.engine import Engine
from envqa.engine.sources.incidents import stuck
from envqa.engine.sources.incidents.names import ALARMS
from envqa.engine.world.entries import entries
from envqa.english.lexicon.lexicon import lexicon_of
from envqa.english.lexicon.site import Site
from envqa.english.parse.roster import Roster
from envqa.query.codec import read_query
from envqa.records import stamps
from envqa.records.outlines.kinds import QUARTER, token
from envqa.records.outlines.legs import LEGS, TRIPS
from envqa.records.outlines.readings import AT_REST
from envqa.records.stamps import SECOND
from envqa.records.timeline import TROUBLE_WORDS, Span
from envqa.records.types import Account, ClockStep, Medium, Pose, Run, time_of
from envqa.store import Store, outlines, removal
from envqa.store.budget import Budget
from envqa.store.forgetting import Forgetting, Selection
from tests.envqa.engine import erratic
from tests.envqa.engine.erratic import START, TICK
from tests.envqa.engine.unoutlined import without_outlines
from tests.envqa.english.worlds import local_zone

SEEDS = range(*map(int, os.environ.get("ENVQA_OUTLINE_SEEDS", "3").split()))
MOVING = {"type": "signal_spells", "names": ["speed", "turns"], "above": AT_REST, "size": True, "together": "any"}
LASTING = [
    {"type": "visits"},
    {"type": "visits", "places": ["kitchen"]},
    {"type": "visits", "places": ["dock"]},
    MOVING,
    MOVING | {"names": ["speed"], "together": None},
    MOVING | {"above": None, "below": AT_REST, "together": "all"},
    {"type": "signal_spells", "names": ["battery"], "below": 21},
    {"type": "signal_spells", "names": ["speed"], "above": 3},
    {"type": "signal_spells", "names": ["/bumper"], "values": [False]},
    {"type": "signal_spells", "names": ["motor"], "values": ["warn"]},
    {"type": "incidents"},
    {"type": "incidents", "kinds": ["stuck"]},
    {"type": "incidents", "kinds": ["localisation_jump"]},
]
NUMBERS = [
    {"type": "signals", "names": [name], "size": size} for name in ("speed", "battery") for size in (False, True)
]
QUERIES = [
    *({"source": {"type": "poses"}, "measure": {"type": "distance"}, "group_by": by} for by in (None, "day")),
    *({"source": source} for source in LASTING),
    *(
        {"source": source, "measure": {"type": "duration"}, "group_by": by}
        for source in LASTING[:5]
        for by in (None, "day")
    ),
    {"source": MOVING, "limit": 2},
    *({"source": source, "pick": {"end": "last", "count": 2}} for source in LASTING[-3:]),
    *({"source": LASTING[-3], "measure": {"type": "count"}, "group_by": by} for by in (None, "day", "name")),
    *({"source": source, "measure": {"type": "stat", "of": of}} for source in NUMBERS for of in ("min", "max", "mean")),
    *(
        {"source": s, "measure": {"type": "stat", "of": of}, "group_by": "day"}
        for s in NUMBERS[:3]
        for of in ("min", "max")
    ),
    {"source": NUMBERS[0], "pick": {"end": "highest", "count": 3}},
]


def as_data(result, number):
    return json.loads(msgspec.json.encode(result), parse_float=lambda text: number(float(text)))


def moment(random):
    """Mostly while the robot is busy."""
    return START + random.randrange(22) * QUARTER // 2 + random.choice([0, random.randrange(-20, 20) * TICK // 2])


def scope_of(random, memory):
    since, until = sorted(
        stamps.to_iso(moment(random) + later) for later in (0, 1000_000 * random.randrange(1, 3) - 10**6)
    )
    named = [each.id for each in (*memory.runs(Span()), *memory.episodes()[:1]) if each.id]
    scopes = [
        {},
        {},
        {"since": since},
        {"until": until},
        *({"episode": name} for name in random.sample(named, bool(named))),
    ]
    return random.choice(scopes + [{"since": since, "until": until}] * 2 * (since < until))


def agreed(memory, asked):
    query, senses = read_query({"type": "select", **asked}), lexicon_of(memory.vocabulary(), Site()).verbs.senses
    found = Engine(memory, senses, START + 400 * QUARTER).run(query)
    with without_outlines():
        expected = Engine(memory, senses, START + 400 * QUARTER).run(query)
    assert as_data(found, float) == as_data(expected, partial(pytest.approx, abs=1e-7)), query
    return found


def assert_agrees(random, memory, count):
    for asked in [QUERIES[0], *random.sample(QUERIES, count)]:
        agreed(memory, {"scope": scope_of(random, memory), **asked})


def stored_outlines(memory):
    return sorted(map(tuple, memory.connection.execute("SELECT * FROM outlines")))


def write_in_batches(random, memory, records):
    """As they were recorded, but for a few batches that come late."""
    memory.write(record for record in records if isinstance(record, Account))
    rest = sorted((record for record in records if not isinstance(record, Account)), key=time_of)
    batches = [rest[at : at + 40] for at in range(0, len(rest), 40)]
    for batch in sorted(batches, key=lambda _: random.random() < 0.2):
        memory.write(batch)


@pytest.mark.parametrize("seed", SEEDS)
def test_answers_do_not_depend_on_the_outlines(seed):
    random = Random(seed)
    first = erratic.run_of(random, 1, START + 17 * SECOND, 8)
    second = erratic.run_of(
        random, 2, START + random.choice([7, 8, 300]) * QUARTER + 20 * SECOND, 3, random.choice(["ada", "ada", "bo"])
    )
    changes = [
        lambda: memory.write(erratic.renamed(first)),
        lambda: memory.write([ClockStep(run=2, stamp=START + 304 * QUARTER, by=random.randrange(1, 900) * SECOND)]),
        lambda: forget(memory, since=(since := moment(random)), until=since + random.choice([1, 5, 999]) * SECOND),
        lambda: [forget(memory, episode=each.id) for each in memory.episodes()[:1]],
        lambda: Budget(memory, removal.page_bytes(memory.connection)[0] - 30_000).trim(),
    ]
    with local_zone(random.choice(["UTC", "UTC", "Europe/Berlin", "<+0045>-0:45", "<-0007>0:07"])), Store() as memory:
        for records in random.sample([first, second], 2):
            write_in_batches(random, memory, records)
        outlines.refresh(memory.connection, with_last=random.random() < 0.7)
        assert_agrees(random, memory, 25)
        for change in random.sample(changes, 3):
            change()
            assert_agrees(random, memory, 8)
        outlines.refresh(memory.connection, with_last=True)
        kept = stored_outlines(memory)
        memory.connection.executescript("DELETE FROM outlines; UPDATE poses SET x = x; UPDATE readings SET run = run")
        outlines.refresh(memory.connection, with_last=True)
        assert kept == stored_outlines(memory) != []


@pytest.mark.parametrize("seed", SEEDS)
def test_the_outlines_lead_to_every_value_that_a_signal_has_had(seed):
    random = Random(seed)
    with Store() as memory:
        for run, robot in enumerate(("ada", "bo"), 1):
            write_in_batches(random, memory, erratic.run_of(random, run, START + run * QUARTER, 4, robot))
        assert any(signal.kind == "state" for signal in memory.signals())
        for signal in memory.signals():
            every = {str(value) for block in memory.readings(signal, Span()) for value in block.values}
            assert Roster(("ada", "bo"), memory).states(signal) == every


def forget(memory, **which):
    forgetting = Forgetting(memory)
    forgetting.forget(forgetting.rules_for(Selection(**which)))


@pytest.mark.parametrize("seed", range(3))
def test_the_last_day_gives_the_latest_incidents_of_a_long_period(seed):
    random = Random(seed)
    with Store() as memory:
        memory.write([*erratic.run_of(random, 1, START, 1), *erratic.run_of(random, 2, START + 300 * QUARTER, 3)])
        found = [agreed(memory, {"source": each, "pick": {"end": "last", "count": 2}}) for each in LASTING[-3:]]
    assert [incident.run for incident in found[0].evidence] == [2, 2]


@pytest.mark.parametrize(("is_spanned", "metres"), [(False, 20), (True, 7)])
def test_a_days_trips_are_kept_as_their_sum_which_yields_to_a_better_path_across_that_day(is_spanned, metres):
    def pose(quarters, seconds, x, frame, **more):
        stamp = START + quarters * QUARTER + seconds * SECOND
        return Pose(stamp=stamp, x=x, y=1, frame_id=frame, source=f"/{frame}", run=1, **more)

    trips = [pose(10 + trip, at, at, "map", jumped=not at) for trip in range(10) for at in range(3)]
    with Store() as memory:
        memory.write([Run(run=1, id="run", start=START, end=START + 200 * QUARTER, medium=Medium.BAG), *trips])
        memory.write([pose(0, 0, 0, "odom"), pose(199, 0, 7, "odom")] * is_spanned)
        outlines.refresh(memory.connection, with_last=True)
        assert TRIPS in entries(LEGS, memory.pose_outline(LEGS, Span()))["episode"]
        assert agreed(memory, QUERIES[0]).value == metres


def test_a_writer_leaves_only_the_last_quarter_to_readers_and_nothing_once_it_closes(tmp_path):
    stale = "SELECT quarter FROM stale"
    with Store(tmp_path / "m.db") as memory:
        for at in range(5):
            memory.write([Pose(stamp=START + at * QUARTER // 2, x=at, y=0)])
        assert [quarter for (quarter,) in memory.connection.execute(stale)] == [START + 2 * QUARTER]
    with Store(tmp_path / "m.db", writable=False) as memory:
        assert not memory.connection.execute(stale).fetchall()


def test_no_outline_keeps_a_trace_of_a_forgotten_pose(tmp_path):
    secret = Pose(stamp=START + QUARTER, x=1234.5678, y=0, frame_id="map", place="ward_7")
    traces = msgspec.msgpack.encode(secret.x)[:0:-1], token(secret.place).to_bytes(8, "little")
    with Store(path := tmp_path / "m.db") as memory:
        memory.write([Pose(stamp=START, x=0, y=0), secret])
    assert all(trace in path.read_bytes() for trace in traces)
    with Store(path) as memory:
        forget(memory, since=secret.stamp)
        assert not any(trace in file.read_bytes() for trace in traces for file in tmp_path.iterdir())


def test_every_word_that_incidents_are_searched_by_has_the_index():
    assert {*stuck._SIGNS, *(stem for alarm in ALARMS.values() for stem in alarm.stems)} == TROUBLE_WORDS
