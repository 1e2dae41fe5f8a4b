"""Stretches of time, each from its start until just before its end."""

from collections.abc import Iterable

from envqa.query.results import Stretch


def union(stretches: Iterable[Stretch], reach: int = 0) -> list[Stretch]:
    """Those that are no more than `reach` apart are joined too."""
    joined: list[Stretch] = []
    for since, until in sorted(stretches):
        if joined and since <= joined[-1][1] + reach:
            joined[-1] = joined[-1][0], max(until, joined[-1][1])
        else:
            joined.append((since, until))
    return joined


def without(stretches: list[Stretch], holes: list[Stretch]) -> list[Stretch]:
    """Both are in order, and neither overlaps itself."""
    left, at = [], 0
    for since, until in stretches:
        while at < len(holes) and holes[at][1] <= since:
            at += 1
        for start, end in holes[at:]:
            if start >= until:
                break
            left.append((since, start))
            since = end if end > since else since
        left.append((since, until))
    return [(since, until) for since, until in left if since < until]


def clipped(stretches: list[Stretch], since: int, until: int) -> list[Stretch]:
    return [(max(start, since), min(end, until)) for start, end in stretches if start < until and end > since]
