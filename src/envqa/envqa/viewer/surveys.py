"""Replies about a stretch of time. Each has a bounded size, however much the memory holds."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

from envqa.query.sources import RUNNING
from envqa.records.timeline import Span, StepFilter
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.incidents import MOST_INCIDENTS
from envqa.viewer.moments import frame_at, setting_at
from envqa.viewer.parameters import Parameters
from envqa.viewer.signals import choices

MOST_BARS = 400  # with more steps in view, the timeline gets their counts
MOST_CHILD_BARS = 800
MOST_RUNS = 200


def scope(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown = Focus.of(memory, given) if "episode" in given else Focus.opening(memory)
    reply = {"id": shown.episode.id if shown.episode else "", "robot": shown.robot, "episode": shown.episode}
    if not shown.extent:
        return reply | {"since": None, "until": None}
    (since, until), count = shown.extent, memory.count(shown.span)
    runs, latest = shown.runs(since, until + 1, MOST_RUNS), shown.episode or memory.episode("latest")
    has_notes = memory.holds("notes", shown.span_of("notes"))
    return reply | {
        "since": since,
        "until": until,
        **asdict(count),
        "is_latest": _is_latest(shown),
        "is_run": shown.is_run,
        "is_large": count.failed > MOST_INCIDENTS or shown.reach(since, until + 1) is not None,
        "is_simulated": bool(latest and latest.renderer),
        "runs": [
            {"run": run.run, "id": run.id, "robot": run.robot, "colour": shown.colour_of(run)}
            | {"start": run.start, "end": run.end}
            for run in runs
        ],
        "cameras": memory.cameras(shown.span_of("frames")),
        "signals": choices(shown, runs),
        "has_poses": memory.holds("poses", shown.span_of("poses")),
        "has_sightings": memory.holds("sightings", shown.span),
        "has_notes": has_notes,
        "omits_unclocked": shown.span.since == 0,
    }


def _is_latest(shown: Focus) -> bool:
    """Whether the present may still lie in it."""
    memory, episode = shown.memory, shown.episode
    if episode and shown.is_run:
        return any(run.run == episode.run for run in memory.runs(Span(part=shown.part), newest_first=True, limit=1))
    return not episode or (episode == memory.episode("latest") and (episode.end is None or _is_running(shown)))


def _is_running(shown: Focus) -> bool:
    return shown.memory.has_steps(StepFilter(span=shown.span, outcomes=RUNNING))


def timeline(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown, (since, until) = Focus.of(memory, given), given.window()
    edges = _edges(since, until, given.number("buckets", 1, 1000))
    notes, column = narrowed(shown.span_of("notes"), since=since, until=until), min(edges[1] - edges[0], 2**62)
    reply: dict[str, Any] = {
        "film": _film(shown, given.text("camera"), since, until, given.number("film", 0, 64)),
        "lines": [
            {"stamp": stamp, "level": level}
            for level in ("warn", "error", "fatal")
            for stamp in memory.log_marks(notes, level, column)
        ],
    }
    span = narrowed(shown.span, since=since, until=until)
    steps = list(memory.steps(StepFilter(span=span, top_level=True), limit=MOST_BARS + 1))
    if len(steps) > MOST_BARS:
        counts = zip(pairwise(edges), memory.histogram(span, edges), strict=True)
        return reply | {"buckets": [{"since": a, "until": b, **asdict(count)} for (a, b), count in counts]}
    earlier = memory.steps(StepFilter(span=narrowed(shown.span, until=since)), newest_first=True, limit=MOST_BARS)
    under_way = [step for step in earlier if step.end is None or step.end >= since][::-1]
    children = list(memory.steps(StepFilter(span=span, top_level=False), limit=MOST_CHILD_BARS + 1))
    return reply | {"steps": under_way + steps + (children if len(children) <= MOST_CHILD_BARS else [])}


def _edges(since: int, until: int, parts: int) -> list[int]:
    return sorted({since + (until - since) * part // parts for part in range(parts + 1)})


def _film(shown: Focus, camera: str, since: int, until: int, length: int) -> list[str]:
    """The id of the frame at the middle of each of so many equal parts; empty where there is none."""
    middles = (since + (until - since) * (2 * part + 1) // (2 * length) for part in range(length))
    return [frame.id if (frame := frame_at(setting_at(shown, t).seen, camera, t)) else "" for t in middles]
