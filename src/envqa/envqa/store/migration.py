"""Earlier formats: a writer brings the file up to date, and a reader sees it as if that had been done."""

import re
import sqlite3
from collections.abc import Callable

from envqa.records.stamps import END_OF_TIME, FIRST_DATE
from envqa.records.types import INFERRED
from envqa.store import outlines
from envqa.store.schema import APPLICATION_ID, FORMAT_VERSION, OWNER, PAGE_SIZE, SCHEMA
from envqa.store.tallied import ADD_CHANGES, STEPS, TASKS
from envqa.store.triggers import TRIGGERS, mentions_of

_ORIGINAL_LANE = "INSERT INTO lanes VALUES (0, '', 0)"
_UNOWNED = "0 AS run, 0 AS lane"
_AS_ROWID = ", serial AS rowid"  # which a view lacks


def _extent(since: int, until: int) -> str:
    """Of the records in that period."""
    ends = [
        f"SELECT (SELECT {end}({time}) FROM main.{table} WHERE {time} >= {since} AND {time} < {until}) AS stamp"
        for table, time in (("steps", "start"), ("episodes", "start"), *((t, "stamp") for t in _STAMPED))
        for end in ("min", "max")
    ]
    for table in ("steps", "episodes"):
        last = (
            f'SELECT "end" FROM main.{table} WHERE start >= {since} AND start < {until} ORDER BY start DESC LIMIT 100'
        )
        ends.append(f'SELECT max("end") FROM ({last})')
    return f'SELECT min(stamp) AS start, max(stamp) AS "end", {since} AS number FROM ({" UNION ALL ".join(ends)})'


_STAMPED = ("sightings", "frames", "poses", "notes")
_EXTENTS = f"({_extent(0, FIRST_DATE)} UNION ALL {_extent(FIRST_DATE, END_OF_TIME)})"
_SHOWN = f"""
SELECT CASE WHEN source NOT GLOB '{INFERRED}*' THEN 'steps'
            WHEN source GLOB '*actions_hub' OR source GLOB '*action_execution_info' THEN 'actions'
            ELSE 'action:' || action END AS shows
FROM (SELECT action, (SELECT source FROM main.steps WHERE deed = deeds.id LIMIT 1) AS source FROM main.deeds)
WHERE source NOT NULL
UNION SELECT 'action:' || text FROM main.notes WHERE level = 'info' AND source = 'coverage'
UNION SELECT 'notes' WHERE EXISTS (SELECT * FROM main.notes WHERE source NOT IN ('coverage', 'recorder'))
""" + "".join(f"UNION SELECT '{table}' WHERE EXISTS (SELECT * FROM main.{table})\n" for table in _STAMPED[:3])
# Format 2 kept no account of its runs. They count as one, which was heard from its first record to its last.
_RUNS = f"""
SELECT * FROM (
    SELECT 0 AS run, 'earlier' AS id, min(start) AS start, max("end") AS "end", 'earlier' AS medium, 0 AS origin,
        0 AS lane, max(start) AS recency, 0 AS stored, 0 AS checksum, '[]' AS places
    FROM {_EXTENTS}
) WHERE start NOT NULL
"""
_COVERAGE = f"""
SELECT NULL AS serial, '' AS source, shows, start, "end", '' AS loss, 0 AS count, number, {_UNOWNED}
FROM {_EXTENTS}, temp.shown WHERE start NOT NULL
UNION ALL SELECT NULL, '', kind, since, until - 1, 'dropped', 0, 0, 0, 0 FROM main.dropped
UNION ALL SELECT NULL, '', 'steps', stamp - 1, stamp - 1, 'lost', 0, serial, 0, 0 FROM main.notes
WHERE level = 'warn' AND source = 'recorder' AND text GLOB '* never arrived'
"""
_CUT = """(
    SELECT max(until) - 1 FROM main.forgotten
    WHERE episode IS NULL AND camera IS NULL AND since <= episodes."end" AND until > episodes.start
)"""
_NOTES = f"SELECT *, 1 AS count, NULL AS repeats, {_UNOWNED} FROM main.notes WHERE source != 'coverage'"
_STEPS = "FROM main.steps JOIN main.deeds ON deeds.id = deed"
_MENTIONS = f"""
SELECT 0 AS lane, name, action, min(position, 2) AS slot, {STEPS.top_level} AS top_level, start, serial, position,
    json_array_length(args) AS arity, outcome, {STEPS.length} AS length {_STEPS} JOIN main.deed_args USING (deed)
"""
_STEP = 'serial, steps.id, action, args, start, "end", outcome, reason, episode, parent_id, source, sequence'
_AS_CURRENT = {
    "lanes": "SELECT 0 AS lane, '' AS robot, 0 AS line",
    "runs": _RUNS,
    "coverage": _COVERAGE,
    "episodes": f"SELECT *, {_UNOWNED}, {_CUT} AS cut, rowid AS rowid FROM main.episodes",
    "notes": _NOTES,
    "forgotten": "SELECT *, NULL AS run, NULL AS lane, NULL AS reach FROM main.forgotten",
    **{table: f"SELECT *, {_UNOWNED} FROM main.{table}" for table in ("sightings", "frames")},
    "steps": f"SELECT {_STEP}, {_UNOWNED}{_AS_ROWID} {_STEPS}",
    "mentions": _MENTIONS,
    "poses": f"SELECT *, {_UNOWNED}, '' AS source FROM main.poses",
    "stale": f"SELECT DISTINCT NULL AS serial, 0 AS lane, 0 AS signal, {outlines.quarter_of('stamp')} AS quarter "
    "FROM main.poses",
}
_LATER = ("signals", "readings", "maps", "outlines")  # of which format 2 held nothing
_REBUILT = ("poses", "notes", "steps")  # their keys or their columns have changed
_GONE = ("dropped", "deeds", "deed_args", "deed_totals", "action_totals", "temp.shown")
_NEW_COLUMNS = {
    **dict.fromkeys(("sightings", "frames"), OWNER),
    "episodes": f"{OWNER}, cut INTEGER",
    "forgotten": "run INTEGER, lane INTEGER, reach INTEGER",
}


def migrate(connection: sqlite3.Connection, version: Callable[[], int]) -> None:
    """In one transaction, within which the file's `version` is read again."""
    if not version():
        connection.execute(f"PRAGMA page_size = {PAGE_SIZE}")
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # lets the file shrink without being rewritten
    connection.execute("PRAGMA secure_delete = ON")  # or the tables that are replaced would outlast `forget`
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        if (had := version()) == FORMAT_VERSION:
            return
        for statement in _from_format_2() if had else [*_statements(), _ORIGINAL_LANE, *TRIGGERS.values()]:
            connection.execute(statement)  # executescript() would commit, and give up the lock
        outlines.refresh(connection, with_last=True)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def show_as_current(connection: sqlite3.Connection) -> None:
    """Through temporary views, which hold only for as long as the file keeps its format."""
    connection.execute(f"CREATE TEMP TABLE shown AS {_SHOWN}")
    for name, select in _AS_CURRENT.items():
        connection.execute(f"CREATE TEMP VIEW {name} AS {select}")
    for statement in _statements():
        if (name := _table_of(statement)) in _LATER and "CREATE TABLE" in statement:
            connection.execute(statement.replace(f"TABLE {name}", f"TEMP TABLE {name}"))


def _from_format_2() -> list[str]:
    filled = ("lanes", "runs", "coverage", "stale", *_REBUILT)
    statements = [f"DROP TRIGGER IF EXISTS {name}" for name in (*TRIGGERS, "step_added")]
    statements.append("DROP INDEX sightings_by_type")
    statements.append(f"CREATE TEMP TABLE shown AS {_SHOWN}")
    for table in filled:
        (definition,) = (s for s in _statements() if _table_of(s) == table and "CREATE TABLE" in s)
        statements.append(definition.replace(f"TABLE {table}", f"TABLE new_{table}"))
        statements.append(f"INSERT INTO new_{table} {_AS_CURRENT[table].replace(_AS_ROWID, '')}")
    statements += (f"DROP TABLE {table}" for table in (*_REBUILT, *_GONE))
    statements += (f"ALTER TABLE new_{table} RENAME TO {table}" for table in filled)
    for table, columns in _NEW_COLUMNS.items():
        statements += (f"ALTER TABLE {table} ADD COLUMN {column}" for column in columns.split(", "))
    statements.append(f"UPDATE episodes SET cut = {_CUT} WHERE {_CUT} NOT NULL")
    statements += (re.sub("CREATE (TABLE|INDEX)", r"CREATE \1 IF NOT EXISTS", s) for s in _statements())
    statements.append(f"INSERT INTO mentions {mentions_of('steps')} ORDER BY name")
    statements += (STEPS.change("steps"), TASKS.change("episodes"), ADD_CHANGES, "DELETE FROM changes")
    return [*statements, *TRIGGERS.values()]


def _statements() -> list[str]:
    return SCHEMA.split(";\n")[:-1]


def _table_of(statement: str) -> str:
    return str(re.findall(r"(?:CREATE TABLE| ON) (\w+)", statement)[0])
