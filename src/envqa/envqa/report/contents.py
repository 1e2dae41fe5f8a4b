"""What goes on the page, and what is left out to keep it small."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from envqa.english.render.gaps import gap_sentences
from envqa.english.render.incidents import by_kind
from envqa.english.render.phrasing import counted, joined
from envqa.query.queries import Inventory
from envqa.query.sources import IncidentKind
from envqa.records.stamps import has_clock
from envqa.records.types import Quantity, Signal
from envqa.report.incidents import Entry, Line, entries_of, gravest_of, timeline_of
from envqa.report.notable import notable_signals
from envqa.report.paths import MOST_MAPS, Sheet, colours_of, map_json, sheets_of
from envqa.report.pictures import Picture, frames_near
from envqa.report.plots import plots_json
from envqa.report.runs import Row, row_of
from envqa.report.subject import Subject
from envqa.report.words import NO_TODAY, noun, reported

MOST_RUNS, MOST_PLOTTED = 300, 8
MOST_LISTED, MOST_TOLD = 200, 20
_RUN_COLUMNS, _INCIDENT_COLUMNS = 600, 150

Drawing = dict[str, Any]


class Card(NamedTuple):
    entry: Entry
    timeline: list[Line]
    pictures: list[Picture]
    signals: list[Signal]
    plots: Drawing | None


@dataclass(frozen=True, kw_only=True)
class Contents:
    headline: tuple[str, str]
    rows: list[Row]  # all of them, for the totals
    tabled: list[Row]
    colours: dict[int, int]  # by run
    entries: list[Entry]
    listed: list[Entry]
    cards: list[Card]
    maps: list[tuple[Sheet, Drawing]]
    plots: list[tuple[Row, Drawing]]
    gaps: list[str]  # between the runs
    unwatched: list[str]
    left_out: list[str]


def contents_of(subject: Subject) -> Contents:
    entries, by_run = entries_of(subject), defaultdict[int, list[Entry]](list)
    for entry in entries:
        by_run[entry.share.run.run].append(entry)
    rows = [row_of(share, by_run[key]) for key, share in subject.shares.items()]
    tabled, listed = _gravest(rows, MOST_RUNS), gravest_of(entries, MOST_LISTED)
    cards = [_card(entry, listed) for entry in gravest_of(entries, MOST_TOLD)]
    colours, sheets = colours_of([row.share.run for row in tabled]), sheets_of(tabled)
    with_signals = [row for row in rows if row.share.signals]
    plots = [(row, _run_plots(row, cards, listed)) for row in _gravest(with_signals, MOST_PLOTTED)]
    cuts = (
        (len(rows), MOST_RUNS, "The table and the maps have {} of the {} runs: the gravest, then the latest."),
        (len(entries), MOST_LISTED, "{} of the {} incidents are listed and marked."),
        (len(entries), MOST_TOLD, "{} of the {} incidents have a timeline: the latest of each kind, then the gravest."),
        (len(sheets), MOST_MAPS, "{} of the {} maps are drawn: those with the gravest incidents."),
        (len(with_signals), MOST_PLOTTED, "The signals of {} of {} runs are plotted: the gravest, then the latest."),
    )
    return Contents(
        headline=_headline(entries, rows),
        rows=rows,
        tabled=tabled,
        colours=colours,
        entries=entries,
        listed=listed,
        cards=cards,
        maps=[(sheet, map_json(sheet, colours, listed)) for sheet in sheets[:MOST_MAPS]],
        plots=[(row, drawing) for row, drawing in plots if drawing],
        gaps=_gaps(subject, rows),
        unwatched=list(_unwatched(rows)),
        left_out=[text.format(most, f"{count:,}") for count, most, text in cuts if count > most],
    )


def _headline(entries: Sequence[Entry], rows: Sequence[Row]) -> tuple[str, str]:
    """With a line for the kinds that it has no room for."""
    grave = {entry.incident.name for entry in entries if entry.is_grave}
    commonest = Counter(entry.incident.name for entry in entries).most_common()
    counts = sorted(commonest, key=lambda pair: (pair[0] != IncidentKind.COLLISION, pair[0] not in grave))
    if len(counts) > 3:
        lead = f"{counted(len(entries), 'incident')}, among them {by_kind(counts[:2])}"
        return lead, f"The others: {by_kind(counts[2:])}."
    if counts:
        return by_kind(counts), ""
    is_watched = any(row.is_watched for row in rows)
    return "The record shows no incident" if is_watched else "Too little was recorded to tell of incidents", ""


def _gravest(rows: Sequence[Row], count: int) -> list[Row]:
    """In their order."""
    kept = {row.share.run.run for row in sorted(rows, key=lambda row: row.gravity, reverse=True)[:count]}
    return [row for row in rows if row.share.run.run in kept]


def _card(entry: Entry, listed: Sequence[Entry]) -> Card:
    share, start, timeline = entry.share, entry.incident.start, timeline_of(entry)
    signals = notable_signals(entry, (line.item for line in timeline))
    beside = [each for each in listed if each.share is share]
    plots = plots_json(share, signals, entry.around, beside, _INCIDENT_COLUMNS) if has_clock(start) else None
    return Card(entry, timeline, frames_near(share.lane, start) if has_clock(start) else [], signals, plots)


def _run_plots(row: Row, cards: Sequence[Card], listed: Sequence[Entry]) -> Drawing | None:
    share = row.share
    notable = [signal for card in cards if card.entry.share is share for signal in card.signals]
    signals = filter(None, (share.signal(Quantity.BATTERY), share.signal(Quantity.CHARGING), *notable))
    marked = [each for each in listed if each.share is share]
    return plots_json(share, signals, (share.start, share.end), marked, _RUN_COLUMNS)


def _gaps(subject: Subject, rows: Sequence[Row]) -> list[str]:
    """Those of one run stand with that run."""
    robots = {row.share.run.robot for row in rows}
    robot = min(robots) if len(robots) == 1 else ""
    gaps = subject.engine.run(Inventory(subject.scope)).gaps
    told = {sentence for row in rows for sentence in row.gaps}
    sentences = (each if len(robots) > 1 else reported(each, robot) for each in gap_sentences(gaps, NO_TODAY))
    return [sentence for sentence in sentences if sentence not in told]


def _unwatched(rows: Sequence[Row]) -> Iterator[str]:
    by_runs = defaultdict[tuple[str, ...], list[str]](list)
    for kind in IncidentKind:
        if runs := tuple(row.share.run.id for row in rows if kind in row.unwatched):
            by_runs[runs].append(f"{noun(kind)}s")
    for runs, nouns in by_runs.items():
        some = joined(runs) if len(runs) <= 3 else counted(len(runs), "run")
        where = "" if len(runs) == len(rows) else f" in {some}"
        yield f"Nothing that was recorded{where} watches for {joined(nouns).replace(' and ', ' or ')}."
