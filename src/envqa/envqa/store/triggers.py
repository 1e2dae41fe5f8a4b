"""What SQLite keeps in step with the records, whoever writes them. It is part of the format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from envqa.store import outlines

BUCKET_SHIFTS = (48, 42)  # as nanoseconds, 2**48 is 3.3 days and 2**42 is 73 minutes

_ADD_UP = "ON CONFLICT DO UPDATE SET " + ", ".join(f"{n} = {n} + excluded.{n}" for n in ("count", "timed", "duration"))
_TOP_LEVEL = "FROM steps WHERE episode = episodes.id AND parent_id = '' ORDER BY"


def _totals(step: str, sign: str) -> list[str]:
    length = f'iif({step}.start >= 0, {step}."end" - {step}.start, NULL)'
    kind = f"{step}.outcome, {step}.parent_id = '', {step}.lane"
    sums = f"{kind}, {sign}1, {sign}({length} NOT NULL), {sign}coalesce({length}, 0)"
    action = f"(SELECT action FROM deeds WHERE id = {step}.deed)"
    return [
        f"INSERT INTO deed_totals VALUES ({step}.deed, {sums}) {_ADD_UP}",
        *(
            f"INSERT INTO action_totals VALUES ({shift}, {step}.start >> {shift}, {action}, {sums}) {_ADD_UP}"
            for shift in BUCKET_SHIFTS
        ),
    ]


def _run(which: str) -> str:
    last = """iif(outcome = 'running', NULL, coalesce("end", start)), outcome, reason"""
    return (
        f"UPDATE episodes SET first_start = (SELECT start {_TOP_LEVEL} start LIMIT 1), "
        f"(last_end, last_outcome, last_reason) = (SELECT {last} {_TOP_LEVEL} start DESC, serial DESC LIMIT 1) "
        f"WHERE {which}"
    )


_STEP_ADDED = [*_totals("new", "+"), _run("id = new.episode AND new.parent_id = ''")]
_STEP_REMOVED = [
    *_totals("old", "-"),
    "DELETE FROM deed_totals WHERE deed = old.deed AND count = 0",
    *(
        f"DELETE FROM action_totals WHERE shift = {shift} AND bucket = old.start >> {shift} AND count = 0"
        for shift in BUCKET_SHIFTS
    ),
    _run("id = old.episode AND old.parent_id = ''"),
]
_SAME_SIGHTING = "type = old.type AND object_id = old.object_id AND place = old.place"
_SIGHTING_ADDED = "INSERT INTO sighted VALUES (new.type, new.object_id, new.place) ON CONFLICT DO NOTHING"
_SIGHTING_REMOVED = (
    f"DELETE FROM sighted WHERE {_SAME_SIGHTING} AND NOT EXISTS (SELECT * FROM sightings WHERE {_SAME_SIGHTING})"
)

TRIGGERS = {
    name: f"CREATE TRIGGER {name} AFTER {event} BEGIN {'; '.join(statements)}; END"
    for name, event, statements in (
        ("step_added", "INSERT ON steps", _STEP_ADDED),
        ("step_changed", "UPDATE ON steps", [*_STEP_REMOVED, *_STEP_ADDED]),
        ("step_removed", "DELETE ON steps", _STEP_REMOVED),
        ("episode_added", "INSERT ON episodes", [_run("id = new.id")]),
        ("sighting_added", "INSERT ON sightings", [_SIGHTING_ADDED]),
        ("sighting_changed", "UPDATE ON sightings", [_SIGHTING_REMOVED, _SIGHTING_ADDED]),
        ("sighting_removed", "DELETE ON sightings", [_SIGHTING_REMOVED]),
        *outlines.MARKING,
    )
}


@contextmanager
def without_triggers(db: sqlite3.Connection) -> Iterator[None]:
    """For rewriting a table as it is. Use it within a transaction, whose rollback also brings them back."""
    for name in TRIGGERS:
        db.execute(f"DROP TRIGGER {name}")
    yield
    for statement in TRIGGERS.values():
        db.execute(statement)
