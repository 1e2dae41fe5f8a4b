"""Poses and log lines in English."""

from collections import Counter

from envqa.english.parse.query import Query
from envqa.english.parse.results import Logged, Reading
from envqa.english.render.phrasing import capital, counted, joined, moment, the, times
from envqa.records import Note, Pose
from envqa.records.points import is_odometry, point_name
from envqa.records.stamps import SECOND

_MOST_LINES = 4
_FRESH = 60 * SECOND
_LEVELS = {"warn": "a warning", "error": "an error", "fatal": "a fatal error"}


def reading_told(reading: Reading, now: int) -> str:
    """Without a full stop."""
    when = moment(reading.stamp, now)
    if isinstance(reading, Note):
        return f'{capital(when)} {reading.source or "I"} logged {_LEVELS[reading.level]}: "{reading.text}"'.strip()
    return f"{capital(when)} I was at {position(reading)}".strip()


def position(pose: Pose) -> str:
    point = the(point_name(pose.x, pose.y))
    if pose.place:
        return f"{the(pose.place)} {point}"
    return f"{point} in the odometry frame" if is_odometry(pose.frame_id) else point


def position_sentence(query: Query, pose: Pose, scope: str, now: int) -> str:
    """It says when the pose was recorded, wherever that is not the moment that was asked about."""
    when, period = moment(pose.stamp, now), query.scope.period
    if query.position:
        return f"I started at {position(pose)} {when}."
    if not scope:
        return f"I am at {position(pose)}." if now - pose.stamp < _FRESH else f"I was last at {position(pose)}, {when}."
    is_fresh = period and period.point and abs(period.point - pose.stamp) < _FRESH
    return f"I was at {position(pose)}{scope}." + f" That position was recorded {when}." * (not is_fresh)


def log_sentences(query: Query, result: Logged, scope: str, now: int) -> str:
    noun = "error" if "warn" not in query.levels else "warning"
    notes = result.lines
    if not notes:
        return f"No {noun}s were logged{scope}."
    if query.event.position or result.count == 1:
        return f"{reading_told(notes[-1], now)}."
    counts = Counter((note.text, note.source) for note in reversed(notes))
    lines = [f'"{text}" from {source}' + f" ({times(n)})" * (n > 1) for (text, source), n in counts.items()]
    total = counted(result.count, noun) + " and errors" * ("error" in query.levels and noun == "warning")
    lead = "" if len(notes) == result.count else f". Among the latest {len(notes):,}"
    return f"{total} were logged{scope}, the last {moment(notes[-1].stamp, now)}{lead}: {joined(lines, _MOST_LINES)}."
