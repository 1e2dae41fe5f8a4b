"""Steps and tasks as the table of totals counts them, and how their changes get there."""

import sqlite3
from typing import NamedTuple

from envqa.store.conditions import RUN_OUTCOME
from envqa.store.rows import RUN_LENGTH
from envqa.store.schema import QUARTER

WIDTHS: tuple[int, ...] = (96 * QUARTER, 4 * QUARTER, QUARTER)  # of the buckets
ALL_NAMES = "x''"  # the name of the rows that add up all names. No text is equal to it.


class Tallied(NamedTuple):
    """The kind of its names, and SQL for one row of its table."""

    kind: str
    table: str
    name: str
    top_level: str
    outcome: str
    length: str  # NULL without a clock or an end

    def change(self, rows: str, sign: str = "+") -> str:
        """A statement that notes the rows as added or removed."""
        return (
            f"INSERT INTO changes SELECT '{self.kind}', lane, {self.name}, {floor('start', QUARTER)}, "
            f"{self.top_level}, {self.outcome}, {sign}count(*), {sign}total({self.length}), min({self.length}), "
            f"max({self.length}) FROM {rows} GROUP BY 4, 2, 3, 5, 6, {self.length} IS NULL"
        )


STEPS = Tallied("action", "steps", "action", "(parent_id = '')", "outcome", 'iif(start >= 0, "end" - start, NULL)')
TASKS = Tallied("task", "episodes", "task", "(TRUE)", RUN_OUTCOME, RUN_LENGTH)


def floor(stamp: str, width: int | str) -> str:
    return f"({stamp} - ({stamp} % {width} + {width}) % {width})"


_NET = """
SELECT kind, lane, name, quarter, top_level, outcome, sum(count) AS count, total(duration) AS duration,
    shortest, longest
FROM changes GROUP BY quarter, kind, lane, name, top_level, outcome, shortest, longest HAVING sum(count) != 0
"""
ADD_CHANGES = f"""
WITH widths (width) AS (VALUES {", ".join(f"({width})" for width in WIDTHS)}), sums (is_all) AS (VALUES (0), (1))
INSERT INTO totals
SELECT kind, width, lane, iif(is_all, {ALL_NAMES}, name), {floor("quarter", "width")}, top_level, outcome,
    count, count * (longest NOT NULL), duration, iif(count > 0, shortest, NULL), iif(count > 0, longest, NULL)
FROM ({_NET}) CROSS JOIN widths CROSS JOIN sums WHERE TRUE
ON CONFLICT DO UPDATE SET
    count = count + excluded.count, timed = timed + excluded.timed, duration = duration + excluded.duration,
    shortest = coalesce(min(shortest, excluded.shortest), shortest, excluded.shortest),
    longest = coalesce(max(longest, excluded.longest), longest, excluded.longest)
"""
_REMOVED = f"""
SELECT kind, lane, name, quarter, top_level, outcome, min(shortest), max(longest) FROM ({_NET}) WHERE count < 0
GROUP BY 1, 2, 3, 4, 5, 6
"""
_ALIKE = "kind = :kind AND lane = :lane AND name = :name AND top_level = :top_level AND outcome = :outcome"
_SAME = f"{_ALIKE} AND width = :width AND bucket = :bucket"


def settle(db: sqlite3.Connection) -> None:
    """Adds the changes to the totals. Whoever changes steps or episodes calls it before committing."""
    is_changed, has_removed = db.execute("SELECT count(*), min(count) < 0 FROM changes").fetchone()
    if is_changed:
        db.execute(ADD_CHANGES)
        for row in db.execute(_REMOVED).fetchall() if has_removed else ():
            _mend(db, *row)
        db.execute("DELETE FROM changes")


def _mend(
    db: sqlite3.Connection,
    kind: str,
    lane: int,
    name: str,
    quarter: int,
    top_level: int,
    outcome: str,
    shortest: int | None,
    longest: int | None,
) -> None:
    """An extreme that has gone is found again: a quarter's among its rows, and a wider bucket's among the narrower."""
    of = STEPS if kind == STEPS.kind else TASKS
    extremes = (
        f"SELECT min({of.length}), max({of.length}) FROM {of.table} WHERE start >= :bucket AND start < :until "
        f"AND +lane = :lane AND :name IN ({of.name}, {ALL_NAMES}) AND +{of.top_level} = :top_level "
        f"AND +{of.outcome} = :outcome"
    )
    alike = {"kind": kind, "lane": lane, "top_level": top_level, "outcome": outcome, "least": shortest, "most": longest}
    for width in reversed(WIDTHS):
        bucket = {"width": width, "bucket": quarter - quarter % width, "until": quarter - quarter % width + width}
        keys = [alike | bucket | {"name": each} for each in (name, b"")]
        db.executemany(f"DELETE FROM totals WHERE {_SAME} AND count = 0", keys)
        if longest is not None:
            was_extreme = "(shortest >= :least OR longest <= :most)"
            db.executemany(
                f"UPDATE totals SET (shortest, longest) = ({extremes}) WHERE {_SAME} AND {was_extreme}", keys
            )
        extremes = (
            f"SELECT min(shortest), max(longest) FROM totals WHERE {_ALIKE} AND width = {width} "
            "AND bucket >= :bucket AND bucket < :until"
        )
