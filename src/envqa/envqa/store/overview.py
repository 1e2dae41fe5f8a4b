"""A memory seen from afar: counts, extents and samples, whose size does not grow with the memory's."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from envqa.records import Pose
from envqa.records.timeline import Span
from envqa.store import rows
from envqa.store.conditions import within
from envqa.store.store import Store
from envqa.store.tables import TABLES

_TIME_COLUMNS = {name: TABLES[name].time for name in ("steps", "frames", "poses", "sightings")}
_FAILED = "outcome != 'succeeded' AND outcome = 'failed' AND parent_id = ''"  # the first part selects the partial index
_EXTREMES = ("min", "max")
_ENDS_SAMPLED = 100


@dataclass(frozen=True, slots=True)
class StepCount:
    """Of top-level steps."""

    steps: int
    failed: int


@dataclass(frozen=True, slots=True)
class FrameHeader:
    id: str
    stamp: int
    camera: str
    episode: str


class Overview(Store):
    """Read-only. Without a path, it is empty."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path, writable=path is None)

    def data_version(self) -> int:
        """Changes when any other connection commits. It means nothing to another connection."""
        return int(self._value("PRAGMA data_version"))

    def find_episodes(self, words: str, limit: int) -> tuple[list[str], int]:
        """The ids of the latest episodes whose task, label, scene or id has every word, and how many there are."""
        values = words.split()
        has_word = "instr(lower(task || ' ' || label || ' ' || scene || ' ' || id), lower(?))"
        matches = " AND ".join([has_word] * len(values)) or "TRUE"
        statement = f"SELECT id FROM episodes WHERE {matches} ORDER BY recency DESC, rowid DESC LIMIT ?"
        ids = [row["id"] for row in self._db.execute(statement, (*values, limit))]
        return ids, self._value(f"SELECT count(*) FROM episodes WHERE {matches}", *values)

    def holds(self, table: str, span: Span) -> bool:
        where, values = self._within(span, table)
        return bool(self._value(f"SELECT EXISTS (SELECT * FROM {table} WHERE {where})", *values))

    def extent(self, span: Span) -> tuple[int, int] | None:
        """The first and last stamps of the span's steps, sightings, frames and poses."""
        found = []
        for table, column in _TIME_COLUMNS.items():
            where, values = self._within(span, table)
            found += [self._value(f"SELECT {end}({column}) FROM {table} WHERE {where}", *values) for end in _EXTREMES]
        where, values = self._within(span, "steps")
        last_steps = f'SELECT "end" FROM steps WHERE {where} ORDER BY start DESC LIMIT {_ENDS_SAMPLED}'
        found.append(self._value(f'SELECT max("end") FROM ({last_steps})', *values))
        stamps = [stamp for stamp in found if stamp is not None]
        return (min(stamps), max(stamps)) if stamps else None

    def count(self, span: Span) -> StepCount:
        where, values = self._within(span, "steps")
        # Where no step has a parent, an index alone gives the count.
        nested = self._value("SELECT EXISTS (SELECT * FROM steps WHERE parent_id != '')")
        top_level = "parent_id = ''" if nested else "TRUE"
        steps = self._value(f"SELECT count(*) FROM steps WHERE {where} AND {top_level}", *values)
        failed = self._value(f"SELECT count(*) FROM steps WHERE {where} AND {_FAILED}", *values)
        return StepCount(steps, failed)

    def histogram(self, episode: str | None, edges: list[int]) -> list[StepCount]:
        """The steps that start between each edge and the next."""
        return [self.count(Span(episode=episode, since=since, until=until)) for since, until in pairwise(edges)]

    def cameras(self, span: Span) -> list[str]:
        """Those heard at either end of the span. Every camera's first frame is kept, and no index has their names."""
        where, values = self._within(span, "frames")
        ends = (f"SELECT camera FROM frames WHERE {where} ORDER BY stamp {way} LIMIT ?" for way in ("ASC", "DESC"))
        return sorted({row["camera"] for end in ends for row in self._db.execute(end, (*values, _ENDS_SAMPLED))})

    def frame_header(self, span: Span, camera: str, *, last: bool) -> FrameHeader | None:
        """The camera's first or last frame in the span."""
        where, values = self._within(span, "frames")
        statement = (
            f"SELECT id, stamp, camera, episode FROM frames WHERE {where} AND camera = ? "
            f"ORDER BY stamp {'DESC' if last else 'ASC'} LIMIT 1"
        )
        row = self._db.execute(statement, (*values, camera)).fetchone()
        return FrameHeader(**row) if row else None

    def pose_frame(self, span: Span) -> str | None:
        """The coordinate frame in which to draw the span: `map` if its last poses have that, as odometry drifts."""
        names = [pose.frame_id for pose in self.poses(span, newest_first=True, limit=_ENDS_SAMPLED)]
        return "map" if "map" in names else next(iter(names), None)

    def last_pose(self, span: Span, frame_id: str) -> Pose | None:
        return self._pose(span, frame_id, "DESC", 0)

    def sampled_poses(self, span: Span, frame_id: str, most: int) -> tuple[list[Pose], int]:
        """Every nth pose and the last, and n. Poses are kept by movement, so these are spread along the path."""
        where, values = self._within(span, "poses")
        total = self._value(f"SELECT count(*) FROM poses WHERE {where} AND frame_id = ?", *values, frame_id)
        stride = max(1, -(-total // most))
        poses = []
        pose = self._pose(span, frame_id, "ASC", 0)
        while pose:
            poses.append(pose)
            rest = replace(span, since=pose.stamp + 1)
            pose = self._pose(rest, frame_id, "ASC", stride - 1)
        if (last := self.last_pose(span, frame_id)) and last != poses[-1]:
            poses.append(last)
        return poses, stride

    def jumps(self, span: Span) -> list[int]:
        """The stamps of the poses to which the way was not seen."""
        where, values = self._within(span, "poses")
        statement = f"SELECT stamp FROM poses WHERE {where} AND jumped ORDER BY stamp"
        return [row["stamp"] for row in self._db.execute(statement, values)]

    def _pose(self, span: Span, frame_id: str, way: str, skipped: int) -> Pose | None:
        where, values = self._within(span, "poses")
        # The inner query passes over poses in an index, without reading them.
        found = f"SELECT serial FROM poses WHERE {where} AND frame_id = ? ORDER BY stamp {way} LIMIT 1 OFFSET ?"
        statement = f"SELECT {rows.POSE} FROM poses WHERE serial = ({found})"
        row = self._db.execute(statement, (*values, frame_id, skipped)).fetchone()
        return rows.pose(row) if row else None

    def _value(self, statement: str, *values: Any) -> Any:
        return self._db.execute(statement, values).fetchone()[0]

    def _within(self, span: Span, table: str) -> tuple[str, list[Any]]:
        conditions = within(self._placed(span), _TIME_COLUMNS[table])
        return str(conditions), conditions.values
