"""Filters as WHERE clauses. Recorded text only ever travels as a parameter."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa.records.timeline import TROUBLE_WORDS, NoteFilter, Part, SightingFilter, Span, StepFilter, TaskFilter
from envqa.store import trouble

MOST_PARAMETERS = 500  # longer lists travel as one JSON array, since SQLite limits their number
_ESCAPES = {ord(mark): f"!{mark}" for mark in "!%_"}
IS_CUT = "(cut >= coalesce(last_end, start) AND last_outcome IS NOT 'running')"  # its last step may be missing
RUN_OUTCOME = f"""iif({IS_CUT}, 'unknown', coalesce(last_outcome, iif("end" IS NULL, 'running', 'succeeded')))"""

_IDS_OF_DEEDS = (
    "SELECT deeds.id FROM json_each(?) AS wanted CROSS JOIN deeds "
    "ON action = json_extract(wanted.value, '$[0]') AND args = json_extract(wanted.value, '$[1]')"
)


class Conditions:
    def __init__(self) -> None:
        self._clauses: list[str] = []
        self.values: list[Any] = []

    def __bool__(self) -> bool:
        return bool(self._clauses)

    def __str__(self) -> str:
        return " AND ".join(self._clauses) or "TRUE"

    def add(self, clause: str, *values: Any) -> None:
        """A value of None leaves the clause out."""
        if None not in values:
            self._clauses.append(clause)
            self.values += values

    def one_of(self, clause: str, names: Collection[str] | Collection[int] | None) -> None:
        """`{}` in the clause stands for the names."""
        if names is not None and not names:
            self.add("0")  # which SQLite sees without reading a row
        elif names is not None and len(names) > MOST_PARAMETERS:
            self.add(clause.format("SELECT value FROM json_each(?)"), json.dumps(list(names)))
        elif names is not None:
            self.add(clause.format(", ".join("?" * len(names))), *names)

    def containing(self, column: str, words: Collection[str] | None) -> None:
        """Any of them, in either case."""
        if words is not None:
            clause, patterns = f"{column} LIKE ? ESCAPE '!'", (f"%{word.translate(_ESCAPES)}%" for word in words)
            self.add(f"({' OR '.join([clause] * len(words)) or 'FALSE'})", *patterns)


def of_part(part: Part, *, indexed: bool = False) -> Conditions:
    """Without `indexed`, SQLite is kept from an index of lanes, which narrows less than most."""
    conditions = Conditions()
    if indexed and part.lanes and len(part.lanes) == 1 and part.lanes[0]:
        conditions.add("lane != 0 AND lane = ?", part.lanes[0])  # the first half selects the partial index
    elif part.lanes is not None:
        conditions.add(f"+lane IN ({', '.join(map(str, part.lanes))})")
    conditions.add("+run = ?", part.run)
    return conditions


def within(span: Span, column: str = "stamp", episode: str = "episode", *, indexed: bool = True) -> Conditions:
    conditions = of_part(span.part, indexed=indexed and span.episode is None)
    conditions.add(f"{column} >= ?", span.part.since)
    conditions.add(f"{column} < ?", span.part.until)
    conditions.add(f"{episode} = ?", span.episode)
    conditions.add(f"{column} >= ?", span.since)
    conditions.add(f"{column} < ?", span.until)
    return conditions


def of_sightings(where: SightingFilter) -> Conditions:
    conditions = within(where.span)
    conditions.one_of("type IN ({})", where.types)
    conditions.one_of("place IN ({})", where.places)
    conditions.add("object_id = ?", where.object_id)
    return conditions


def of_notes(span: Span, where: NoteFilter) -> Conditions:
    conditions = within(replace(span, episode=None))
    conditions.add(
        'EXISTS (SELECT * FROM episodes WHERE id = ? AND stamp BETWEEN start AND coalesce("end", stamp))', span.episode
    )
    conditions.one_of("level IN ({})", where.levels)
    conditions.one_of("source IN ({})", where.sources)
    conditions.one_of("source NOT IN ({})", where.not_from or None)
    conditions.containing("text", where.words)
    if where.words and TROUBLE_WORDS.issuperset(where.words):
        conditions.add(trouble.IN_LINE)
    return conditions


def of_tasks(where: TaskFilter) -> Conditions:
    conditions = within(where.span, "start", "id")
    conditions.one_of("task IN ({})", where.tasks)
    conditions.one_of("id IN ({})", where.ids)
    conditions.one_of("id NOT IN ({})", where.besides or None)
    conditions.one_of(f"{RUN_OUTCOME} IN ({{}})", where.outcomes)
    if where.outcomes is not None and {Outcome.SUCCEEDED, Outcome.UNKNOWN}.isdisjoint(where.outcomes):
        conditions.add("last_outcome IS NOT 'succeeded'")  # selects the partial index
    return conditions


def of_steps(where: StepFilter, *, are_few: bool = False) -> Conditions:
    """Of a few steps, as of an episode's, it is quicker to look up each one's action than to list an action's deeds."""
    is_narrow = where.ids or where.actions or where.deeds or where.mentions or where.args or where.parent_id
    is_of_mishaps = where.outcomes is not None and Outcome.SUCCEEDED not in where.outcomes
    conditions = within(where.span, "start", indexed=not (is_narrow or is_of_mishaps))
    conditions.one_of("id IN ({})", where.ids)
    if are_few or where.span.episode or where.ids:
        conditions.one_of("(SELECT action FROM deeds WHERE id = deed) IN ({})", where.actions)
        where = replace(where, actions=None)
    restrict_deeds(conditions, where)
    conditions.one_of("outcome IN ({})", where.outcomes)
    if is_of_mishaps:
        conditions.add("outcome != 'succeeded'")  # selects the partial index
    if where.top_level is not None:
        conditions.add("parent_id = ''" if where.top_level else "+parent_id != ''")
    conditions.add("parent_id != '' AND parent_id = ?", where.parent_id)  # the first half selects the partial index
    conditions.containing("reason", where.reason_words)
    if is_of_mishaps and where.reason_words and TROUBLE_WORDS.issuperset(where.reason_words):
        conditions.add(f"serial IN (SELECT serial FROM steps WHERE {trouble.IN_REASON})")
    for sign, step in ((">", where.after), ("<", where.before)):
        if step:
            serial = "(SELECT serial FROM steps WHERE id = ?)"
            conditions.add(f"start {sign}= ? AND (start, serial) {sign} (?, {serial})", step.start, step.start, step.id)
    return conditions


def restrict_deeds(conditions: Conditions, where: StepFilter) -> None:
    if any(names is not None and not names for names in (where.actions, where.deeds)):
        conditions.add("0")
    deeds = Conditions()
    deeds.one_of("action IN ({})", where.actions)
    for position, names in enumerate(where.args):
        deeds.one_of(f"id IN (SELECT deed FROM deed_args WHERE position = {position} AND name IN ({{}}))", names)
    for names in where.mentions:
        deeds.one_of("id IN (SELECT deed FROM deed_args WHERE name IN ({}))", names)
    if deeds:
        conditions.add(f"deed IN (SELECT id FROM deeds WHERE {deeds})", *deeds.values)
    if where.deeds is not None:
        conditions.add(f"deed IN ({_IDS_OF_DEEDS})", f"[{','.join(map(_as_json, where.deeds))}]")


@lru_cache(maxsize=1 << 14)
def _as_json(deed: Deed) -> str:
    return json.dumps((deed.action, json.dumps(deed.args)), ensure_ascii=False)
