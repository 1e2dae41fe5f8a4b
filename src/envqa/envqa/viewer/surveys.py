"""Replies about a stretch of time. Each has a bounded size, however much the memory holds."""

import math
from bisect import bisect
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from msgspec import structs

from envqa.records import InputError, Outcome, Pose, Step
from envqa.records.timeline import WHOLE, Part, Span, StepFilter
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.moments import frame_at, log_lines, shown_at
from envqa.viewer.parameters import Parameters

MOST_EPISODES = 1000
MOST_SEARCH_CHARACTERS = 200
MOST_BARS = 400  # with more steps in view, the timeline gets their counts
MOST_CHILD_BARS = 800
MOST_POSES = 1500
MOST_STOPS = 60
_LEAST_JOURNEY = 0.3  # metres
_MOST_JOINED_STRIDE = 50  # poses any further apart say nothing of the way between them


def episodes(memory: Overview, given: Parameters) -> dict[str, Any]:
    if len(search := given.text("search")) > MOST_SEARCH_CHARACTERS:
        raise InputError(f"a search may have {MOST_SEARCH_CHARACTERS} characters")
    ids, total = memory.find_episodes(search, given.number("limit", 1, MOST_EPISODES))
    rows = [asdict(episode) | asdict(memory.count(Span(episode=id))) for id in ids if (episode := memory.episode(id))]
    return {"rows": rows, "total": total}


def scope(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown = Focus.named(memory, given.text("episode")) if "episode" in given else Focus.opening(memory)
    since, until = shown.extent or (None, None)
    return {
        "id": shown.episode.id if shown.episode else "",
        "episode": shown.episode,
        "since": since,
        "until": until,
        **asdict(memory.count(shown.span)),
        "cameras": memory.cameras(shown.span_of("frames")),
        "has_poses": memory.holds("poses", shown.span_of("poses")),
        "has_sightings": memory.holds("sightings", shown.span),
        "has_notes": bool(log_lines(memory, shown.span)),
        "omits_unclocked": shown.span.since == 0,
    }


def timeline(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown = Focus.named(memory, given.text("episode"))
    since, until = _window(given)
    reply: dict[str, Any] = {"film": _film(shown, given.text("camera"), since, until, given.number("film", 0, 64))}
    span = narrowed(shown.span, since=since, until=until)
    steps = list(memory.steps(StepFilter(span=span, top_level=True), limit=MOST_BARS + 1))
    if len(steps) > MOST_BARS:
        edges = _edges(since, until, given.number("buckets", 1, 1000))
        counts = zip(pairwise(edges), memory.histogram(span.episode, edges), strict=True)
        return reply | {"buckets": [{"since": a, "until": b, **asdict(count)} for (a, b), count in counts]}
    earlier = memory.steps(StepFilter(span=narrowed(shown.span, until=since)), newest_first=True, limit=MOST_BARS)
    under_way = [step for step in earlier if step.end is None or step.end >= since][::-1]
    children = list(memory.steps(StepFilter(span=span, top_level=False), limit=MOST_CHILD_BARS + 1))
    return reply | {"steps": under_way + steps + (children if len(children) <= MOST_CHILD_BARS else [])}


def path(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown = Focus.named(memory, given.text("episode"))
    since, until = _window(given)
    poses = shown.span_of("poses")
    # Two robots' paths, or two runs' of the same time, would be drawn as one. The latest to move is shown.
    last = next(memory.poses(narrowed(poses, since=since, until=until), newest_first=True, limit=1), None)
    lane = Part((memory.lane_of(last.run),)) if last and len(memory.lanes()) > 1 else WHOLE
    poses = structs.replace(poses, part=lane)
    frame_id = memory.pose_frame(poses) or ""
    in_view = narrowed(poses, since=since, until=until)
    points, stride = memory.sampled_poses(in_view, frame_id, MOST_POSES)
    joined = stride <= _MOST_JOINED_STRIDE
    jumps = memory.jumps(in_view) if joined else []

    def follows(before: Pose, pose: Pose) -> bool:
        jumped = bisect(jumps, before.stamp) != bisect(jumps, pose.stamp)
        return joined and not jumped and (before.episode == pose.episode or _apart(before, pose) < _LEAST_JOURNEY)

    def stop(step: Step) -> dict[str, Any] | None:
        start, end = (memory.last_pose(narrowed(poses, until=t + 1), frame_id) for t in (step.start, shown_at(step)))
        if end and (step.outcome is Outcome.FAILED or (start and _apart(start, end) >= _LEAST_JOURNEY)):
            return {"step": step, "x": end.x, "y": end.y, "place": end.place}
        return None

    span = structs.replace(narrowed(shown.span, since=since, until=until), part=lane)
    steps = list(memory.steps(StepFilter(span=span, top_level=True), limit=MOST_STOPS + 1))
    if len(steps) > MOST_STOPS:
        failures = StepFilter(span=span, top_level=True, outcomes=[Outcome.FAILED])
        steps = list(memory.steps(failures, newest_first=True, limit=MOST_STOPS))
    return {
        "frame_id": frame_id,
        "points": [
            {"stamp": pose.stamp, "x": pose.x, "y": pose.y, "joined": number > 0 and follows(points[number - 1], pose)}
            for number, pose in enumerate(points)
        ],
        "stops": list(filter(None, map(stop, steps))),
    }


def _apart(one: Pose, other: Pose) -> float:
    return math.dist((one.x, one.y), (other.x, other.y))


def _window(given: Parameters) -> tuple[int, int]:
    """The page's `until` is the last stamp in view, and a span's is the first beyond."""
    since, until = given.stamp("since"), given.stamp("until")
    if until < since:
        raise InputError("until is earlier than since")
    return since, until + 1


def _edges(since: int, until: int, parts: int) -> list[int]:
    return sorted({since + (until - since) * part // parts for part in range(parts + 1)})


def _film(shown: Focus, camera: str, since: int, until: int, length: int) -> list[str]:
    """The id of the frame at the middle of each of so many equal parts; empty where there is none."""
    middles = (since + (until - since) * (2 * part + 1) // (2 * length) for part in range(length))
    return [frame.id if (frame := frame_at(shown, camera, stamp)) else "" for stamp in middles]
