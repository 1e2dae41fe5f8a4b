import csv
import io
import json
from contextlib import suppress
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.records import InputError
from tests.envqa.io.logs.sample import EXAMPLE, causes, contents, imported, steps_of

ROW = st.fixed_dictionaries(
    {
        "start": st.integers(1_500_000_000, 1_900_000_000),
        "action": st.sampled_from(["dock", "PutObject", "hand_over"]),
        "args": st.sampled_from(["", "mug", "café_au_lait ward_3"]),
        "outcome": st.sampled_from(["succeeded", "failed", "cancelled", "unknown"]),
        "reason": st.text(',;\t"\n é{x#', max_size=8),
        "episode": st.sampled_from(["", "", "e1", "e2"]),
        "task": st.sampled_from(["", "wash", "dry"]),
    }
)
ROWS = st.lists(ROW, min_size=1, max_size=8, unique_by=lambda row: row["start"])
TIMES = st.sampled_from(
    [
        lambda seconds: seconds * 1000,
        lambda seconds: f"{seconds},0",
        lambda seconds: datetime.fromtimestamp(seconds, timezone.utc).isoformat(),
        lambda seconds: f"{datetime.fromtimestamp(seconds, timezone.utc):%d.%m.%Y %H:%M:%S} UTC",
        lambda seconds: f"{datetime.fromtimestamp(seconds, timezone.utc):%b %d, %Y %I:%M:%S %p} GMT",
    ]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("logs")


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@given(ROWS, TIMES, st.sampled_from(",;\t|"), st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]), st.randoms())
def test_any_log_gives_the_same_memory_as_a_shuffled_table(folder, rows, spelled, delimiter, encoding, chance):
    table = io.StringIO()
    writer = csv.DictWriter(table, chance.sample(list(rows[0]), len(rows[0])), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(row | {"start": spelled(row["start"])} for row in chance.sample(rows, len(rows)))
    memory, report = imported(folder, table.getvalue().encode(encoding))
    assert (report.steps, causes(report)) == (len(rows), [])
    assert contents(memory) == contents(imported(folder, as_lines(rows))[0])


@given(ROWS, st.integers(1, 16))
def test_a_log_that_has_grown_adds_only_what_is_new(folder, rows, cut):
    rows = sorted(rows + rows[::2], key=lambda row: row["start"])
    memory, first = imported(folder, as_lines(rows[:cut]))
    _, second = imported(folder, as_lines(rows), memory=memory)
    assert (first.steps, second.steps) == (len(rows[:cut]), len(rows[cut:]))
    assert contents(memory) == contents(imported(folder, as_lines(rows))[0])


@given(st.booleans(), st.lists(st.tuples(st.integers(0, 999), st.binary(max_size=4)), max_size=6))
def test_damage_is_refused_or_skipped_and_never_crashes(folder, as_json, damage):
    lines = EXAMPLE.read_text().splitlines()[:9]
    data = bytearray((as_lines(csv.DictReader(lines)) if as_json else "\n".join(lines)).encode())
    for place, junk in damage:
        data[place : place + 2] = junk
    with suppress(InputError):
        memory, report = imported(folder, bytes(data))
        assert 0 < report.steps == len(steps_of(memory))
