"""Which of several records "the second" or "the last" is."""

from envqa.english.parse.tree import Event
from envqa.query.queries import Pick

LAST = Pick("last")


def pick_at(position: int, count: int = 1) -> Pick:
    return Pick("first" if position > 0 else "last", count, abs(position) - 1)


def usual_position(event: Event) -> int:
    """A threshold is crossed when it first is."""
    return 1 if event.gauge and not (event.gauge.values or event.gauge.frame.activity) else -1
