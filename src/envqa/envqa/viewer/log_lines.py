"""The robot's log, around a moment."""

from typing import Any

from envqa.records.stamps import END_OF_TIME
from envqa.store.overview import LogSearch, Overview
from envqa.viewer.focus import Focus
from envqa.viewer.parameters import Parameters

LINES_EITHER_SIDE = 60
MOST_NODES = 200
_LEVELS = {"": None, "warn": ("warn", "error", "fatal"), "error": ("error", "fatal")}


def log(memory: Overview, given: Parameters) -> dict[str, Any]:
    """`line` tells apart the lines of one stamp."""
    shown, levels = Focus.of(memory, given), _LEVELS[given.choice("level", *_LEVELS)]
    search = LogSearch(shown.span_of("notes"), given.words("search"), levels, given.text("node"))
    anchor, limit = (given.stamp("t"), given.key("line") or END_OF_TIME), LINES_EITHER_SIDE + 1
    earlier, later = (memory.log_page(search, anchor, limit, earlier=way) for way in (True, False))
    return {
        "rows": earlier[-LINES_EITHER_SIDE:] + later[:LINES_EITHER_SIDE],
        "more_before": len(earlier) == limit,
        "more_after": len(later) == limit,
    }


def nodes(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown = Focus.of(memory, given)
    part = memory.part_of(shown.episode.run) if shown.episode and shown.is_run else shown.part
    return {"names": sorted(filter(None, memory.within(part).note_sources()))[:MOST_NODES]}
