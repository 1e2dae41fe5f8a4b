"""Forgetting for good: note what is to go, delete it in short transactions, and wipe its traces from the file."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from envqa.records import InputError, Record
from envqa.records.errors import StorageError
from envqa.records.names import LONGEST_PAUSE, given_id, may_recur
from envqa.records.stamps import END_OF_TIME, FIRST_DATE
from envqa.store import outlines, removal
from envqa.store.connection import explained, waiting
from envqa.store.forgotten import ForgetRule, Forgotten, digest
from envqa.store.store import Store
from envqa.store.tables import TABLES
from envqa.store.triggers import without_triggers

READER_WAIT_SECONDS = 120.0
_FRAMES_AT_ONCE = 100
_ROWS_AT_ONCE = 2000
_RULE = ", ".join(ForgetRule._fields)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """An episode, or else the records with `since <= stamp < until`. A camera narrows either to its frames."""

    episode: str | None = None  # an id, a label or "latest"
    since: int = 0
    until: int = END_OF_TIME
    camera: str | None = None


class Forgetting:
    def __init__(self, memory: Store) -> None:
        self._memory = memory

    @property
    def _db(self) -> sqlite3.Connection:
        return self._memory.connection

    def rules_for(self, selection: Selection) -> list[ForgetRule]:
        """Raises InputError for an episode or a camera that the memory has never had."""
        with self._memory.snapshot():
            camera = None if selection.camera is None else self._camera(selection.camera)
            if selection.episode is not None:
                return [self._episode_rule(selection.episode)._replace(camera=camera)]
            # Reaching into the future would stop the recording, so only what is already stored there is covered.
            now = time.time_ns()
            past = ForgetRule(selection.since, min(selection.until, now), camera=camera)
            ahead = self._stamps(ForgetRule(max(selection.since, now), selection.until, camera=camera), None)
            rules = [past, *([ForgetRule(min(ahead), max(ahead) + 1, camera=camera)] if ahead else [])]
            return [rule for rule in (*rules, *self._undated(past, now)) if rule.since < rule.until]

    def _undated(self, period: ForgetRule, now: int) -> Iterator[ForgetRule]:
        """Runs whose clock has no date go by when they were stored, unless the period has none either."""
        for run, lane, stored in self._db.execute(
            f"SELECT run, lane, stored FROM runs WHERE run AND start < {FIRST_DATE}"
        ):
            if period.until < FIRST_DATE:
                rule = period._replace(run=run, lane=lane)
            elif period.since <= (stored if stored >= FIRST_DATE else now - 1) < period.until:
                rule = period._replace(since=0, until=FIRST_DATE, run=run, lane=lane)
            else:
                continue
            known = self._memory.run(run)
            last = max(known.end if known else 0, *self._stamps(rule, None), 0)
            yield rule._replace(until=min(rule.until, last + 1))

    def count(self, rules: list[ForgetRule]) -> Counter[str]:
        """The records that these cover, by table."""
        counts = Counter[str]()
        with self._memory.snapshot():
            for rule in rules:
                for table, where, values in rule.conditions(self._episode_of(rule)):
                    (count,) = self._db.execute(f"SELECT count(*) FROM {table} WHERE {where}", values).fetchone()
                    counts[table] += count
        return counts

    def unfinished(self) -> dict[int, ForgetRule]:
        rows = self._db.execute(f"SELECT serial, {_RULE} FROM forgotten WHERE NOT wiped")
        return {serial: ForgetRule(*rule) for serial, *rule in rows}

    def forget(self, rules: list[ForgetRule]) -> Counter[str]:
        """Also finishes any forgetting that was interrupted. Returns how many records went, by table."""
        with self._memory.transaction():  # from here on, no writer stores what these cover
            self._db.executemany(f"INSERT INTO forgotten ({_RULE}) VALUES (?, ?, ?, ?, ?, ?, ?)", rules)
        counts = Counter[str]()
        try:
            serials = [self._delete(serial, rule, counts) for serial, rule in self.unfinished().items()]
            self._rewrite_tables()
            self._empty_log()
            with self._memory.transaction():
                self._db.executemany("UPDATE forgotten SET wiped = 1 WHERE serial = ?", [(s,) for s in serials])
        except StorageError as error:
            raise StorageError(f"{error}. Forgetting is not finished: `envqa forget` alone finishes it") from None
        return counts

    def _camera(self, name: str) -> str:
        rows = self._db.execute("SELECT camera FROM frames UNION SELECT camera FROM forgotten WHERE camera NOT NULL")
        cameras = {camera.strip("/"): camera for (camera,) in rows}
        for spelling in (name.strip("/"), name.strip("/").removesuffix("/compressed")):
            if spelling in cameras:
                return str(cameras[spelling])
        raise InputError(f"{self._memory.path}: there is no camera {name!r}; it has {', '.join(cameras) or 'none'}")

    def _episode_rule(self, name: str) -> ForgetRule:
        if episode := self._memory.episode(name):
            lane, run = self._memory.lane_of(episode.run), self._memory.run(episode.run)
            if run and run.id == episode.id:
                rule = ForgetRule(run.start, END_OF_TIME, run=run.run, lane=lane)
                return rule._replace(until=max(run.end, *self._stamps(rule, None), 0) + 1)
            rule = ForgetRule(episode.start, episode.start, digest(given_id(episode.id)), lane=lane)
            last = max(episode.start, episode.end or episode.start, *self._stamps(rule, episode.id))
            (is_over,) = self._db.execute(
                'SELECT announced AND "end" NOT NULL FROM episodes WHERE id = ?', (episode.id,)
            ).fetchone()
            reach = last + LONGEST_PAUSE * (not is_over) if episode.run and may_recur(episode.id) else None
            return rule._replace(until=last + 1, reach=reach)
        if self._db.execute("SELECT * FROM forgotten WHERE episode = ?", (digest(name),)).fetchone():
            return ForgetRule(0, 0, digest(name))
        raise InputError(f"{self._memory.path}: there is no episode with the id or label {name!r}")

    def _stamps(self, rule: ForgetRule, episode: str | None) -> list[int]:
        """The first and the last of each table's records that the rule covers."""
        stamps: list[int] = []
        for table, where, values in rule.conditions(episode):
            if table == "readings":  # a block reaches beyond the period that it touches
                continue
            column = TABLES[table].time
            row = self._db.execute(f"SELECT min({column}), max({column}) FROM {table} WHERE {where}", values).fetchone()
            stamps += (stamp for stamp in row if stamp is not None)
        return stamps

    def _episode_of(self, rule: ForgetRule) -> str | None:
        """An episode's own row is the last to go, so this holds until then."""
        statement = "SELECT id FROM episodes WHERE :lane IS NULL OR lane = :lane AND start = :since"
        ids = self._db.execute(statement, rule._asdict()) if rule.episode else ()
        return next((name for (name,) in ids if digest(given_id(name)) == rule.episode), None)

    def _delete(self, serial: int, rule: ForgetRule, counts: Counter[str]) -> int:
        episode = self._episode_of(rule)
        touched = {episode or ""}
        for table, where, values in rule.conditions(episode):
            while deleted := self._delete_some(table, where, values, touched):
                counts[table] += deleted
        with self._memory.transaction():
            for name in touched - {""}:
                self._imply_episode(name)
            self._delete_derived(rule, touched)
            self._delete_runs(rule)
            removal.delete_unused_names(self._db)
            outlines.refresh(self._db, with_last=True)
            return self._settle(serial, rule)

    def _delete_some(self, table: str, where: str, values: dict[str, object], touched: set[str]) -> int:
        limit = _FRAMES_AT_ONCE if TABLES[table].is_large else _ROWS_AT_ONCE
        with self._memory.transaction():
            rows = self._db.execute(f"SELECT rowid, * FROM {table} WHERE {where} LIMIT {limit}", values).fetchall()
            if table == "steps":
                forgotten = Forgotten(self._db)
                for row in rows:
                    forgotten.add_step(
                        *(row[key] for key in ("id", "start", "end", "outcome", "source", "sequence", "lane"))
                    )
                    if not row["parent_id"]:
                        removal.note_cut(self._db, row["episode"], row["end"] or row["start"])
            if table in ("frames", "steps", "episodes"):
                touched.update(row["id" if table == "episodes" else "episode"] for row in rows)
            rowids = [row[0] for row in rows]
            blocks = [self._block(rowid) for rowid in rowids if table == "readings"]
            removal.delete_rows(self._db, table, rowids)
            self._memory.write(blocks)  # which keeps out what is forgotten of them
        return len(rows)

    def _block(self, rowid: int) -> Record:
        table = TABLES["readings"]
        return table.read(
            self._db.execute(f"SELECT {table.columns} FROM readings WHERE rowid = ?", (rowid,)).fetchone()
        )

    def _imply_episode(self, name: str) -> None:
        """Without a record of its own, an episode spans the steps that are left of it."""
        known = self._db.execute(
            "DELETE FROM episodes WHERE id = ? AND NOT announced RETURNING cut", (name,)
        ).fetchall()
        self._db.execute(
            'INSERT INTO episodes (id, start, "end", announced, recency, run, lane, cut) SELECT episode, start, '
            '(SELECT max(coalesce("end", start)) FROM steps WHERE episode = :name), 0, start, run, lane, :cut '
            "FROM steps WHERE episode = :name ORDER BY start, serial LIMIT 1 ON CONFLICT DO NOTHING",
            {"cut": known[0][0] if known else None, "name": name},
        )

    def _delete_runs(self, rule: ForgetRule) -> None:
        """A run that is wholly gone keeps only its times."""
        if rule.episode or rule.camera:
            return
        whole = f'start >= :since AND "end" < :until AND {rule.whose("start")}'
        self._db.execute(f"DELETE FROM coverage WHERE {whole}", rule._asdict())
        self._db.execute(f"UPDATE runs SET id = NULL, places = '[]' WHERE {whole}", rule._asdict())

    def _delete_derived(self, rule: ForgetRule, touched: set[str]) -> None:
        """By time too: the disk budget may have dropped the frames already, and frames can change episodes.

        What was derived from frames outside any episode has no times, so it always goes.
        """
        self._db.executemany("DELETE FROM derived WHERE episode = ?", [(name,) for name in touched])
        self._db.execute(
            "DELETE FROM derived WHERE episode NOT IN (SELECT id FROM episodes "
            'WHERE start >= :until OR "end" < :since OR :episode NOT NULL AND "end" NOT NULL OR lane != :lane)',
            rule._asdict(),
        )

    def _settle(self, serial: int, rule: ForgetRule) -> int:
        """A new serial makes `forgettings()` rise again, for a model that began while frames were being deleted."""
        renewed = self._memory.forgettings() + 1
        self._db.execute("UPDATE forgotten SET serial = ? WHERE serial = ?", (renewed, serial))
        if rule.episode is None:  # so that a nightly `forget --until` leaves one rule for writers to check
            self._db.execute(
                "DELETE FROM forgotten WHERE wiped AND episode IS NULL AND since >= :since AND until <= :until "
                "AND (:camera IS NULL OR camera = :camera) AND run IS :run AND lane IS :lane",
                rule._asdict(),
            )
        return renewed

    def _rewrite_tables(self) -> None:
        """SQLite zeroes a deleted row, but not the copies that it left behind when it moved the row between pages.

        VACUUM would clear those too, but would hold the lock over every pixel and need twice the disk.
        """
        tables = {name for (name,) in self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        padded = {name for table in TABLES.values() for name in table.dependants}
        for table in sorted(tables - {*padded, "sqlite_sequence"}):
            with self._memory.transaction(), without_triggers(self._db):
                self._db.execute(f"CREATE TEMP TABLE survivors AS SELECT * FROM {table}")
                self._db.execute(f"DELETE FROM {table}")
                self._db.execute(f"INSERT INTO {table} SELECT * FROM survivors")
                self._db.execute("DROP TABLE survivors")
        while self._release_pages():
            pass

    def _release_pages(self) -> bool:
        with self._memory.transaction():
            return removal.release_pages(self._db)

    def _empty_log(self) -> None:
        """This keeps writers out while it waits for readers, so it waits briefly at first."""
        deadline, seconds = time.monotonic() + READER_WAIT_SECONDS, 0.05
        while True:
            with explained(self._memory.path), waiting(self._db, seconds):
                if not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return
            if time.monotonic() > deadline:
                raise StorageError(f"{self._memory.path}: another program is still reading what it held before")
            time.sleep(seconds)
            seconds = min(seconds * 1.5, 4.0)
