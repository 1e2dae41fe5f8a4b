"""Stretches of a timeline, and the moments at their ends."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from envqa.english.parse.results import Unknown
from envqa.records import Step
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, StepFilter


class UnanswerableError(Exception):
    """Nothing recorded could tell."""

    def __init__(self, result: Unknown) -> None:
        super().__init__(result.reason)
        self.result = result


def unknown(reason: str) -> UnanswerableError:
    return UnanswerableError(Unknown(reason=reason))


def end_of(step: Step) -> int:
    return step.start if step.end is None else step.end


def local_day(stamp: int) -> date:
    return date.fromtimestamp(stamp // SECOND)


def midnights(first: int, last: int) -> list[int]:
    """The edges of the local days, from that of the first stamp to that of the last."""
    days = range(local_day(first).toordinal(), local_day(last).toordinal() + 2)
    return [min(int(datetime.fromordinal(day).timestamp()) * SECOND, END_OF_TIME) for day in days]


@dataclass(frozen=True, slots=True)
class Window:
    """`base` is what the episode and the period leave. Anchors narrow it further, to the rest."""

    base: Span
    span: Span
    after: Step | None = None
    before: Step | None = None

    @classmethod
    def of(cls, span: Span) -> "Window":
        return cls(span, span)

    def holding(self, where: StepFilter) -> StepFilter:
        return replace(where, span=self.span, after=self.after, before=self.before)

    def narrowed(self, *, since: int | None = None, until: int | None = None, episode: str = "") -> "Window":
        span = self.span
        sinces, untils = ([s for s in pair if s is not None] for pair in ((since, span.since), (until, span.until)))
        narrow = Span(episode=episode or span.episode, since=max(sinces, default=None), until=min(untils, default=None))
        return replace(self, span=narrow)


@dataclass(frozen=True, slots=True)
class Instant:
    """The world after every step that had ended by `stamp`, and that comes before `before`. No stamp: the present."""

    episode: str | None = None
    stamp: int | None = None
    before: Step | None = None

    @property
    def past(self) -> Span:
        return Span(episode=self.episode, until=None if self.stamp is None else self.stamp + 1)
