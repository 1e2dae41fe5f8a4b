"""Rows as records. Each table's columns stand beside the function that reads them."""

import json
from collections.abc import Sequence
from functools import lru_cache
from sqlite3 import Row
from typing import Any

import msgspec

from envqa.records import Box, Coverage, Episode, Frame, Note, Outcome, Pose, Run, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import Tally
from envqa.records.types import Loss, Map, Medium, Place, Quantity, Readings, Signal, TaskRun
from envqa.store.blocks import unpacked
from envqa.store.conditions import IS_CUT, RUN_OUTCOME

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}

EPISODE = ", ".join(f'"{name}"' for name in Episode.__dataclass_fields__)
FRAME = "id, stamp, camera, episode, run, (SELECT jpeg FROM pixels WHERE frame = serial) AS jpeg"
NOTE = "stamp, text, level, source, count, repeats, run"
STEP = 'id, action, args, start, "end", outcome, reason, episode, parent_id, source, sequence, run'
RUN_START = "coalesce(first_start, start)"
RUN_END = f'iif({IS_CUT}, NULL, iif(last_outcome IS NULL, "end", last_end))'
RUN_LENGTH = f"iif({RUN_START} >= 0, {RUN_END} - {RUN_START}, NULL)"
RUN_NAME = "coalesce(nullif(task, ''), nullif(label, ''), id)"
TASK = f"id, {RUN_NAME}, {RUN_START}, {RUN_END}, {RUN_OUTCOME}, iif({IS_CUT}, '', coalesce(last_reason, '')), run"
_OF_LANE = "(SELECT {} FROM lanes WHERE lanes.lane = runs.lane)"
RUN = f"""
run, checksum, coalesce(id, ''), start, "end", medium, origin, {_OF_LANE.format("robot")}, {_OF_LANE.format("line")},
places
"""
COVERAGE = 'source, shows, start, "end", loss, count, number, run'
SIGHTING = "id, stamp, type, object_id, place, states, attributes, episode, image_id, box, run"
POSE = "stamp, x, y, z, yaw, frame_id, episode, place, jumped, run, source"
SIGNAL = "name, topic, kind, quantity, part, unit"
_OF_SIGNAL = f"(SELECT json_array({SIGNAL}) FROM signals WHERE signals.signal = readings.signal)"
READINGS = f'{_OF_SIGNAL}, start, "end", mean, data, run'
MAP = "stamp, frame_id, resolution, x, y, yaw, png, run"


words = msgspec.json.Decoder(tuple[str, ...]).decode


def step(row: Row) -> Step:
    name, action, args, start, end, outcome, reason, episode, parent_id, source, sequence, run = row[:12]
    return Step(
        id=name, action=action, args=words(args), start=start, end=end, outcome=_OUTCOMES[outcome], reason=reason,
        episode=episode, parent_id=parent_id, source=source, sequence=sequence, run=run,
    )  # fmt: skip


def task(row: Row) -> TaskRun:
    name, task, start, end, outcome, reason, run = row
    return TaskRun(
        id=name, action=task, episode=name, start=start, end=end, outcome=_OUTCOMES[outcome], reason=reason, run=run
    )


@lru_cache(maxsize=1 << 10)
def run(row: Row) -> Run:
    key, checksum, name, start, end, medium, origin, robot, line, named = row
    return Run(
        run=key,
        id=name,
        start=start,
        end=end,
        medium=Medium(medium),
        origin=origin,
        robot=robot,
        line=line,
        checksum=checksum,
        places=places(named),
    )


@lru_cache(maxsize=64)
def places(text: str) -> tuple[Place, ...]:
    return tuple(Place(**place) for place in json.loads(text))


@lru_cache(maxsize=1 << 13)  # a question reads each several times, and they are slow to make
def coverage(row: Row) -> Coverage:
    source, shows, start, end, loss, count, number, run = row
    cause = Loss(loss) if loss else None
    return Coverage(source=source, shows=shows, start=start, end=end, loss=cause, count=count, number=number, run=run)


def episode(row: Row) -> Episode:
    return Episode(**row)


def frame(row: Row) -> Frame:
    return Frame(**row)


def note(row: Row) -> Note:
    stamp, text, level, source, count, repeats, run = row
    return Note(stamp=stamp, text=text, level=level, source=source, count=count, repeats=repeats, run=run)


def sighting(row: Row) -> Sighting:
    name, stamp, kind, object_id, place, states, attributes, episode, image_id, box, run = row
    return Sighting(
        id=name, stamp=stamp, type=kind, object_id=object_id, place=place, states=words(states),
        attributes=words(attributes), episode=episode, image_id=image_id, box=Box(*json.loads(box)) if box else None,
        run=run,
    )  # fmt: skip


def pose(row: Row) -> Pose:
    stamp, x, y, z, yaw, frame_id, episode, place, jumped, run, source = row
    return Pose(
        stamp=stamp, x=x, y=y, z=z, yaw=yaw, frame_id=frame_id, episode=episode, place=place, jumped=bool(jumped),
        run=run, source=source,
    )  # fmt: skip


@lru_cache(maxsize=4096)
def signal(columns: str) -> Signal:
    name, topic, kind, quantity, part, unit = json.loads(columns)
    return Signal(name=name, topic=topic, kind=kind, quantity=Quantity(quantity), part=part, unit=unit)


def readings(row: Row) -> Readings:
    columns, start, end, mean, data, run = row
    offsets, values = unpacked(data, signal(columns).kind)
    return Readings(signal=signal(columns), start=start, end=end, offsets=offsets, values=values, mean=mean, run=run)


def grid(row: Row) -> Map:
    return Map(**row)


def tally(row: Sequence[Any]) -> Tally:
    action, args, outcome, count, timed, duration = row
    return Tally(Deed(action, words(args)), _OUTCOMES[outcome], count, timed, round(duration))
