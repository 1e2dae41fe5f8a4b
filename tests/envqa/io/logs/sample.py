"""Small logs, and what a memory holds after importing them."""

from pathlib import Path
from zoneinfo import ZoneInfo

from envqa.io.importer import import_paths
from envqa.io.logs.settings import LogSettings
from envqa.records import stamps
from envqa.records.timeline import StepFilter
from envqa.store import Store

EXAMPLE = Path(__file__).parents[4] / "examples" / "ward_robot.csv"
BERLIN = ZoneInfo("Europe/Berlin")


def stamp(text):
    return stamps.from_datetime(stamps.iso_datetime(text))


def steps_of(memory):
    return list(memory.steps(StepFilter()))


def contents(memory):
    return steps_of(memory), memory.episodes()


def imported(folder, content, name="log.csv", memory=None, **settings):
    """The memory and the report. Times are Berlin's unless the settings say otherwise."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    memory = memory or Store()
    return memory, import_paths([folder / name], memory, log_settings=LogSettings(**{"timezone": BERLIN} | settings))


def causes(report):
    return [skip.why for skip in report.skipped]
