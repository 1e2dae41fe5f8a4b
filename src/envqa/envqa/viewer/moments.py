"""Replies about one moment: a stamp and, since steps may share one, perhaps a step."""

import dataclasses
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from envqa.engine.sources.incidents.names import ALARMS, ALL_CLEAR, spaced
from envqa.english.lexicon.verb_lexicon import sense_of
from envqa.query.senses import Category
from envqa.query.sources import IncidentKind
from envqa.records import Outcome, Pose, Run, Sighting, Step
from envqa.records.answers import Evidence
from envqa.records.points import is_geographic, position_name
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store.overview import FrameHeader, Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.parameters import Parameters

STEPS_EITHER_SIDE = 40
MOST_CHILDREN = 200
MOST_SIGHTINGS = 200
_MOST_ALIKE = 200  # records of one stamp
_MOST_AT_ONCE = 24  # runs or episodes
_LATELY = 120 * SECOND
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


class Setting(NamedTuple):
    """Episodes and runs may overlap in time. All that is shown of a moment is of one of them."""

    seen: Focus
    step: Step | None


def setting_at(shown: Focus, stamp: int, chosen: Step | None = None, run: int | None = None) -> Setting:
    """That of the chosen step or run, or else of what was under way, or else of what began last."""
    memory = shown.memory
    if not (chosen or shown.episode) and run and (named := memory.run(run)) and named.start <= stamp <= named.end:
        shown = Focus(memory, memory.episode(named.id))
    step = _top_level(memory, chosen) if chosen else next(iter(memory.under_way(shown.span, stamp, 1)), None)
    if shown.episode and not shown.is_run:
        return Setting(shown, step or _last_started(shown, stamp))
    if not step:
        part = memory.part_of(shown.episode.run) if shown.episode else shown.part
        begun = islice(memory.episodes_in(Span(until=stamp + 1, part=part), newest_first=True), _MOST_AT_ONCE)
        going = (each for at, each in enumerate(begun) if (at == 0 if each.end is None else stamp <= each.end))
        if episode := next(going, None):
            return Setting(seen := Focus(memory, episode), _last_started(seen, stamp))
    if step and step.episode and (episode := memory.episode(step.episode)):
        return Setting(Focus(memory, episode), step)
    seen = _run_at(shown, stamp, step)
    step = step or _last_started(seen, stamp)
    if step and step.episode and not memory.holds("frames", narrowed(replace(seen.span, episode=""), since=step.start)):
        seen = Focus(memory, memory.episode(step.episode) or seen.episode)  # nothing has been filmed since
    return Setting(seen, step)


def _run_at(shown: Focus, stamp: int, step: Step | None) -> Focus:
    """The step's, or else one that was being recorded, or else the last before."""
    memory = shown.memory
    if shown.episode:
        return shown
    runs = [memory.run(step.run)] if step else shown.runs(stamp, stamp + 1, _MOST_AT_ONCE)[::-1]
    found = [run for run in runs if run and run.id]
    found = found or list(memory.runs(Span(until=stamp + 1, part=shown.part), newest_first=True, limit=int(not step)))
    best = max(found, key=lambda run: memory.holds("poses", Span(episode=run.id)), default=None)
    return Focus(memory, memory.episode(best.id)) if best and best.id else shown


def poses_of(shown: Focus, run: Run) -> Span:
    return replace(shown.span_of("poses"), part=shown.memory.part_of(run.run))


def frame_at(seen: Focus, camera: str, stamp: int) -> FrameHeader | None:
    """The last frame by then. An episode starts a little before its first frame, so that one stands in."""
    span = seen.span_of("frames")
    frame = seen.memory.frame_header(narrowed(span, until=stamp + 1), camera, last=True)
    return frame or seen.memory.frame_header(narrowed(span, until=min(stamp + SECOND, END_OF_TIME)), camera, last=False)


def moment(memory: Overview, given: Parameters) -> dict[str, Any]:
    shown, stamp, chosen = Focus.of(memory, given), given.stamp("t"), memory.step(given.text("step"))
    seen, step = setting_at(shown, stamp, chosen, given.key("run"))
    children = list(memory.steps(StepFilter(parent_id=step.id), limit=MOST_CHILDREN)) if step else []
    under_way = (child for child in reversed(children) if child.start <= stamp <= shown_at(child))
    frame = frame_at(seen, given.text("camera"), stamp) if given.text("camera") else None
    if not (frame or given.text("only")):  # any camera that was running stands in for the first
        lately = narrowed(seen.span_of("frames"), since=max(stamp - _LATELY, -END_OF_TIME), until=stamp + 1)
        frame = next((frame_at(seen, camera, stamp) for camera in memory.cameras(lately)), None)
    room = seen.episode if seen.episode and seen.episode.scene else None
    own = [(run, seen) for run in seen.runs(stamp, stamp + 1, _MOST_AT_ONCE)]
    others = [] if room else [(run, shown) for run in shown.runs(stamp, stamp + 1, _MOST_AT_ONCE)]
    poses = [pose for run, focus in dict([*others, *own]).items() if (pose := _pose_at(focus, run, stamp))]
    return {
        "t": stamp,
        "step": step,
        "children": children,
        "child": (chosen if chosen != step else None) if chosen else next(under_way, None),
        "frame": frame,
        "sightings": _sightings_in(memory, frame) if frame else [],
        "run": seen.episode.run if seen.episode else 0,
        "room": room and room.id,  # a simulator's scenes cannot share a map
        "poses": poses,
        "degrees": {p.run: position_name(p.frame_id, p.x, p.y) for p in poses if is_geographic(p.frame_id)},
    }


def _pose_at(focus: Focus, run: Run, stamp: int) -> Pose | None:
    frame_id = focus.memory.pose_frame(span := poses_of(focus, run))
    return None if frame_id is None else focus.memory.last_pose(narrowed(span, until=stamp + 1), frame_id)


def steps(memory: Overview, given: Parameters) -> dict[str, Any]:
    """A page of top-level steps around one, or from the first."""
    where = _listed(Focus.of(memory, given), failures=given.text("only") == "failures")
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
    shown, stamp, chosen = Focus.of(memory, given), given.stamp("t"), memory.step(given.text("step"))
    kind, back = given.choice("kind", "frame", "step", "failure"), given.choice("way", "next", "previous") != "next"
    if kind == "frame":
        span = shown.span_of("frames")
        span = narrowed(span, until=stamp) if back else narrowed(span, since=stamp + 1)
        frame = memory.frame_header(span, given.text("camera"), last=back)
        return {"t": frame.stamp, "step": ""} if frame else None
    if kind == "failure":
        step = memory.next_failure(shown.span, stamp, chosen, back=back)
        return {"t": shown_at(step), "step": step.id} if step else None
    current = setting_at(shown, stamp, chosen, given.key("run")).step or _last_started(shown, stamp)
    # Between two ends, the step under way lies ahead, and one that is over lies behind.
    if current and not chosen and (shown_at(current) < stamp if back else shown_at(current) > stamp):
        return {"t": shown_at(current), "step": current.id}
    if back and not current:
        return None
    where = _listed(shown, failures=False)
    where = replace(where, before=current) if back else replace(where, after=current)
    step = next(memory.steps(where, newest_first=back, limit=1), None)
    return {"t": shown_at(step), "step": step.id} if step else None


def place_of(evidence: Evidence, memory: Overview) -> dict[str, Any] | None:
    """The moment at which the page shows it; None if it cites nothing that can be shown."""
    frame = memory.frame(evidence.image_id) if evidence.image_id else None
    episode = memory.episode(evidence.episode) if evidence.episode else None
    stamps = (
        frame.stamp if frame and evidence.box else None,
        evidence.end,
        evidence.start,
        frame.stamp if frame else None,
    )
    if (stamp := next((stamp for stamp in stamps if stamp is not None), None)) is None:
        return None
    step = None if evidence.box else _cited_step(evidence, memory)
    lines = memory.notes(Span(since=stamp, until=stamp + 1), limit=_MOST_ALIKE)
    return {
        "episode": episode.id if episode else "",
        "run": episode.run if episode else "",
        "t": stamp,
        "step": step.id if step else "",
        "is_a_line": not step and any(line.text[:20] in evidence.text for line in lines),
        "camera": frame.camera if frame else "",
        "frame": frame.id if frame else "",
        "box": evidence.box if frame else None,
    }


def _cited_step(evidence: Evidence, memory: Overview) -> Step | None:
    """Evidence names no step. Of those with its times, this is the one whose words its text has most of."""
    if evidence.start is None:
        return None
    span = Span(episode=evidence.episode, since=evidence.start, until=evidence.start + 1)
    steps = [step for step in memory.steps(StepFilter(span=span), limit=_MOST_ALIKE) if step.end == evidence.end]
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
