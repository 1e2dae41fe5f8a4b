"""Where a file's run belongs: it is one that the memory has, it goes on a robot's line of time, or it starts another.

Two runs are the same only on the evidence of their records. Sharing a time, a name or a first step is not enough.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from envqa.io.runs.sketch import Sketch, picture_of
from envqa.records import Outcome, Pose, Run, Step
from envqa.records.names import given_id, key_of
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.records.types import Loss, Medium, Shows

_OPEN = (Outcome.RUNNING, Outcome.UNKNOWN)
_NEAR = SECOND // 4
_APART_METRES = 0.1  # beyond what it drove between two poses
_SPLIT = 60 * SECOND  # between two files of one recording
_LOOKED_AT = 200
_KINDS = (Shows.STEPS, Shows.POSES, Shows.NOTES, Shows.FRAMES)


@dataclass
class _Likeness:
    """Counts of the sampled records, in the time that both runs have."""

    shared: int = 0
    apart: int = 0  # that only one of them has
    changed: int = 0  # steps that ended otherwise
    contradicts: bool = False  # it was somewhere else, or saw something else
    thinned: int = 0  # poses that lie on the stored path without being stored


def placed(run: Run, sketch: Sketch, memory: Timeline, siblings: Collection[int]) -> Run:
    """`run.run` is a digest of its content. The result has the key, the robot and the line under which to store it.

    `siblings` are the runs of the file's other robots.
    """
    known = memory.run(run.run)
    if known and not _may_be_one_robot(run, known):  # two robots may well have done just the same
        run = replace(run, run=key_of(run.run, run.robot))
        known = memory.run(run.run)
    if sketch.is_simulated and not known:
        return replace(run, line=0)  # its episodes keep its records apart
    others = [each for each in memory.runs(Span(since=run.start, until=run.end + 1)) if _may_be_one_robot(run, each)]
    rivals = []
    for other in [] if known and run.robot in ("", known.robot) else others:
        if other.run in siblings or (known and other.run == known.run):
            continue
        likeness = _compared(run, sketch, other, memory)
        if not known and other.medium in (Medium.BAG, Medium.LOG) and _is_same(run, other, likeness):
            known = other
        elif not known and _is_beside(run, other, likeness):
            return replace(run, robot=other.robot, line=other.line)
        elif likeness.shared or likeness.changed or likeness.contradicts or _overlap(run, sketch, other, memory):
            rivals.append(other)
    if known and run.robot in ("", known.robot):
        return replace(run, run=known.run, robot=known.robot, line=known.line)
    run = replace(run, run=known.run if known else run.run)
    line = 0 if has_date(run.end) else _line_before(run, memory)
    is_taken = any((rival.robot, rival.line) == (run.robot, line) for rival in rivals)
    return replace(run, line=run.run if is_taken or line is None else line)


def stored_step(step: Step, run: Timeline) -> Step | None:
    at_that_time = run.steps(StepFilter(span=Span(since=step.start, until=step.start + 1)))
    return next((each for each in at_that_time if given_id(each.id) == given_id(step.id)), None)


def _may_be_one_robot(run: Run, other: Run) -> bool:
    """The same file under another name is a correction of the name."""
    return run.robot == other.robot or not (run.robot and other.robot) or run.origin == other.origin


def _is_same(run: Run, other: Run, likeness: _Likeness) -> bool:
    """Grown, cut or read with another robot file. Only a file that keeps its path may also have been corrected."""
    if run.origin == other.origin and (has_date(run.start) or (not other.id and run.start == other.start)):
        return not likeness.contradicts and (likeness.shared + likeness.changed > 0 or run.start == other.start)
    is_close = has_date(run.start) or likeness.thinned <= 1  # a simulation repeats itself nearly, but not exactly
    return likeness.shared > 0 and is_close and not (likeness.apart or likeness.changed or likeness.contradicts)


def _is_beside(run: Run, other: Run, likeness: _Likeness) -> bool:
    """The recorder heard the same robot meanwhile, or the file was imported before the memory told runs apart."""
    is_recorded = other.medium is Medium.LIVE and run.medium is Medium.BAG and has_date(run.start)
    is_repeated = other.medium in (Medium.LIVE, Medium.EARLIER) and likeness.shared > likeness.changed
    return (is_recorded or is_repeated) and not likeness.contradicts


def _overlap(run: Run, sketch: Sketch, other: Run, memory: Timeline) -> bool:
    """Whether both tell of the same thing at the same time. A bag and a log may each tell a part of one story."""
    view = memory.within(memory.part_of(other.run))
    for stretch in sketch.heard:
        if stretch.shows == Shows.POSES or not run.robot:  # one robot may keep two logs
            found = view.coverage(Span(since=stretch.start + 1, until=stretch.end), [stretch.shows])
            if any(each.loss is None and each.shows == stretch.shows for each in found):
                return True
    return False


def _line_before(run: Run, memory: Timeline) -> int | None:
    """Without a date, a run goes on from another only if it begins as that one ends."""
    before = memory.runs(Span(since=run.start - _SPLIT, until=run.start), newest_first=True)
    for other in before:
        if (other.robot, other.medium) == (run.robot, run.medium) and other.end < run.start:
            return other.line
    return None


def _compared(run: Run, sketch: Sketch, other: Run, memory: Timeline) -> _Likeness:
    view, likeness = memory.within(memory.part_of(other.run)), _Likeness()
    span = Span(since=max(run.start, other.start), until=min(run.end, other.end) + 1)
    gone = [each for each in view.coverage(span, _KINDS) if each.loss in (Loss.FORGOTTEN, Loss.DROPPED)]

    def is_held(stamp: int, shows: Shows) -> bool:
        is_gone = any(each.start <= stamp <= each.end and each.shows in ("", shows) for each in gone)
        return max(run.start, other.start) <= stamp <= min(run.end, other.end) and not is_gone

    for pose in (pose for pose in sketch.poses.items if is_held(pose.stamp, Shows.POSES)):
        _compare_pose(pose, view, likeness)
        if likeness.contradicts:
            return likeness
    for picture in (picture for picture in sketch.frames.items[::10] if is_held(picture.stamp, Shows.FRAMES)):
        found = (picture_of(frame) for frame in view.frames(Span(since=picture.stamp, until=picture.stamp + 1)))
        for stored in (each for each in found if each.camera == picture.camera):
            likeness.shared += stored == picture
            likeness.contradicts |= stored != picture
    for note in (note for note in sketch.notes.items if is_held(note.stamp, Shows.NOTES)):
        near = list(view.notes(Span(since=note.stamp - SECOND, until=note.stamp + SECOND)))
        likeness.shared += any((each.stamp, each.text) == (note.stamp, note.text) for each in near)
        likeness.apart += not any(each.source == note.source for each in near)
    for step in (step for step in sketch.steps.items if is_held(step.start, Shows.STEPS)):
        _compare_step(step, stored_step(step, view), other, likeness)
    stored_steps: Iterator[Step] = islice(view.steps(StepFilter(span=span)), _LOOKED_AT * 10)
    likeness.apart += sum(not sketch.has_step_at(step.start) and step.start < run.end for step in stored_steps)
    return likeness


def _compare_step(step: Step, stored: Step | None, other: Run, likeness: _Likeness) -> None:
    if stored is None:  # a row is written when its step ends, so an older copy lacks what was still under way
        likeness.apart += (step.end or step.start) < other.end
    elif stored.outcome in _OPEN or step.outcome in _OPEN or (stored.outcome, stored.end) == (step.outcome, step.end):
        likeness.shared += 1
    else:
        likeness.changed += 1


def _compare_pose(pose: Pose, view: Timeline, likeness: _Likeness) -> None:
    around = view.poses(Span(since=pose.stamp - _NEAR, until=pose.stamp + _NEAR))
    points = {each.stamp: (each.x, each.y) for each in around if each.frame_id == pose.frame_id}
    if pose.stamp in points:
        likeness.shared += points[pose.stamp] == (pose.x, pose.y)
        likeness.contradicts |= points[pose.stamp] != (pose.x, pose.y)
    elif points:
        driven = math.dist(points[min(points)], points[max(points)]) / max(len(points) - 1, 1)
        likeness.thinned += 1
        likeness.contradicts |= (
            min(math.dist(point, (pose.x, pose.y)) for point in points.values()) > driven + _APART_METRES
        )
    else:
        likeness.thinned += 1
