"""Filters as WHERE clauses. Recorded text only ever travels as a parameter."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from envqa.records import Outcome
from envqa.records.timeline import TROUBLE_WORDS, NoteFilter, Part, SightingFilter, Span, StepFilter, TaskFilter
from envqa.store import trouble

MOST_PARAMETERS = 500  # longer lists travel as one JSON array, since SQLite limits their number
FEW_NAMES = 8
_ANY_ACTION = "action IN (SELECT name FROM names WHERE kind = 'action')"
_ESCAPES = {ord(mark): f"!{mark}" for mark in "!%_"}
IS_CUT = "(cut >= coalesce(last_end, start) AND last_outcome IS NOT 'running')"  # its last step may be missing
RUN_OUTCOME = f"""iif({IS_CUT}, 'unknown', coalesce(last_outcome, iif("end" IS NULL, 'running', 'succeeded')))"""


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


def of_lanes(part: Part) -> Conditions:
    """For an index that is of no use without them."""
    conditions = Conditions()
    conditions.add(f"lane IN ({'SELECT lane FROM lanes' if part.lanes is None else ', '.join(map(str, part.lanes))})")
    return conditions


def within(span: Span, column: str = "stamp", episode: str = "episode", *, indexed: bool = True) -> Conditions:
    conditions = of_part(span.part, indexed=indexed and span.episode is None)
    conditions.add(f"{episode} = ?", span.episode)
    _add_period(conditions, span, column)
    return conditions


def _add_period(conditions: Conditions, span: Span, column: str) -> None:
    for since, until in ((span.part.since, span.part.until), (span.since, span.until)):
        if since is not None:
            conditions.add(f"{column} >= ?", since)
        if until is not None:
            conditions.add(f"{column} < ?", until)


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
    of_levels(conditions, span.part, where.levels)
    conditions.one_of("source IN ({})", where.sources)
    conditions.one_of("source NOT IN ({})", where.not_from or None)
    conditions.containing("text", where.words)
    if where.words and TROUBLE_WORDS.issuperset(where.words):
        conditions.add(trouble.IN_LINE)
    return conditions


def of_levels(conditions: Conditions, part: Part, levels: Collection[str] | None) -> None:
    """Their index goes on by lane."""
    if levels is not None:
        conditions.one_of("level IN ({})", levels)
        conditions.add(str(of_lanes(part)))


def of_tasks(where: TaskFilter, *, by_lane: bool = True) -> Conditions:
    is_of_mishaps = where.outcomes is not None and {Outcome.SUCCEEDED, Outcome.UNKNOWN}.isdisjoint(where.outcomes)
    conditions = within(where.span, "start", "id", indexed=by_lane and not (is_of_mishaps or where.tasks or where.ids))
    conditions.one_of("task IN ({})", where.tasks)
    conditions.one_of("id IN ({})", where.ids)
    conditions.one_of("id NOT IN ({})", where.besides or None)
    conditions.one_of(f"{RUN_OUTCOME} IN ({{}})", where.outcomes)
    if is_of_mishaps:
        conditions.add("last_outcome IS NOT 'succeeded'")  # selects the partial index
    return conditions


def of_steps(where: StepFilter) -> Conditions:
    """Of the arguments it asks only what costs little, so that some steps may be left to test."""
    is_of_mishaps = where.outcomes is not None and Outcome.SUCCEEDED not in where.outcomes
    if where.actions is None or where.is_narrow or is_of_mishaps:
        is_by_lane = not (where.is_narrow or is_of_mishaps)
        conditions = of_part(where.span.part, indexed=is_by_lane)
        if where.top_level is not None:
            conditions.add("+parent_id = ''" if where.top_level else "+parent_id != ''")
        if where.actions is not None and not where.is_narrow:
            conditions.add(str(of_lanes(where.span.part)))
    else:
        conditions = of_action_index(where)
    conditions.one_of("+action IN ({})" if where.is_narrow else "action IN ({})", where.actions)
    is_of_trouble = where.reason_words and TROUBLE_WORDS.issuperset(where.reason_words)
    conditions.one_of("+outcome IN ({})" if is_of_trouble else "outcome IN ({})", where.outcomes)
    if is_of_mishaps and not where.is_narrow:
        conditions.add(trouble.IN_REASON if is_of_trouble else "outcome != 'succeeded'")  # selects a partial index
    conditions.add("episode = ?", where.span.episode)
    conditions.one_of("id IN ({})", where.ids)
    conditions.add("parent_id != '' AND parent_id = ?", where.parent_id)  # the first half selects the partial index
    _add_times(conditions, where)
    _add_texts(conditions, where, where.mentions)
    return conditions


def of_action_index(where: StepFilter) -> Conditions:
    """All of its key but the action and the start."""
    conditions = of_lanes(where.span.part)
    conditions.add(f"(parent_id = '') IN ({_levels(where)})")
    conditions.add("+run = ?", where.span.part.run)
    return conditions


def of_mentions(where: StepFilter, names: Collection[str]) -> Conditions:
    """For a filter that is not narrow."""
    conditions, of_step = of_lanes(where.span.part), Conditions()
    conditions.one_of("name IN ({})", names)
    slots = (where.slots if where.mentions and names is where.mentions[0] else None) or (0, 1, 2)
    # Each combination of a key's values is looked up apart, which does not pay for many names.
    is_few, combinations = len(names) <= FEW_NAMES, len(slots) * (1 + (where.top_level is None))
    is_one_action = where.actions is not None and len(where.actions) == 1
    if where.actions is None and is_few:
        conditions.add(_ANY_ACTION)
    conditions.one_of("action IN ({})" if is_few or is_one_action else "+action IN ({})", where.actions)
    plus = "" if is_few or (is_one_action and combinations <= 2) else "+"
    conditions.add(f"{plus}slot IN ({', '.join(map(str, slots))}) AND {plus}top_level IN ({_levels(where)})")
    conditions.one_of("outcome IN ({})", where.outcomes)
    if where.outcomes is not None and Outcome.SUCCEEDED not in where.outcomes:
        conditions.add("outcome != 'succeeded'")  # selects the partial index
    _add_times(conditions, where)
    of_step.add("run = ?", where.span.part.run)
    _add_texts(of_step, where, [others for others in where.mentions if others is not names])
    if of_step:
        conditions.add(f"EXISTS (SELECT * FROM steps WHERE serial = mentions.serial AND {of_step})", *of_step.values)
    return conditions


def _levels(where: StepFilter) -> str:
    return "0, 1" if where.top_level is None else str(int(where.top_level))


def _add_times(conditions: Conditions, where: StepFilter) -> None:
    for sign, step in ((">", where.after), ("<", where.before)):
        if step:
            serial = "(SELECT serial FROM steps WHERE id = ?)"
            conditions.add(f"start {sign}= ? AND (start, serial) {sign} (?, {serial})", step.start, step.start, step.id)
    _add_period(conditions, where.span, "start")


def _add_texts(conditions: Conditions, where: StepFilter, mentions: Iterable[Collection[str]]) -> None:
    conditions.containing("reason", where.reason_words)
    for names in mentions:
        if len(names) <= FEW_NAMES:
            conditions.add(f"({' OR '.join(['instr(args, ?)'] * len(names)) or 'FALSE'})", *map(json.dumps, names))
