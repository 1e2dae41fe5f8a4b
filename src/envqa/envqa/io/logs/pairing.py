"""Joins the row that marks a step's start with the row that marks its end, in the table of `ordering`."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from envqa.records import stamps

# A row with the same start and step as a running one is that step, written again when it was over.
_DROP_REWRITTEN = """
DELETE FROM steps WHERE rowid IN (
    SELECT line_id FROM (
        SELECT rowid AS line_id, outcome,
            row_number() OVER (PARTITION BY robot, key, outcome = 'running' ORDER BY finish, rowid) AS number,
            sum(outcome != 'running' AND NOT paired AND ("end" IS NOT NULL OR :any))
                OVER (PARTITION BY robot, key) AS ended
        FROM steps
    ) WHERE outcome = 'running' AND number <= ended
)
"""
_FINISH = """
UPDATE steps SET paired = 1, outcome = :outcome, "end" = nullif(:start, start), finish = :start,
    reason = coalesce(nullif(:reason, ''), reason), task = coalesce(nullif(task, ''), :task),
    episode = coalesce(nullif(episode, ''), :episode), args = coalesce(nullif(args, '[]'), :args)
WHERE rowid = :opener
"""
_SHARED = {"robot": "", "verb": "", "names": "[]", "episode": "", "id": ""}  # each as it is when a row omits it


def pair_rows(db: sqlite3.Connection, way: int) -> Iterator[tuple[int, str]]:
    """Yields the line of each row that it has to drop, with the cause. `way` is -1 if the newest row is first."""
    db.execute(_DROP_REWRITTEN, {"any": False})
    db.execute("CREATE TABLE open (opener INTEGER PRIMARY KEY, start, robot, verb, names, episode, id)")
    db.execute("CREATE INDEX open_by_step ON open (verb, names, robot, start)")
    db.execute("CREATE INDEX open_by_id ON open (id)")
    db.execute(
        "CREATE TABLE marks AS SELECT rowid AS own, *, lower(action) AS verb, lower(args) AS names FROM steps "
        'WHERE "end" IS NULL ORDER BY start, rowid * ?',
        (way,),
    )
    marks = db.execute("SELECT * FROM marks ORDER BY rowid")
    columns = [column[0] for column in marks.description]
    for values in marks:
        mark = dict(zip(columns, values, strict=True))
        if cause := _take(db, mark):
            db.execute("DELETE FROM steps WHERE rowid = :own", mark)
            yield mark["line"], cause
    db.execute(_DROP_REWRITTEN, {"any": True})


def _take(db: sqlite3.Connection, mark: dict[str, Any]) -> str:
    is_running = mark["outcome"] == "running"
    openers = _openers(db, mark) if mark["carries_on"] or not is_running else []
    if is_running and mark["verb"] and not any(start < mark["start"] for _, start in openers):
        db.execute("INSERT INTO open VALUES (:own, :start, :robot, :verb, :names, :episode, :id)", mark)
        return ""
    if not openers:
        return "" if mark["verb"] else "the row has no action"
    if not is_running:
        if len(openers) > 1:
            return "the row ends one of several running steps, and does not say which; try --column id=HEADING"
        opener, start = openers[0]
        if mark["duration"] is not None and not _agrees(mark["duration"], mark["start"] - start):
            if mark["start"] != start:
                return "" if mark["verb"] else "the row has no action"  # a whole step of its own
            mark = mark | {"start": start + mark["duration"]}
        db.execute(_FINISH, mark | {"opener": opener})
        db.execute("DELETE FROM open WHERE opener = ?", (opener,))
    db.execute("DELETE FROM steps WHERE rowid = :own", mark)
    return ""


def _openers(db: sqlite3.Connection, mark: dict[str, Any]) -> list[tuple[int, int]]:
    """Up to two running steps that the row may belong to, with their starts."""
    if exact := _latest(db, mark):
        return exact
    fits = [f"{name} IN (:{name}, '{omitted}')" for name, omitted in _SHARED.items() if mark[name] != omitted]
    if not mark["verb"]:
        fits.append("id = :id")
    kinds = db.execute(f"SELECT DISTINCT {', '.join(_SHARED)} FROM open WHERE {' AND '.join(fits)} LIMIT 2", mark)
    return [opener for kind in kinds.fetchall() for opener in _latest(db, dict(zip(_SHARED, kind, strict=True)))]


def _latest(db: sqlite3.Connection, shared: dict[str, Any]) -> list[tuple[int, int]]:
    """Of identical running steps, the earlier ones were given up."""
    index = "open_by_id" if shared["id"] else "open_by_step"
    same = " AND ".join(f"{name} = :{name}" for name in _SHARED)
    query = f"SELECT opener, start FROM open INDEXED BY {index} WHERE {same} ORDER BY start DESC LIMIT 1"
    return db.execute(query, shared).fetchall()


def _agrees(duration: int, elapsed: int) -> bool:
    return abs(duration - elapsed) <= max(2 * stamps.SECOND, elapsed // 10)
