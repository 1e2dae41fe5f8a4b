"""The paths on their maps, for `static/draw-map.js`. Unlike a report's, their points have times."""

import math
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from envqa.query.sources import DONE
from envqa.records import Pose, Run
from envqa.records.points import Point, point_of
from envqa.records.timeline import Span, StepFilter
from envqa.report.paths import caption_of, grid_json, grid_under, places_json, sheet_key
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.moments import poses_of, shown_at
from envqa.viewer.parameters import Parameters

MOST_PATHS = 24
MOST_POSES = 1500  # of one path, and four times as many of all
MOST_STOPS = 60
_LEAST_JOURNEY = 0.3  # metres
_MOST_JOINED_STRIDE = 50  # poses any further apart say nothing of the way between them


def paths(memory: Overview, given: Parameters) -> dict[str, Any]:
    """Each sheet has the runs that may be drawn together."""
    shown = Focus.named(memory, given.text("room")) if given.text("room") else Focus.of(memory, given)
    first, last = shown.extent or (0, 0)
    since, until = given.window() if "since" in given else (first, last + 1)
    runs = shown.runs(since, until, MOST_PATHS + 1)
    sheets: dict[object, dict[str, Any]] = {}
    for run in runs[-MOST_PATHS:]:
        span = narrowed(poses_of(shown, run), since=since, until=until)
        if (frame := memory.pose_frame(poses_of(shown, run))) is None:
            continue
        poses, stride = memory.sampled_poses(span, frame, min(MOST_POSES, 4 * MOST_POSES // len(runs)))
        lane = memory.within(replace(span.part, run=None, since=None, until=None))
        grid = grid_under(shown.records_of(run), lane, frame, min(until - 1, run.end))
        caption = f"In {shown.episode.scene}." if shown.episode and shown.episode.scene else caption_of(frame, grid)
        empty: dict[str, Any] = {"frame_id": frame, "caption": caption, "grid": grid, "paths": [], "places": []}
        sheet = sheets.setdefault(sheet_key(run, frame, grid), empty)
        points = _points(memory, span, poses, is_joined=stride <= _MOST_JOINED_STRIDE)
        sheet["paths"].append({"run": run.run, "name": run.id, "colour": shown.colour_of(run), "points": points})
        visits = [(pose.place, (pose.x, pose.y)) for pose in poses if pose.place]
        known = {place["name"] for place in sheet["places"]}
        places = places_json(visits or dict(_stops(shown, run, span, frame)).items(), [run], frame)
        sheet["places"] += (place for place in places if place["name"] not in known)
    drawn = [sheet | {"grid": sheet["grid"] and grid_json(sheet["grid"])} for sheet in sheets.values()]
    return {"sheets": drawn, "most": MOST_PATHS if len(runs) > MOST_PATHS else None}


def _points(memory: Overview, span: Span, poses: list[Pose], *, is_joined: bool) -> list[dict[str, Any]]:
    jumps = memory.jumps(span) if is_joined else []

    def follows(before: Pose, pose: Pose) -> bool:
        jumped = bisect(jumps, before.stamp) != bisect(jumps, pose.stamp)
        return is_joined and not jumped and (before.episode == pose.episode or _apart(before, pose) < _LEAST_JOURNEY)

    return [
        {
            "stamp": pose.stamp,
            "x": round(pose.x, 3),
            "y": round(pose.y, 3),
            "joined": at > 0 and follows(poses[at - 1], pose),
        }
        for at, pose in enumerate(poses)
    ]


def _stops(shown: Focus, run: Run, poses: Span, frame: str) -> Iterator[tuple[str, Point]]:
    """Where no place has a name, those at which journeys ended are called as their steps call them."""
    span = replace(narrowed(shown.span, since=poses.since, until=poses.until), part=poses.part)
    steps = list(shown.memory.steps(StepFilter(span=span, top_level=True, outcomes=DONE), limit=MOST_STOPS + 1))
    for step in steps if len(steps) <= MOST_STOPS and not run.places else ():
        ends = (shown.memory.last_pose(narrowed(poses, until=t + 1), frame) for t in (step.start, shown_at(step)))
        start, end = ends
        if start and end and step.args and not point_of(step.args[-1]) and _apart(start, end) >= _LEAST_JOURNEY:
            yield step.args[-1], (end.x, end.y)


def _apart(one: Pose, other: Pose) -> float:
    return math.dist((one.x, one.y), (other.x, other.y))
