"""How a file's run compares with a stored one, in the time that both heard."""

import math
from dataclasses import dataclass, replace
from itertools import islice

from envqa.io.runs.sketch import Point, Sketch, picture_of
from envqa.records import Coverage, Outcome, Pose, Run, Step
from envqa.records.names import given_id
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.records.types import INFERRED, Loss, Medium, Shows

ECHO = SECOND  # a goal's start is known only so well, where it is worked out from a later message
OPEN = (Outcome.RUNNING, Outcome.UNKNOWN)
_NEAR = SECOND // 4
_APART_METRES = 0.1  # beyond what it drove between two poses
_LOOKED_AT = 2000
_AGREEING = 0.8  # a count of messages depends on where a file begins
_KINDS = (Shows.STEPS, Shows.POSES, Shows.NOTES, Shows.FRAMES)
_GONE = (Loss.FORGOTTEN, Loss.DROPPED, Loss.UNHEARD)


@dataclass
class Likeness:
    """Counts of the sampled records."""

    shared: int = 0
    new: int = 0  # that only the file has
    lacking: int = 0  # that only the memory has
    changed: int = 0  # steps that ended otherwise
    echoed: int = 0  # log lines that it has too, at about the same time
    unechoed: int = 0  # and those that it lacks
    is_exact: bool = False  # some line has the very same time
    contradicts: bool = False  # it was somewhere else, or saw something else
    is_forgotten: bool = False  # all of the stored run's part in that time
    is_damaged: bool = False  # something was skipped when one of them was read


def as_heard(run: Run, memory: Timeline) -> Run:
    """A stored run reaches back to its oldest step, which a status may repeat from before the recording began."""
    if run.medium is not Medium.BAG:
        return run
    view = memory.within(memory.part_of(run.run))
    found = view.coverage(Span(since=run.start, until=run.end + 1), {*_KINDS, *view.shown()})
    return replace(run, start=max(run.start, min((each.start for each in found), default=run.start)))


def compared(run: Run, sketch: Sketch, other: Run, memory: Timeline) -> Likeness:
    view = memory.within(memory.part_of(other.run))
    span = Span(since=max(run.start, other.start), until=min(run.end, other.end) + 1)
    found = view.coverage(span, {*_KINDS, *view.shown()})
    # Its history may reach back before it.
    heard: list[Coverage | Run] = [each for each in found if each.loss is None] or [other]
    since, until = max(run.start, min(each.start for each in heard)), min(run.end, max(each.end for each in heard))
    gone = [each for each in (*found, *sketch.losses) if each.loss in _GONE]
    likeness = Likeness(is_damaged=any(each.loss is Loss.SKIPPED for each in (*found, *sketch.losses)))

    def is_held(start: int, end: int, shows: Shows) -> bool:
        return since <= start and end <= until and not any(_touches(each, start, end, shows) for each in gone)

    for pose in (pose for pose in sketch.poses.items if is_held(pose.stamp, pose.stamp, Shows.POSES)):
        _compare_pose(pose, view, likeness)
        if likeness.contradicts:
            return likeness
    for picture in (each for each in sketch.frames.items[::10] if is_held(each.stamp, each.stamp, Shows.FRAMES)):
        pictures = (picture_of(frame) for frame in view.frames(Span(since=picture.stamp, until=picture.stamp + 1)))
        for stored in (each for each in pictures if each.camera == picture.camera):
            likeness.shared += stored == picture
            likeness.contradicts |= stored != picture
    for note in (note for note in sketch.notes.items if is_held(note.stamp, note.stamp, Shows.NOTES)):
        near = list(view.notes(Span(since=note.stamp - SECOND, until=note.stamp + SECOND)))
        echoes = [each.stamp for each in near if each.text == note.text and abs(each.stamp - note.stamp) < _NEAR]
        likeness.shared += note.stamp in echoes
        likeness.is_exact |= note.stamp in echoes
        likeness.echoed += bool(echoes)
        likeness.unechoed += not echoes
        likeness.new += not any(each.source == note.source for each in near)
    for step in (step for step in sketch.steps.items if other.start <= step.start <= other.end):
        # A row is written when its step ends, so an older copy lacks what was still under way.
        _compare_step(step, view, likeness, is_held(step.start, (step.end or step.start) + 1, Shows.STEPS))
    for step in islice(view.steps(StepFilter(span=span)), _LOOKED_AT):
        is_due = is_held(step.start, step.end or step.start, Shows.STEPS)
        is_due &= (step.end or step.start) < run.end
        likeness.lacking += is_due and not sketch.has_step_at(step.start, ECHO * step.source.startswith(INFERRED))
    if not likeness.shared and has_date(run.start):  # every simulation starts with the same readings
        likeness.shared += _has_points([each for each in sketch.points.items if since <= each.stamp <= until], view)
    is_empty = not (view.has_steps(StepFilter(span=span)) or any(view.poses(span, limit=1)))
    likeness.is_forgotten = is_empty and any(each.loss is Loss.FORGOTTEN for each in found)
    return likeness


def stored_step(step: Step, run: Timeline) -> Step | None:
    """One that was worked out from topics may have another id, as when its place has been given a name."""
    reach = ECHO * step.source.startswith(INFERRED)
    near = list(run.steps(StepFilter(span=Span(since=step.start - reach, until=step.start + reach + 1))))
    alike = (each for each in near if reach and each.action == step.action and each.source.startswith(INFERRED))
    nearest = min(alike, key=lambda each: abs(each.start - step.start), default=None)
    return next((each for each in near if given_id(each.id) == given_id(step.id)), nearest)


def _has_points(points: list[Point], view: Timeline) -> bool:
    """Another file is thinned otherwise, so only the readings that both have kept can be compared."""
    agreements = [
        value == point.value
        for point in points
        for block in view.readings(point.signal, Span(since=point.stamp, until=point.stamp + 1))
        for offset, value in zip(block.offsets, block.values, strict=True)
        if block.start + offset == point.stamp
    ]
    return sum(agreements) > _AGREEING * len(agreements)


def _touches(stretch: Coverage, start: int, end: int, shows: Shows) -> bool:
    return stretch.start <= end and start <= stretch.end and stretch.shows in (Shows.EVERYTHING, shows)


def _compare_step(step: Step, view: Timeline, likeness: Likeness, is_due: bool) -> None:
    if (stored := stored_step(step, view)) is None:
        was_forgotten = view.was_forgotten(step)
        likeness.shared += was_forgotten
        likeness.new += is_due and not was_forgotten
    elif (
        stored.outcome in OPEN
        or step.outcome in OPEN
        or (stored.outcome == step.outcome and (stored.end == step.end or step.source.startswith(INFERRED)))
    ):
        likeness.shared += 1
    else:
        likeness.changed += 1


def _compare_pose(pose: Pose, view: Timeline, likeness: Likeness) -> None:
    around = view.poses(Span(since=pose.stamp - _NEAR, until=pose.stamp + _NEAR))
    points = {each.stamp: (each.x, each.y) for each in around if each.frame_id == pose.frame_id}
    if pose.stamp in points:
        likeness.shared += points[pose.stamp] == (pose.x, pose.y)
        likeness.contradicts |= points[pose.stamp] != (pose.x, pose.y)
    elif points:
        driven = math.dist(points[min(points)], points[max(points)]) / max(len(points) - 1, 1)
        likeness.contradicts |= (
            min(math.dist(point, (pose.x, pose.y)) for point in points.values()) > driven + _APART_METRES
        )
