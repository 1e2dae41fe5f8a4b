"""Deleting rows together with all that hangs on them, for forgetting and for the disk budget."""

import json
import sqlite3
from collections.abc import Collection, Sequence

from envqa.store.tables import TABLES
from envqa.store.vocabulary_reader import REMOVAL

_IN_ANY_LANE = "lane IN (SELECT lane FROM lanes)"
_UNUSED_NAMES = (
    "DELETE FROM signals WHERE NOT EXISTS (SELECT * FROM readings WHERE readings.signal = signals.signal)",
    "DELETE FROM names WHERE kind = 'action' "
    f"AND NOT EXISTS (SELECT * FROM steps WHERE {_IN_ANY_LANE} AND action = name)",
    "DELETE FROM names WHERE kind = 'task' AND NOT EXISTS (SELECT * FROM episodes WHERE task = name)",
    "DELETE FROM names WHERE kind = 'object' "
    f"AND NOT EXISTS (SELECT * FROM mentions WHERE {_IN_ANY_LANE} AND name = names.name) "
    "AND NOT EXISTS (SELECT * FROM sightings WHERE type = name) "
    "AND NOT EXISTS (SELECT * FROM sightings WHERE place = name) "
    "AND name NOT IN (SELECT json_extract(value, '$.name') FROM (SELECT DISTINCT places FROM runs), json_each(places)) "
    "AND name NOT IN (SELECT place FROM poses)",  # last, since it reads them all
)
_PAGES_AT_ONCE = 2000


def delete_rows(db: sqlite3.Connection, table: str, rowids: Sequence[int]) -> None:
    chosen = (json.dumps(rowids),)
    db.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))", chosen)
    for dependant in TABLES[table].dependants if table in TABLES else ():
        db.execute(f"DELETE FROM {dependant} WHERE frame IN (SELECT value FROM json_each(?))", chosen)


def delete_misread(db: sqlite3.Connection, checksum: int, besides: Collection[int]) -> None:
    runs = {run for (run,) in db.execute("SELECT run FROM runs WHERE checksum = ? AND id NOT NULL", (checksum,))}
    if stale := [(run,) for run in runs if run not in besides]:
        for table in ("steps", "episodes", "coverage", "runs"):
            db.executemany(f"DELETE FROM {table} WHERE run = ?", stale)
        delete_unused_names(db)


def delete_superseded(db: sqlite3.Connection, run: int) -> None:
    """What format 2 had of the run in another form would stay behind when the run is named or forgotten.

    It thinned poses otherwise, and numbered two robots' like rows as one robot's.
    """
    db.execute(
        "DELETE FROM steps WHERE serial IN (SELECT old.serial FROM steps AS own JOIN steps AS old USING (start) "
        "WHERE own.run = ? AND +own.lane = 0 AND old.run = 0 AND old.id GLOB 'log-*' "
        "AND old.action = own.action AND old.args = own.args "
        "AND rtrim(old.id, '0123456789') = rtrim(own.id, '0123456789'))",
        (run,),
    )
    first, last = db.execute("SELECT min(stamp), max(stamp) FROM poses WHERE run = ? AND lane = 0", (run,)).fetchone()
    db.execute("DELETE FROM poses WHERE stamp BETWEEN ? AND ? AND run = 0 AND episode = ''", (first, last))


def delete_emptied_past(db: sqlite3.Connection) -> None:
    """What a memory of format 2 held is no robot of its own once other runs have taken all of it over."""
    if not any(db.execute(f"SELECT * FROM {table} WHERE lane = 0 AND run = 0").fetchone() for table in TABLES):
        db.execute("DELETE FROM coverage WHERE run = 0")
        db.execute("DELETE FROM runs WHERE run = 0")


def note_cut(db: sqlite3.Connection, episode: str, stamp: int) -> None:
    """The episode lacks a top-level step that ended then, so what is left may not tell how it went."""
    db.execute("UPDATE episodes SET cut = max(coalesce(cut, :at), :at) WHERE id = :id", {"at": stamp, "id": episode})


def delete_unused_names(db: sqlite3.Connection) -> None:
    if sum(db.execute(statement).rowcount for statement in _UNUSED_NAMES):
        db.execute("REPLACE INTO names (kind, name) VALUES (?, '')", (REMOVAL,))


def page_bytes(db: sqlite3.Connection) -> tuple[int, int]:
    """How much of the file is in use, and how much is free."""
    pages, free, size = db.execute(
        "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return (pages - free) * size, free * size


def release_pages(db: sqlite3.Connection) -> bool:
    """Give some free pages back to the file system. Whether there were any."""
    before = page_bytes(db)[1]
    for _ in range(min(_PAGES_AT_ONCE, db.execute("PRAGMA freelist_count").fetchone()[0])):
        db.execute("PRAGMA incremental_vacuum(1)")  # Python 3.11 stops this statement after a page, whatever is asked
    return page_bytes(db)[1] < before
