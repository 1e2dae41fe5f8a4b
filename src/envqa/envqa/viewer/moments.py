"""Replies about one moment: a stamp and, since steps may share one, perhaps a step."""

import contextlib
import dataclasses
from typing import Any

from msgspec.structs import replace
from werkzeug.exceptions import NotFound

from envqa.engine.sources.incidents.names import ALARMS, ALL_CLEAR, spaced
from envqa.english.lexicon.verb_lexicon import sense_of
from envqa.query.senses import Category
from envqa.query.sources import IncidentKind
from envqa.records import Note, Outcome, Sighting, Step
from envqa.records.answers import Evidence
from envqa.records.stamps import SECOND
from envqa.records.timeline import NoteFilter, SightingFilter, Span, StepFilter
from envqa.store.overview import FrameHeader, Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.parameters import Parameters

STEPS_EITHER_SIDE = 40
MOST_CHILDREN = 200
MOST_NOTES = 30
MOST_SIGHTINGS = 200
_ALARMS = NoteFilter(levels=("warn", "error", "fatal"))
_DEEPEST = 20  # also ends a circle of parents


def shown_at(step: Step) -> int:
    """A step is shown at its end, where its result can be seen."""
    return step.start if step.end is None else step.end


def as_shown(step: Step) -> Step:
    """A collision or an emergency stop is recorded as a step that was done, and must get no tick."""
    is_a_stop = ALARMS[IncidentKind.EMERGENCY_STOP].names(step.action) and not ALL_CLEAR.search(spaced(step.action))
    is_an_alarm = is_a_stop or sense_of(step.action).category is Category.COLLISION
    return (
        dataclasses.replace(step, outcome=Outcome.FAILED) if is_an_alarm and step.outcome is Outcome.SUCCEEDED else step
    )


def frame_at(shown: Focus, camera: str, stamp: int) -> FrameHeader | None:
    """The last frame by then. An episode starts a little before its first frame, so that one stands in."""
    span = shown.span_of("frames")
    frame = shown.memory.frame_header(narrowed(span, until=stamp + 1), camera, last=True)
    return frame or shown.memory.frame_header(narrowed(span, until=min(stamp + SECOND, 2**63 - 1)), camera, last=False)


def log_lines(memory: Overview, span: Span) -> list[Note]:
    """The last few warnings and errors."""
    return list(memory.notes(span, _ALARMS, newest_first=True, limit=MOST_NOTES))[::-1]


def moment(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown, stamp = Focus.named(memory, given.text("episode")), given.stamp("t")
    chosen = memory.step(given.text("step"))
    step = _top_level(memory, chosen) if chosen else _last_started(shown, stamp)
    children = list(memory.steps(StepFilter(parent_id=step.id), limit=MOST_CHILDREN)) if step else []
    under_way = (child for child in reversed(children) if child.start <= stamp <= shown_at(child))
    seen = shown
    if chosen and not shown.episode:  # episodes may overlap in time
        with contextlib.suppress(NotFound):
            seen = Focus.named(memory, chosen.episode)
    frame = frame_at(seen, given.text("camera"), stamp) if given.text("camera") else None
    frame_id = memory.pose_frame(shown.span_of("poses"))
    return {
        "t": stamp,
        "step": step,
        "children": children,
        "child": (chosen if chosen != step else None) if chosen else next(under_way, None),
        "frame": frame,
        "sightings": _sightings_in(memory, frame) if frame else [],
        "pose": frame_id and memory.last_pose(narrowed(seen.span_of("poses"), until=stamp + 1), frame_id),
        "notes": log_lines(memory, narrowed(shown.span, until=stamp + 1)),
    }


def steps(memory: Overview, given: Parameters) -> dict[str, Any]:
    """A page of top-level steps around one, or from the first."""
    where = _listed(Focus.named(memory, given.text("episode")), failures=given.text("only") == "failures")
    anchor = memory.step(given.text("around"))
    limit = STEPS_EITHER_SIDE + 1
    earlier = list(memory.steps(replace(where, before=anchor), newest_first=True, limit=limit)) if anchor else []
    later = list(memory.steps(replace(where, after=anchor), limit=limit))
    itself = [anchor] if anchor and anchor.outcome in (where.outcomes or Outcome) else []
    return {
        "rows": earlier[:STEPS_EITHER_SIDE][::-1] + itself + later[:STEPS_EITHER_SIDE],
        "more_before": len(earlier) == limit,
        "more_after": len(later) == limit,
    }


def neighbour(memory: Overview, given: Parameters) -> dict[str, Any] | None:
    """The moment of the next or the previous frame, step or failure."""
    shown, stamp = Focus.named(memory, given.text("episode")), given.stamp("t")
    kind, back = given.choice("kind", "frame", "step", "failure"), given.choice("way", "next", "previous") != "next"
    if kind == "frame":
        span = shown.span_of("frames")
        span = narrowed(span, until=stamp) if back else narrowed(span, since=stamp + 1)
        frame = memory.frame_header(span, given.text("camera"), last=back)
        return {"t": frame.stamp, "step": ""} if frame else None
    where = _listed(shown, failures=kind == "failure")
    chosen = memory.step(given.text("step"))
    current = _top_level(memory, chosen) if chosen else _last_started(shown, stamp)
    # Between two ends, the step under way lies ahead, and one that is over lies behind.
    listed = current and not chosen and current.outcome in (where.outcomes or Outcome)
    if current and listed and (shown_at(current) < stamp if back else shown_at(current) > stamp):
        return {"t": shown_at(current), "step": current.id}
    if back and not current:
        return None
    where = replace(where, before=current) if back else replace(where, after=current)
    step = next(memory.steps(where, newest_first=back, limit=1), None)
    return {"t": shown_at(step), "step": step.id} if step else None


def place_of(evidence: Evidence, memory: Overview) -> dict[str, Any] | None:
    """The moment at which the page shows it; None if it cites nothing that can be shown."""
    frame = memory.frame(evidence.image_id) if evidence.image_id else None
    step = _cited_step(evidence, memory)
    episode = memory.episode(evidence.episode) if evidence.episode else None
    stamps = (evidence.end, evidence.start, frame and frame.stamp)
    stamp = next((stamp for stamp in stamps if stamp is not None), None)
    if stamp is None:
        return None
    return {
        "episode": episode.id if episode else "",
        "t": stamp,
        "step": step.id if step else "",
        "camera": frame.camera if frame else "",
        "frame": frame.id if frame else "",
    }


def _cited_step(evidence: Evidence, memory: Overview) -> Step | None:
    """Evidence names no step. Of those with its times, this is the one whose words its text has most of."""
    if evidence.start is None:
        return None
    span = Span(episode=evidence.episode, since=evidence.start, until=evidence.start + 1)
    steps = [step for step in memory.steps(StepFilter(span=span), limit=MOST_CHILDREN) if step.end == evidence.end]
    text = "".join(filter(str.isalnum, evidence.text.lower()))

    def likeness(step: Step) -> tuple[int, bool]:
        words = ("".join(filter(str.isalnum, word.lower())) for word in (step.action, *step.args))
        return sum(word in text for word in words), not step.parent_id

    return max(steps, key=likeness, default=None)


def _listed(shown: Focus, *, failures: bool) -> StepFilter:
    return StepFilter(span=shown.span, top_level=True, outcomes=[Outcome.FAILED] if failures else None)


def _last_started(shown: Focus, stamp: int) -> Step | None:
    where = StepFilter(span=narrowed(shown.span, until=stamp + 1), top_level=True)
    return next(shown.memory.steps(where, newest_first=True, limit=1), None)


def _top_level(memory: Overview, step: Step) -> Step:
    for _ in range(_DEEPEST):
        if not (parent := step.parent_id and memory.step(step.parent_id)):
            break
        step = parent
    return step


def _sightings_in(memory: Overview, frame: FrameHeader) -> list[Sighting]:
    """A detector may stamp its sightings a little later than the image."""
    span = Span(episode=frame.episode or None, since=frame.stamp, until=frame.stamp + SECOND)
    sightings = memory.sightings(SightingFilter(span=span), limit=MOST_SIGHTINGS)
    return [sighting for sighting in sightings if sighting.image_id == frame.id]
