"""What SQLite keeps in step with the records. It is part of the format.

New steps have no trigger, which would cost more than storing them. `STEPS_ADDED` does the same for many at once.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from envqa.store import outlines
from envqa.store.tallied import STEPS, TASKS

_TOP_LEVEL = "FROM steps WHERE episode = episodes.id AND parent_id = '' ORDER BY"
_OF_A_STEP = ("action", "args", "start", '"end"', "outcome", "parent_id", "lane", "episode", "reason")
_OF_A_TASK = ("task", "start", '"end"', "first_start", "last_end", "last_outcome", "cut", "lane")


def _row(which: str, columns: tuple[str, ...]) -> str:
    return f"(SELECT {', '.join(f'{which}.{column} AS {column}' for column in columns)})"


def _differ(columns: tuple[str, ...]) -> str:
    return " OR ".join(f"old.{column} IS NOT new.{column}" for column in columns)


def _run(which: str) -> str:
    last = """iif(outcome = 'running', NULL, coalesce("end", start)), outcome, reason"""
    return (
        f"UPDATE episodes SET first_start = (SELECT start {_TOP_LEVEL} start LIMIT 1), "
        f"(last_end, last_outcome, last_reason) = (SELECT {last} {_TOP_LEVEL} start DESC, serial DESC LIMIT 1) "
        f"WHERE {which}"
    )


def mentions_of(steps: str) -> str:
    """The rows that the table of mentions has for them."""
    return (
        f"SELECT lane, value AS name, action, min(key, 2) AS slot, {STEPS.top_level} AS top_level, start, serial, "
        f"key AS position, json_array_length(args) AS arity, outcome, {STEPS.length} AS length "
        f"FROM {steps}, json_each(args)"
    )


def _added(steps: str) -> list[str]:
    return [
        f"INSERT INTO mentions {mentions_of(steps)} ORDER BY lane, name",  # so that each page is visited once
        STEPS.change(steps),
        _run(f"id IN (SELECT episode FROM {steps} WHERE parent_id = '')"),
    ]


STEPS_ADDED = _added("(SELECT * FROM steps WHERE serial > ?)")

_STEP_REMOVED = [
    "DELETE FROM mentions WHERE lane = old.lane AND name IN (SELECT value FROM json_each(old.args)) "
    "AND action = old.action AND slot IN (0, 1, 2) AND top_level = (old.parent_id = '') "
    "AND start = old.start AND serial = old.serial",
    STEPS.change(_row("old", _OF_A_STEP), "-"),
    _run("id = old.episode AND old.parent_id = ''"),
]
_STEP_CHANGED = [*_STEP_REMOVED, *_added(_row("new", ("serial", *_OF_A_STEP)))]
_TASK_ADDED, _TASK_REMOVED = TASKS.change(_row("new", _OF_A_TASK)), TASKS.change(_row("old", _OF_A_TASK), "-")
_SAME_SIGHTING = "type = old.type AND object_id = old.object_id AND place = old.place"
_SIGHTING_ADDED = "INSERT INTO sighted VALUES (new.type, new.object_id, new.place) ON CONFLICT DO NOTHING"
_SIGHTING_REMOVED = (
    f"DELETE FROM sighted WHERE {_SAME_SIGHTING} AND NOT EXISTS (SELECT * FROM sightings WHERE {_SAME_SIGHTING})"
)

TRIGGERS = {
    name: f"CREATE TRIGGER {name} AFTER {event} BEGIN {'; '.join(statements)}; END"
    for name, event, statements in (
        ("step_changed", f"UPDATE ON steps WHEN {_differ(_OF_A_STEP)}", _STEP_CHANGED),
        ("step_removed", "DELETE ON steps", _STEP_REMOVED),
        ("episode_added", "INSERT ON episodes", [_TASK_ADDED, _run("id = new.id")]),
        ("episode_changed", f"UPDATE ON episodes WHEN {_differ(_OF_A_TASK)}", [_TASK_REMOVED, _TASK_ADDED]),
        ("episode_removed", "DELETE ON episodes", [_TASK_REMOVED]),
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
