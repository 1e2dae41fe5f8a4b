"""Stretches of a timeline, and the moments at their ends."""

from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from envqa.query.results import Item
from envqa.records import Step
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, StepFilter


def local_day(stamp: int) -> date:
    return date.fromtimestamp(stamp // SECOND)


def midnights(first: int, last: int) -> list[int]:
    """The edges of the local days, from that of the first stamp to that of the last."""
    days = range(local_day(first).toordinal(), local_day(last).toordinal() + 2)
    return [min(int(datetime.fromordinal(day).timestamp()) * SECOND, END_OF_TIME) for day in days]


def as_step(item: Item | None) -> Step | None:
    """A task's run is no stored step."""
    return item if type(item) is Step else None


class Window(Struct, frozen=True):
    """A scope, with its anchors found. `base` is what the episode and the period leave, and `span` what they do."""

    base: Span
    span: Span
    now: int
    after: Item | None = None
    before: Item | None = None
    during: Item | None = None
    nearest: Step | None = None  # the very next step, where the scope reaches no further

    @property
    def anchors(self) -> tuple[Item, ...]:
        return tuple(filter(None, (self.after, self.before, self.during)))

    def holding(self, where: StepFilter) -> StepFilter:
        return replace(where, span=self.span, after=as_step(self.after), before=as_step(self.before))

    def of_stamps(self, *, with_edge: bool) -> Span:
        """For records other than steps. What is seen as a step starts shows the world before it."""
        step = as_step(self.before)
        return self.narrowed(until=step.start + with_edge).span if step else self.span

    def over(self, span: Span) -> "Window":
        return Window(span, span, self.now)

    def narrowed(self, *, since: int | None = None, until: int | None = None, episode: str = "") -> "Window":
        span = self.span
        sinces, untils = ([s for s in pair if s is not None] for pair in ((since, span.since), (until, span.until)))
        narrow = replace(
            span, episode=episode or span.episode, since=max(sinces, default=None), until=min(untils, default=None)
        )
        return replace(self, span=narrow)


class Instant(Struct, frozen=True):
    """The world after every step that had ended by `stamp`, and that comes before `before`. No stamp: the present."""

    episode: str | None = None
    stamp: int | None = None
    before: Step | None = None

    @property
    def past(self) -> Span:
        return Span(episode=self.episode, until=None if self.stamp is None else self.stamp + 1)
