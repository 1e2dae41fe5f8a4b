"""The lists of runs and episodes."""

from dataclasses import asdict
from typing import Any

from envqa.records import Episode
from envqa.records.names import UNNAMED
from envqa.records.timeline import Span
from envqa.store.overview import Listing, Overview
from envqa.viewer.focus import Focus
from envqa.viewer.parameters import Parameters

MOST_LISTED = 1000


def episodes(memory: Overview, given: Parameters) -> dict[str, Any]:
    whole, limit = Focus(memory), given.number("limit", 1, MOST_LISTED)

    def row(episode: Episode) -> dict[str, Any]:
        run = memory.run(episode.run)
        whose = {"robot": run.robot, "colour": whole.colour_of(run)} if run else {}
        return asdict(episode) | asdict(memory.count(Span(episode=episode.id))) | whose

    def page(listing: Listing) -> dict[str, Any]:
        ids, skipped, total = memory.find(listing, limit, given.text("around"))
        rows = [row(episode) for episode in map(memory.episode, ids) if episode]
        return {"rows": rows, "skipped": skipped, "total": total, "all": memory.find(Listing(listing.table), 1).total}

    robots = sorted({lane.robot or UNNAMED for lane in memory.lanes() if not lane.is_forgotten})
    pages: dict[str, Any] = {listing.table: page(listing) for listing in _listings(memory, given)}
    return {"robots": robots, "has_several_runs": whole.has_several_runs, **pages}


def beside(memory: Overview, given: Parameters) -> dict[str, str] | None:
    """The next in the same list. All of memory stands above the newest."""
    shown, newer = Focus.of(memory, given), given.choice("way", "newer", "older") == "newer"
    of_episodes, of_runs = _listings(memory, given)
    if not shown.episode:
        found = (
            None if newer else memory.beside(of_episodes, "", newer=False) or memory.beside(of_runs, "", newer=False)
        )
        return {"episode": found} if found else None
    found = memory.beside(of_runs if shown.is_run else of_episodes, shown.episode.id, newer=newer)
    return {"episode": found or ""} if found or newer else None


def _listings(memory: Overview, given: Parameters) -> tuple[Listing, Listing]:
    words, part = given.words("search"), Focus(memory, robot=given.text("robot")).part
    return Listing("episodes", words, part), Listing("runs", words, part)
