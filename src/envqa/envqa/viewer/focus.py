"""What the page is looking at: one episode, or all of memory."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace
from werkzeug.exceptions import NotFound

from envqa.records import Episode, stamps
from envqa.records.timeline import Span
from envqa.store.overview import Overview


@dataclass(frozen=True)
class Focus:
    memory: Overview
    episode: Episode | None

    @classmethod
    def named(cls, memory: Overview, name: str) -> "Focus":
        """An id, a label or `latest`; empty for all of memory."""
        episode = memory.episode(name) if name else None
        if name and episode is None:
            raise NotFound(f"This memory has no episode {name!r:.100}.")
        return cls(memory, episode)

    @classmethod
    def opening(cls, memory: Overview) -> "Focus":
        """The latest episode if there is something to watch in it, or if it lies on no timeline. Else everything."""
        latest = cls(memory, memory.episode("latest"))
        if latest.episode and stamps.has_clock(latest.episode.start):
            moved_on = memory.holds("steps", Span(episode="", since=latest.episode.start))
            if moved_on or not memory.holds("frames", latest.span_of("frames")):
                return cls(memory, None)
        return latest

    @cached_property
    def span(self) -> Span:
        """Records without a clock cannot share a timeline with those that have one."""
        if self.episode:
            return Span(episode=self.episode.id)
        mixed = self.memory.extent(Span(until=0)) and self.memory.extent(Span(since=0))
        return Span(since=0) if mixed else Span()

    @cached_property
    def extent(self) -> tuple[int, int] | None:
        """The first and the last stamp."""
        known = [*(self.memory.extent(self.span) or ())]
        if self.episode:
            known += [stamp for stamp in (self.episode.start, self.episode.end) if stamp is not None]
        return (min(known), max(known)) if known else None

    def span_of(self, table: str) -> Span:
        """Frames and poses belong to no episode where the robot names its episodes only in its steps."""
        if self.episode and self.extent and not self.memory.holds(table, self.span):
            return Span(episode="", since=self.extent[0], until=self.extent[1] + 1)
        return self.span


def narrowed(span: Span, *, since: int | None = None, until: int | None = None) -> Span:
    starts = [stamp for stamp in (span.since, since) if stamp is not None]
    ends = [stamp for stamp in (span.until, until) if stamp is not None]
    return replace(span, since=max(starts, default=None), until=min(ends, default=None))
