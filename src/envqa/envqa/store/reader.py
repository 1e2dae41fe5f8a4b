"""The Timeline protocol over SQLite."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from envqa.records import Episode, Frame, Note, Pose, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import (
    ANY_NOTE,
    Loss,
    NoteFilter,
    RunFilter,
    SightingFilter,
    Span,
    StepFilter,
    Tally,
    Total,
    Vocabulary,
)
from envqa.records.types import INFERRED, TaskRun
from envqa.store import conditions, losses, rows, totals
from envqa.store.conditions import MOST_PARAMETERS, Conditions, within
from envqa.store.vectors import SqliteVectors

_RUN_LENGTH = f"iif({rows.RUN_START} >= 0, {rows.RUN_END} - {rows.RUN_START}, NULL)"
_AT_A_MOMENT = "WHERE episode = ? AND stamp <= ? ORDER BY stamp DESC, serial DESC LIMIT 1"
_NEAR_STEPS = 12
_SCANS_A_SEARCH = 3  # so many sightings can be read in the time of one search through an index
_LEADERS = f"""
SELECT DISTINCT action, json_extract(args, '$[0]') AS leader FROM deeds WHERE json_array_length(args) = 3
AND (SELECT source FROM steps WHERE deed = deeds.id LIMIT 1) GLOB '{INFERRED}*action*'  -- either of PlanSys2's topics
AND NOT EXISTS (SELECT * FROM deed_args WHERE name = leader AND position > 0)
"""


class SqliteTimeline:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._vocabulary = Vocabulary(frozenset(), frozenset())
        self._vocabulary_version: tuple[Any, ...] = ()

    def vocabulary(self) -> Vocabulary:
        """The same object until a name is added or removed, so callers can cache what they derive from it."""
        version = tuple(self._db.execute("SELECT (SELECT max(id) FROM names), (SELECT count(*) FROM names)").fetchone())
        if version != self._vocabulary_version:
            found = self._db.execute("SELECT kind, name FROM names").fetchall()
            names = (frozenset(name for kind, name in found if kind == k) for k in ("action", "object", "task"))
            actions, objects, tasks = names
            leaders = frozenset((action, name) for action, name in self._db.execute(_LEADERS))
            self._vocabulary, self._vocabulary_version = Vocabulary(actions, objects, tasks, leaders), version
        return self._vocabulary

    def episodes(self) -> list[Episode]:
        return list(self.runs(Span(), None))

    def episode(self, name: str) -> Episode | None:
        for condition in ("id = :name", "label = :name AND label != ''", *(["TRUE"] if name == "latest" else [])):
            statement = f"SELECT {rows.EPISODE} FROM episodes WHERE {condition} ORDER BY recency DESC, rowid DESC"
            if row := self._db.execute(f"{statement} LIMIT 1", {"name": name}).fetchone():
                return Episode(**row)
        return None

    def runs(self, span: Span, tasks: Collection[str] | None, *, newest_first: bool = False) -> Iterator[Episode]:
        where = conditions.of_runs(RunFilter(span=span, tasks=tasks))
        return (Episode(**row) for row in self._rows(rows.EPISODE, "episodes", where, newest_first, None, "start"))

    def task_counts(self, span: Span, tasks: Collection[str] | None) -> dict[str, int]:
        if tasks is None and span.episode is None and len(known := self.vocabulary().tasks) < MOST_PARAMETERS:
            tasks = {"", *known}  # each is then counted in the index, and nothing is sorted
        where = conditions.of_runs(RunFilter(span=span, tasks=tasks))
        statement = f"SELECT task, count(*) FROM episodes WHERE {where} GROUP BY task ORDER BY min(start)"
        return {task: count for task, count in self._db.execute(statement, where.values)}  # noqa: C416

    def task_runs(self, where: RunFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[TaskRun]:
        return map(rows.run, self._rows(rows.RUN, "episodes", conditions.of_runs(where), newest_first, limit, "start"))

    def run_counts(self, where: RunFilter) -> dict[str, int]:
        wanted = conditions.of_runs(where)
        statement = f"SELECT {rows.RUN_NAME}, count(*) FROM episodes WHERE {wanted} GROUP BY 1 ORDER BY min(start)"
        return {name: count for name, count in self._db.execute(statement, wanted.values)}  # noqa: C416

    def run_total(self, where: RunFilter) -> Total:
        wanted = conditions.of_runs(where)
        statement = f"SELECT count(*), count({_RUN_LENGTH}), total({_RUN_LENGTH}) FROM episodes WHERE {wanted}"
        count, timed, duration = self._db.execute(statement, wanted.values).fetchone()
        return Total(count, timed, round(duration))

    def extreme_run(self, where: RunFilter, *, longest: bool) -> TaskRun | None:
        row = self._extreme(rows.RUN, "episodes", conditions.of_runs(where), _RUN_LENGTH, longest)
        return row and rows.run(row)

    def deeds(self, actions: Collection[str] | None, mentioning: Collection[str] | None) -> list[Deed]:
        where = Conditions()
        where.one_of("id IN (SELECT deed FROM deed_args WHERE name IN ({}))", mentioning)
        where.one_of("+action IN ({})" if where else "action IN ({})", actions)  # a name narrows more than an action
        found = self._db.execute(f"SELECT action, args FROM deeds WHERE {where}", where.values)
        return [Deed(action, rows.words(args)) for action, args in found]

    def step(self, step_id: str) -> Step | None:
        row = self._db.execute(f"SELECT {rows.STEP} FROM steps WHERE id = ?", (step_id,)).fetchone()
        return rows.step(row) if row else None

    def steps(self, where: StepFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Step]:
        if (
            limit
            and where.actions
            and not (where.span.episode or where.ids)
            and (near := self._nearest(where, newest_first, limit))
        ):
            return map(rows.step, near)
        wanted = conditions.of_steps(where)
        if limit is not None and (where.deeds or where.actions):  # each deed's are read and sorted: do so in the index
            chosen, wanted = wanted, Conditions()
            wanted.add(
                f"serial IN ({_select('serial', 'steps', chosen, newest_first, 'start')})", *chosen.values, limit
            )
        return map(rows.step, self._rows(rows.STEP, "steps", wanted, newest_first, limit, "start"))

    def _nearest(self, where: StepFilter, newest_first: bool, limit: int) -> list[sqlite3.Row] | None:
        """A common action has many deeds to look through, and is also found among the very first or last steps."""
        period = conditions.of_steps(StepFilter(span=where.span, after=where.after, before=where.before))
        nearest = f"({_select('serial AS rowid, *', 'steps', period, newest_first, 'start')})"
        wanted = conditions.of_steps(where, are_few=True)
        values = (*period.values, _NEAR_STEPS + 4 * limit, *wanted.values, limit)
        found = self._db.execute(_select(rows.STEP, nearest, wanted, newest_first, "start"), values).fetchall()
        return found if len(found) == limit else None

    def has_steps(self, where: StepFilter) -> bool:
        if where.actions:  # the nearest steps may spare it the list of their deeds
            return any(self.steps(where, limit=1))
        wanted = conditions.of_steps(where)
        return bool(self._number(f"SELECT EXISTS (SELECT * FROM steps WHERE {wanted})", wanted.values))

    def count_steps(self, where: StepFilter) -> int:
        return totals.count(self._db, where)

    def tally(self, where: StepFilter) -> list[Tally]:
        return totals.by_deed(self._db, where)

    def action_tally(self, where: StepFilter) -> list[Tally]:
        return totals.by_action(self._db, where)

    def extreme_step(self, where: StepFilter, *, longest: bool) -> Step | None:
        length = 'iif(start >= 0, "end" - start, NULL)'
        row = self._extreme(rows.STEP, "steps", conditions.of_steps(where), length, longest)
        return row and rows.step(row)

    def periods_with(self, where: StepFilter, edges: Sequence[int]) -> list[int]:
        wanted = conditions.of_steps(where)
        in_period = "start >= json_extract(period.value, '$[0]') AND start < json_extract(period.value, '$[1]')"
        has_one = f"EXISTS (SELECT * FROM steps WHERE {in_period} AND {wanted})"
        statement = f"SELECT period.key FROM json_each(?) AS period WHERE {has_one}"
        return [edges[at] for (at,) in self._db.execute(statement, [json.dumps(list(pairwise(edges))), *wanted.values])]

    def episodes_with(self, where: StepFilter) -> list[str]:
        wanted = conditions.of_steps(where)
        statement = f"SELECT episode FROM steps WHERE {wanted} GROUP BY +episode ORDER BY min(start)"
        return [episode for (episode,) in self._db.execute(statement, wanted.values) if episode]

    def last_sightings(self, where: SightingFilter) -> list[Sighting]:
        wanted, objects = conditions.of_sightings(where), conditions.of_sightings(replace(where, span=Span()))
        if where.span.episode is None and self._are_many(wanted, objects):
            period = within(where.span)
            last = (
                "SELECT serial FROM sightings WHERE place = sighted.place AND type = sighted.type "
                f"AND object_id = sighted.object_id AND {period} ORDER BY stamp DESC LIMIT 1"
            )
            wanted = Conditions()
            wanted.add(f"serial IN (SELECT ({last}) FROM sighted WHERE {objects})", *period.values, *objects.values)
        # With max(), SQLite takes the other columns from the row that has it.
        latest = f"SELECT *, max(stamp) FROM sightings WHERE {wanted} GROUP BY +type, +object_id"
        statement = f"SELECT {rows.SIGHTING} FROM ({latest}) ORDER BY stamp"
        return list(map(rows.sighting, self._db.execute(statement, wanted.values)))

    def _are_many(self, sightings: Conditions, objects: Conditions) -> bool:
        """Whether it is quicker to look up each object in each of its places than to read the sightings."""
        beyond = _SCANS_A_SEARCH * self._number(f"SELECT count(*) FROM sighted WHERE {objects}", objects.values)
        statement = f"SELECT EXISTS (SELECT * FROM (SELECT 1 FROM sightings WHERE {sightings} LIMIT 1 OFFSET ?))"
        return bool(self._number(statement, [*sightings.values, beyond]))

    def sightings(
        self, where: SightingFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Sighting]:
        return map(
            rows.sighting, self._rows(rows.SIGHTING, "sightings", conditions.of_sightings(where), newest_first, limit)
        )

    def frames(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Frame]:
        return (Frame(**row) for row in self._rows(rows.FRAME, "frames", within(span), newest_first, limit))

    def frame_ids(self, span: Span) -> list[str]:
        return [row["id"] for row in self._rows("id", "frames", within(span), False, None)]

    def frame(self, frame_id: str) -> Frame | None:
        row = self._db.execute(f"SELECT {rows.FRAME} FROM frames WHERE id = ?", (frame_id,)).fetchone()
        return Frame(**row) if row else None

    def frame_id_at(self, episode: str, stamp: int) -> str:
        row = self._db.execute(f"SELECT id FROM frames {_AT_A_MOMENT}", (episode, stamp)).fetchone()
        return row["id"] if row else ""

    def poses(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Pose]:
        return map(rows.pose, self._rows(rows.POSE, "poses", within(span), newest_first, limit))

    def pose_at(self, episode: str, stamp: int) -> Pose | None:
        row = self._db.execute(f"SELECT {rows.POSE} FROM poses {_AT_A_MOMENT}", (episode, stamp)).fetchone()
        return rows.pose(row) if row else None

    def notes(
        self, span: Span, where: NoteFilter = ANY_NOTE, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Note]:
        found = self._rows(rows.NOTE, "notes", conditions.of_notes(span, where), newest_first, limit)
        return (Note(stamp=stamp, text=text, level=level, source=source) for stamp, text, level, source in found)

    def count_notes(self, span: Span, where: NoteFilter) -> int:
        wanted = conditions.of_notes(span, where)
        return self._number(f"SELECT count(*) FROM notes WHERE {wanted}", wanted.values)

    def derived(self, model: str, episode: str) -> bytes | None:
        row = self._db.execute("SELECT data FROM derived WHERE model = ? AND episode = ?", (model, episode)).fetchone()
        return row["data"] if row else None

    def vectors(self, model: str) -> SqliteVectors:
        return SqliteVectors(self._db, model, self.frame)

    def forgettings(self) -> int:
        return self._db.execute("SELECT max(serial) FROM forgotten").fetchone()[0] or 0

    def loss(self, span: Span, kind: str) -> Loss | None:
        return losses.loss_in(self._db, span, kind)

    def _rows(
        self, columns: str, table: str, where: Conditions, newest_first: bool, limit: int | None, time: str = "stamp"
    ) -> sqlite3.Cursor:
        statement = _select(columns, table, where, newest_first, time)
        return self._db.execute(statement, (*where.values, -1 if limit is None else limit))

    def _extreme(self, columns: str, table: str, where: Conditions, length: str, longest: bool) -> Any:
        order = f"{length} {'DESC' if longest else 'ASC'}, start, rowid"
        chosen = f"SELECT rowid FROM {table} WHERE {where} AND {length} NOT NULL ORDER BY {order} LIMIT 1"
        return self._db.execute(f"SELECT {columns} FROM {table} WHERE rowid = ({chosen})", where.values).fetchone()

    def _number(self, statement: str, values: Sequence[Any]) -> int:
        return int(self._db.execute(statement, values).fetchone()[0])


def _select(columns: str, table: str, where: Conditions, newest_first: bool, time: str) -> str:
    """Its last parameter is the limit."""
    way = "DESC" if newest_first else "ASC"
    return f"SELECT {columns} FROM {table} WHERE {where} ORDER BY {time} {way}, rowid {way} LIMIT ?"
