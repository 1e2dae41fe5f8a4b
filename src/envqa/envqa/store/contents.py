"""Everything that a memory holds, as records that can be written into another."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

from envqa.records import Coverage, Episode, Record, Run
from envqa.records.readings import outside
from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Span
from envqa.records.types import Loss, Shows, time_of
from envqa.store.conditions import within
from envqa.store.store import Store
from envqa.store.tables import TABLES, Table


def records_in(memory: Store, episode: Episode | None = None) -> Iterator[Record]:
    """The runs and their coverage, and then the rest in order of time."""
    run = episode and memory.run(episode.run)
    if run and episode and run.id == episode.id:
        span, episode = Span(part=memory.part_of(run.run)), None
    else:
        span = Span(episode=episode.id) if episode else Span()
    for each in memory.runs(span):
        if each.id:
            yield from _account(memory, each, episode)
    yield from heapq.merge(*(_read(memory, table, span, episode) for table in reversed(TABLES.values())), key=time_of)


def _account(memory: Store, run: Run, episode: Episode | None) -> Iterator[Run | Coverage]:
    if episode:
        run = replace(run, start=episode.start, end=max(episode.start, run.end if episode.end is None else episode.end))
    yield run
    span = Span(since=run.start, until=run.end + 1, part=memory.part_of(run.run))
    for number, stretch in enumerate(memory.coverage(span, {*memory.shown(), *Shows} - {Shows.FRAMES})):
        stretch = replace(stretch, number=number) if stretch.loss is Loss.FORGOTTEN else stretch
        yield replace(stretch, start=max(stretch.start, run.start), end=min(stretch.end, run.end), run=run.run)
    for stretch in memory.coverage(span, [Shows.FRAMES]):
        if stretch.shows == Shows.FRAMES:
            yield replace(stretch, start=max(stretch.start, run.start), end=min(stretch.end, run.end))


def _read(memory: Store, table: Table, span: Span, episode: Episode | None) -> Iterator[Record]:
    if episode and table.name == "maps":
        return filter(None, [memory.map(span)])
    if episode and table.name == "readings":
        blocks = (block for signal in memory.signals() for block in memory.readings(signal, span))
        parts = (part for block in blocks for part in outside(block, -END_OF_TIME, episode.start))
        until = END_OF_TIME if episode.end is None else episode.end + 1
        return iter(sorted((left for part in parts for left in outside(part, until, END_OF_TIME)), key=time_of))
    if episode and not table.episode:
        until = END_OF_TIME if episode.end is None else episode.end + 1
        span = Span(since=episode.start, until=until, part=memory.part_of(episode.run))
    where = within(span, table.time, table.episode)
    # An episode that only its steps name comes back with them, and as a record it would also claim frames and poses.
    where.add("announced" if table.name == "episodes" else "TRUE")
    statement = f"SELECT {table.columns} FROM {table.name} WHERE {where} ORDER BY {table.time}, {table.key}"
    return map(table.read, memory.connection.execute(statement, where.values))
