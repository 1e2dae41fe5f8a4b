"""The registry of tables of records. The budget, forgetting, export and a clock's correction all go by it."""

from collections.abc import Callable
from sqlite3 import Row
from typing import NamedTuple

from envqa.records import Record
from envqa.store import rows


class Table(NamedTuple):
    name: str
    columns: str
    read: Callable[[Row], Record]
    times: tuple[str, ...] = ("stamp",)  # a record belongs to the moment in the first of these columns
    episode: str = "episode"  # the column that names its episode, if it has one
    goes_by_time: bool = False  # a row that names no episode is forgotten with the one that was under way
    dependants: tuple[str, ...] = ()  # their `frame` column is a row's serial, and their rows go when it does
    key: str = "serial"  # orders rows of one moment
    is_large: bool = False  # so few are deleted at once

    @property
    def time(self) -> str:
        return self.times[0]


# The disk budget empties them in this order.
TABLES = {
    table.name: table
    for table in (
        Table("frames", rows.FRAME, rows.frame, goes_by_time=True, dependants=("pixels", "vectors"), is_large=True),
        Table("readings", rows.READINGS, rows.readings, ("start", "end"), episode="", goes_by_time=True),
        Table("poses", rows.POSE, rows.pose, goes_by_time=True),
        Table("notes", rows.NOTE, rows.note, ("stamp", "repeats"), episode="", goes_by_time=True),
        Table("maps", rows.MAP, rows.grid, episode="", is_large=True),
        Table("sightings", rows.SIGHTING, rows.sighting),
        Table("steps", rows.STEP, rows.step, ("start", "end")),
        Table("episodes", rows.EPISODE, rows.episode, ("start", "end", "cut"), episode="id", key="rowid"),
    )
}
