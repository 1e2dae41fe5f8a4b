"""Where forgetting and the disk budget have left gaps."""

import sqlite3

from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Loss, Span

# An episode that is known only from its steps has shrunk to those that are left, so it may have reached its neighbours.
_EXTENT = """
SELECT CASE WHEN announced THEN start ELSE (SELECT max(start) FROM steps WHERE start < episodes.start) END,
       CASE WHEN announced THEN "end" + 1 ELSE (SELECT min(start) FROM steps WHERE start > episodes."end") END
FROM episodes WHERE id = ?
"""
_OVERLAPS = "since < :until AND until > :since"


def loss_in(db: sqlite3.Connection, span: Span, kind: str) -> Loss | None:
    if not db.execute("SELECT 1 FROM forgotten UNION ALL SELECT 1 FROM dropped LIMIT 1").fetchone():
        return None
    first, last = (span.episode and db.execute(_EXTENT, (span.episode,)).fetchone()) or (None, None)
    values = {
        "since": max(stamp for stamp in (span.since, first, -END_OF_TIME) if stamp is not None),
        "until": min(stamp for stamp in (span.until, last, END_OF_TIME) if stamp is not None),
        "kind": kind,
        "episode": span.episode,
    }
    # One episode loses nothing when another is forgotten.
    forgotten = (
        "SELECT 1 FROM forgotten WHERE (camera IS NULL OR :kind = 'frames') "
        f"AND (episode IS NULL OR :episode IS NULL) AND {_OVERLAPS}"
    )
    if db.execute(forgotten, values).fetchone():
        return Loss.FORGOTTEN
    dropped = db.execute(f"SELECT 1 FROM dropped WHERE kind = :kind AND {_OVERLAPS}", values).fetchone()
    return Loss.DROPPED if dropped else None
