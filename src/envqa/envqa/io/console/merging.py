"""The entries of one run's files, each once and in the order of time."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from envqa.io.console.entries import read_entries
from envqa.io.console.finding import ROSOUT_LOG
from envqa.io.console.lines import WARN, Line
from envqa.io.console.timing import Timing
from envqa.io.logs.settings import LogSettings
from envqa.io.skipped import Skipped
from envqa.records.stamps import has_date

_NO_TIMES = "its lines have no times; read the launch's folder in ~/.ros/log, or put {time} in the console's format"
_OTHER_CLOCK = "its times have dates, while those of rosout.log are simulated; import it by itself"
_DECODER = msgspec.msgpack.Decoder(Line)
# A line that one file has twice happened twice. Of a line that several files have, the best timed copy is taken.
_MERGED = """
    WITH counted AS (
        SELECT *, rowid AS at, row_number() OVER (PARTITION BY file, key ORDER BY rowid) AS nth FROM entries
    ), ranked AS (
        SELECT *, row_number() OVER (PARTITION BY key, nth ORDER BY heard DESC, length(text) DESC, at) AS r
        FROM counted
    )
    SELECT stamp, level, name, host, logged, text FROM ranked WHERE r = 1 ORDER BY stamp, at
"""


class Entry(NamedTuple):
    stamp: int
    level: int
    name: str
    host: str
    is_logged: bool
    text: str


class Merged:
    """In a temporary database, which spills to disk."""

    def __init__(self, settings: LogSettings, damage: Skipped) -> None:
        self._settings, self._damage = settings, damage
        self._db = sqlite3.connect("")
        self._db.executescript("""
            CREATE TABLE lines (number INTEGER PRIMARY KEY, data);
            CREATE TABLE entries (file, key, heard, stamp, level, name, host, logged, text);
        """)
        self._files = 0
        self._has_rosout = self._is_simulated = False

    def close(self) -> None:
        self._db.close()

    def add(self, file: Path) -> None:
        """The leading file comes first."""
        timing = Timing(self._settings.timezone)
        self._db.execute("DELETE FROM lines")
        try:
            found = read_entries(file, self._settings, self._damage)
            self._db.executemany("INSERT INTO lines VALUES (?, ?)", ((n, msgspec.msgpack.encode(e)) for n, e in found))
        except (OSError, UnicodeError) as error:
            self._damage.add(str(file), getattr(error, "strerror", None) or str(error))
        is_of_use = False
        for line in self._lines():
            timing.survey(line)
            is_of_use |= line.is_logged or (line.level or 0) >= WARN or not self._files
        if timing.begin():
            self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", self._rows(file, timing))
        elif is_of_use:
            self._damage.add(str(file), _NO_TIMES)
        if file.name == ROSOUT_LOG and not self._files:
            (last,) = self._db.execute("SELECT max(stamp) FROM entries").fetchone()
            self._has_rosout, self._is_simulated = bool(last), bool(last) and not has_date(last)
        self._files += 1

    def __iter__(self) -> Iterator[Entry]:
        alone = "SELECT stamp, level, name, host, logged, text FROM entries ORDER BY stamp, rowid"
        return map(Entry._make, self._db.execute(_MERGED if self._files > 1 else alone))

    def span(self) -> tuple[int, int] | None:
        first, last = self._db.execute("SELECT min(stamp), max(stamp) FROM entries").fetchone()
        return (first, last) if first else None

    def navigators(self) -> set[tuple[str, str]]:
        """Their hosts and their names."""
        return set(
            self._db.execute("SELECT DISTINCT host, name FROM entries WHERE logged AND name LIKE '%bt_navigator'")
        )

    def _lines(self) -> Iterator[Line]:
        return (_DECODER.decode(data) for (data,) in self._db.execute("SELECT data FROM lines ORDER BY number"))

    def _rows(self, file: Path, timing: Timing) -> Iterator[tuple[object, ...]]:
        for line in self._lines():
            stamp = timing.stamp(line)
            if self._has_rosout and line.is_logged and not file.name.startswith(ROSOUT_LOG):
                continue  # rosout.log has it too, under another time
            if self._is_simulated and has_date(stamp):
                if (line.level or 0) >= WARN:
                    self._damage.add(str(file), _OTHER_CLOCK)
                continue
            first_line = line.text.strip().partition("\n")[0][:200]
            key = f"{line.stamp and (line.stamp, line.name)} {line.level} {first_line}"
            yield self._files, key, bool(line.heard), stamp, line.level, line.name, line.host, line.is_logged, line.text
