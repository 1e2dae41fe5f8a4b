"""Where a file's run belongs: it is one that the memory has, it goes on a robot's line of time, or it starts another.

Two runs are the same only on the evidence of their records. Sharing a time, a name or a first step is not enough.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from envqa.io.runs.likeness import OPEN, Likeness, as_heard, compared, stored_step
from envqa.io.runs.sketch import Sketch
from envqa.records import Record, Run, Step
from envqa.records.names import given_id, key_of
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, Timeline
from envqa.records.types import INFERRED, Medium, Shows

_SPLIT = 60 * SECOND  # two files of one recording may lie so far apart, or overlap by so much
_LOG = "/rosout"
_NO_CHANCE = 3  # so many identical records, with none that differs, are no coincidence


class Placement(NamedTuple):
    run: Run  # with the key, the robot and the line under which to store it
    joined: tuple[Run, ...] = ()  # other parts of the same recording, which it brings onto its line


def placed(run: Run, sketch: Sketch, memory: Timeline, siblings: Collection[int]) -> Placement:
    """`run.run` is a digest of its content. `siblings` are the runs of the file's other robots."""
    known = memory.run(run.run)
    if known and not _may_be_one_robot(run, known) and run.origin != known.origin:  # two may have done just the same
        run = replace(run, run=key_of(run.run, run.robot))
        known = memory.run(run.run)
    if known and run.robot in ("", known.robot):
        return Placement(replace(run, robot=known.robot, line=known.line))
    if sketch.is_simulated:
        return Placement(replace(run, line=0))  # its episodes keep its records apart
    same, rivals = list(filter(None, [known])), []
    for other in (as_heard(each, memory) for each in memory.runs(Span(since=run.start, until=run.end + 1))):
        if other.run in siblings or other.run == run.run or run.end < other.start or not _may_be_one_robot(run, other):
            continue
        likeness = compared(run, sketch, other, memory)
        is_echo = _is_echo(run, sketch, other, likeness, memory)
        may_be_same = other.medium in (Medium.BAG, Medium.LOG) and (likeness.is_exact or not is_echo)
        if may_be_same and _is_same(run, other, likeness, sketch):
            same.append(other)
        elif not same and is_echo:
            robot = run.robot or other.robot
            renamed = (replace(other, robot=robot),) * (robot != other.robot)
            return Placement(replace(run, robot=robot, line=other.line), renamed)
        elif not same and _is_beside(run, other, likeness):
            return Placement(replace(run, robot=other.robot, line=other.line))
        elif _is_rival(run, sketch, other, likeness, memory):
            rivals.append(other)
    if same and run.robot in ("", same[0].robot):
        run = replace(run, run=same[0].run, robot=same[0].robot, line=same[0].line)
    else:
        key, line = same[0].run if same else run.run, 0 if has_date(run.end) else _line_beside(run, memory)
        is_taken = any((rival.robot, rival.line) == (run.robot, line) for rival in rivals)
        run = replace(run, run=key, line=key if is_taken or line is None else line)
    others = (each for each in same[1:] if each.id and (each.robot, each.line) != (run.robot, run.line))
    return Placement(run, tuple(replace(each, robot=run.robot, line=run.line) for each in others))


def with_stored_goals(records: Iterable[Record], lane: Timeline) -> Iterator[Record]:
    """A goal that the memory has, from another part of the recording or by another robot file, is not a second one."""
    stored: dict[str, Step | None] = {}
    claimed: set[str] = set()
    for record in records:
        if isinstance(record, Step) and record.source.startswith(INFERRED):
            if record.id not in stored:
                found = stored_step(record, lane)
                is_another = (
                    found and given_id(found.id) != record.id and (found.id in claimed or given_id(found.id) in stored)
                )
                stored[record.id] = found = None if is_another else found
                claimed.update([found.id] if found else [])
            parent = stored.get(record.parent_id)
            record = replace(record, parent_id=parent.id) if parent else record
            if known := stored[record.id]:
                if record.end is None and known.end is not None:  # a status repeats old goals, and says less of them
                    continue
                if record.outcome in OPEN and known.outcome not in OPEN:  # only a later part tells how it ended
                    record = replace(record, outcome=known.outcome, reason=known.reason)
                record = replace(record, id=known.id, start=known.start, args=record.args or known.args)
        yield record


def _may_be_one_robot(run: Run, other: Run) -> bool:
    return run.robot == other.robot or not (run.robot and other.robot)


def _is_same(run: Run, other: Run, likeness: Likeness, sketch: Sketch) -> bool:
    """Grown, cut, filtered or mended. Only a file that keeps its path may also have been corrected."""
    if likeness.contradicts:
        return False
    if run.origin == other.origin and (has_date(run.start) or likeness.is_forgotten):
        is_reread = run.start == other.start and not likeness.lacking  # with other columns
        if likeness.shared or likeness.changed or is_reread:
            return True
    is_a_part = not (likeness.new and likeness.lacking) and has_date(run.start)
    may_differ = is_a_part and (likeness.is_damaged or likeness.shared >= _NO_CHANCE) and not sketch.poses.items
    return likeness.shared > 0 and not likeness.changed and (may_differ or not (likeness.new or likeness.lacking))


def _is_beside(run: Run, other: Run, likeness: Likeness) -> bool:
    """The recorder heard the same robot meanwhile, or the file was imported before the memory told runs apart."""
    is_recorded = other.medium is Medium.LIVE and run.medium is Medium.BAG and has_date(run.start)
    is_repeated = other.medium is Medium.LIVE and likeness.shared > likeness.changed
    is_older = other.medium is Medium.EARLIER and likeness.shared + likeness.changed > 0
    return (is_recorded or is_repeated or is_older) and not likeness.contradicts


def _is_echo(run: Run, sketch: Sketch, other: Run, likeness: Likeness, memory: Timeline) -> bool:
    """A console log, and a bag that heard its lines a moment later. On one line of time, each is stored once."""
    if likeness.echoed <= likeness.unechoed or likeness.contradicts or not has_date(run.start):
        return False
    view = memory.within(memory.part_of(other.run))
    stored = (each for each in view.coverage(Span(), view.shown()) if each.loss is None)
    return other.medium is Medium.BAG and any(
        {each.source for each in heard} == {_LOG} for heard in (stored, sketch.heard)
    )


def _is_rival(run: Run, sketch: Sketch, other: Run, likeness: Likeness, memory: Timeline) -> bool:
    """Whether both tell of the same thing at the same time. A bag and a log may each tell a part of one story."""
    if likeness.shared or likeness.changed or likeness.contradicts:
        return True
    view = memory.within(memory.part_of(other.run))
    for own in [] if likeness.is_forgotten else sketch.heard:
        if own.shows == Shows.POSES or not run.robot:  # one robot may keep two logs
            for each in view.coverage(Span(since=own.start + 1, until=own.end), [own.shows]):
                overlap = min(own.end, each.end) - max(own.start, each.start)
                shorter = min(own.end - own.start, each.end - each.start)
                if each.loss is None and each.shows == own.shows and overlap >= min(_SPLIT, shorter // 2):
                    return True
    return False


def _line_beside(run: Run, memory: Timeline) -> int | None:
    """Without a date, a run goes on from another only if the one begins as the other ends."""
    for other in memory.runs(Span(since=run.start - _SPLIT, until=run.end + _SPLIT), newest_first=True):
        if (
            other.id
            and (other.robot, other.medium) == (run.robot, run.medium)
            and (other.end < run.start or run.end < as_heard(other, memory).start)
        ):
            return other.line
    return None
