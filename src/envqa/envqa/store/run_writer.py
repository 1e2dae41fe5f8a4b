"""Runs and their coverage as rows, and what follows when a run's robot or its clock turns out to be another."""

import json
import sqlite3
import time
from dataclasses import asdict, dataclass

from envqa.records import Coverage, Run
from envqa.records.stamps import FIRST_DATE, SECOND, has_date
from envqa.records.types import ENDED_FIRST, ClockStep, Loss, Medium, Shows
from envqa.store.run_reader import SLACK
from envqa.store.tables import TABLES

ECHO = SECOND // 2  # two recorders hear one message at slightly different times
_WITHOUT_IDS = ("poses", "notes", "readings", "maps")  # two rows that come to be alike are one
_IS_SHARED = """EXISTS (
    SELECT * FROM runs AS other
    WHERE other.lane = runs.lane AND other.run != runs.run AND other.start < runs."end" AND runs.start < other."end"
)"""
# An unnamed robot that was recorded from the same place as the named one now is, or before runs were told apart.
_ADOPTS = """
UPDATE lanes SET robot = :robot WHERE robot = '' AND line = 0
AND NOT EXISTS (SELECT * FROM lanes WHERE robot = :robot AND line = 0)
AND EXISTS (SELECT * FROM runs WHERE lane = lanes.lane)
AND NOT EXISTS (SELECT * FROM runs WHERE lane = lanes.lane AND medium != 'earlier' AND origin != :origin)
"""
# What was running when an earlier recorder died. A publisher's history opens it again if it still is.
# Another robot's run that reaches to the present is the same recorder's, and goes on.
_ABANDONS = """
UPDATE steps SET outcome = 'unknown', reason = :reason WHERE outcome != 'succeeded' AND outcome = 'running'
AND run != :run
AND (run = 0 AND lane = :lane OR run IN (
    SELECT run FROM runs JOIN lanes USING (lane) WHERE medium = 'live' AND origin = :origin
    AND (robot IN (:robot, '') OR "end" NOT BETWEEN :end - :slack AND :end + :slack)
))
"""
_AFTER_ALL = f"""
SELECT 1 + max({FIRST_DATE}, (SELECT coalesce(max(recency), 0) FROM episodes WHERE run != 0 OR start >= 0),
    (SELECT coalesce(max(max(recency, "end")), 0) FROM runs))
"""
_KEEPS = """
INSERT INTO runs VALUES (:run, :id, :start, :end, :medium, :origin, :lane, :recency, :now, :checksum, :places)
ON CONFLICT (run) DO UPDATE SET id = coalesce(:id, id), start = min(start, :start), "end" = max("end", :end),
    lane = :lane, recency = iif(:recency = :start, min(start, :start), recency),
    checksum = iif(checksum = :checksum, checksum, 0), places = iif(:places = '[]', places, :places)
"""
# What was forgotten of a run's episodes must be kept out of its new lane too.
_STAYS_FORGOTTEN = """
INSERT INTO forgotten (since, until, episode, camera, wiped, run, lane, reach)
SELECT since, until, episode, camera, 1, NULL, :lane, reach FROM forgotten
WHERE lane = :old AND run IS NULL AND since <= :end AND until > :start
"""


@dataclass
class Owner:
    """A run, as its records need it."""

    run: int
    lane: int = 0
    start: int | None = None
    end: int = 0
    recency: int = 0
    is_shared: bool = False  # another run of its lane heard the same time, and so perhaps the same events


class RunWriter:
    """For one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._owners: dict[int, Owner] = {}

    def owner(self, run: int) -> Owner:
        if run not in self._owners:
            statement = f'SELECT lane, start, "end", recency, {_IS_SHARED} FROM runs WHERE run = ? AND run != 0'
            self._owners[run] = Owner(run, *self._db.execute(statement, (run,)).fetchone() or ())
        return self._owners[run]

    def take_in(self, owner: Owner, stamp: int) -> None:
        """A run's times bound its records, which may be from before it began, as a publisher's history is."""
        if owner.start is not None and not owner.start <= stamp < owner.end + SLACK:
            owner.start, owner.end = min(owner.start, stamp), max(owner.end, stamp)
            self._db.execute('UPDATE runs SET start = ?, "end" = ? WHERE run = ?', (owner.start, owner.end, owner.run))

    def run(self, run: Run, name: str | None) -> bool:
        """Whether it is new. Without a name it stays forgotten."""
        if run.medium is Medium.LIVE and run.robot and not run.line:
            self._db.execute(_ADOPTS, {"robot": run.robot, "origin": run.origin})
        self._db.execute("INSERT OR IGNORE INTO lanes (robot, line) VALUES (?, ?)", (run.robot, run.line))
        (lane,) = self._db.execute(
            "SELECT lane FROM lanes WHERE robot = ? AND line = ?", (run.robot, run.line)
        ).fetchone()
        known, row = self.owner(run.run), asdict(run) | {"id": name, "lane": lane, "now": time.time_ns()}
        row["recency"] = run.start if has_date(run.start) else self._db.execute(_AFTER_ALL).fetchone()[0]
        row["places"] = json.dumps(row["places"] if name else [])
        self._db.execute(_KEEPS, row)
        if known.start is not None and known.lane != lane:
            self._change(known, {table.name: f"lane = {lane}" for table in TABLES.values()}, f"lane = {lane}")
            self._db.execute("UPDATE forgotten SET lane = ? WHERE run = ?", (lane, run.run))
            self._db.execute(_STAYS_FORGOTTEN, row | {"old": known.lane, "start": known.start, "end": known.end})
        if run.medium is Medium.LIVE and known.start is None:
            whose = {"run": run.run, "origin": run.origin, "lane": lane, "robot": run.robot}
            self._db.execute(_ABANDONS, whose | {"reason": ENDED_FIRST, "end": run.end, "slack": SLACK})
        if run.medium is not Medium.LIVE:  # reading a file again brings back what was dropped, and tells the rest anew
            self._db.execute(
                """DELETE FROM coverage WHERE run = ? AND loss != '' AND start >= ? AND "end" <= ?""",
                (run.run, run.start, run.end),
            )
        self._owners.clear()
        return known.start is None

    def coverage(self, stretch: Coverage) -> None:
        lane = self.owner(stretch.run).lane
        key = (stretch.source, stretch.shows, stretch.loss or "", stretch.number, stretch.run)
        self._db.execute(
            'INSERT INTO coverage (source, shows, loss, number, run, start, "end", count, lane) '
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            'start = min(start, excluded.start), "end" = max("end", excluded."end"), count = excluded.count',
            (*key, stretch.start, stretch.end, stretch.count, lane),
        )
        if stretch.loss in (Loss.LOST, Loss.UNHEARD, Loss.FORGOTTEN) and stretch.shows in (
            Shows.EVERYTHING,
            Shows.STEPS,
        ):
            self._db.execute(
                "UPDATE episodes SET cut = max(coalesce(cut, :end), :end) WHERE lane = :lane AND start <= :end "
                'AND coalesce("end", :end) > :start',
                {"lane": lane, "start": stretch.start, "end": stretch.end},
            )

    def clock_step(self, step: ClockStep) -> None:
        def moving(*columns: str) -> str:
            return ", ".join(f'"{column}" = "{column}" + {step.by}' for column in columns)

        if (owner := self.owner(step.run)).start is None:
            return
        self._change(owner, {table.name: moving(*table.times) for table in TABLES.values()}, moving("start", "end"))
        for table in ("episodes", "runs"):
            assignments = (
                f"recency = start + {step.by}, {moving('start', 'end')}" if table == "runs" else "recency = start"
            )
            self._db.execute(f"UPDATE {table} SET {assignments} WHERE run = ?", (step.run,))
        period = (owner.start, owner.end + SLACK)
        self._db.execute(f"UPDATE receipts SET {moving('heard')} WHERE heard BETWEEN ? AND ?", period)
        self._db.execute(f"UPDATE forgotten SET {moving('since', 'until')} WHERE run = ?", (step.run,))
        # What was forgotten "until now" by a clock that was fast must not keep out what comes next.
        self._db.execute(
            "UPDATE forgotten SET until = ? WHERE run IS NULL AND until > ? AND until BETWEEN ? AND ?",
            (step.stamp, step.stamp, *period),
        )
        self._owners.clear()

    def _change(self, owner: Owner, assignments: dict[str, str], of_coverage: str) -> None:
        """All of a run's rows."""
        for name, assignment in assignments.items():
            where = f"{TABLES[name].time} BETWEEN ? AND ? AND +run = ?"
            values = (owner.start, owner.end + SLACK, owner.run)
            self._db.execute(
                f"UPDATE {'OR REPLACE' * (name in _WITHOUT_IDS)} {name} SET {assignment} WHERE {where}", values
            )
        self._db.execute(f"UPDATE coverage SET {of_coverage} WHERE run = ?", (owner.run,))
