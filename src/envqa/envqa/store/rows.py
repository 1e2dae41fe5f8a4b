"""Rows as records. Each table's columns stand beside the function that reads them."""

import json
from functools import lru_cache
from sqlite3 import Row

from envqa.records import Box, Episode, Outcome, Pose, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import Tally
from envqa.records.types import TaskRun
from envqa.store.conditions import RUN_OUTCOME

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}

EPISODE = ", ".join(f'"{name}"' for name in Episode.__dataclass_fields__)
FRAME = "id, stamp, camera, episode, (SELECT jpeg FROM pixels WHERE frame = serial) AS jpeg"
NOTE = "stamp, text, level, source"
DEED = "(SELECT action FROM deeds WHERE id = deed), (SELECT args FROM deeds WHERE id = deed)"
STEP = f'id, {DEED}, start, "end", outcome, reason, episode, parent_id, source, sequence'
RUN_START = "coalesce(first_start, start)"
RUN_END = 'iif(last_outcome IS NULL, "end", last_end)'
RUN_NAME = "coalesce(nullif(task, ''), nullif(label, ''), id)"
RUN = f"id, {RUN_NAME}, {RUN_START}, {RUN_END}, {RUN_OUTCOME}, coalesce(last_reason, '')"
SIGHTING = "id, stamp, type, object_id, place, states, attributes, episode, image_id, box"
POSE = "stamp, x, y, z, yaw, frame_id, episode, place, jumped"


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def step(row: Row) -> Step:
    name, action, args, start, end, outcome, reason, episode, parent_id, source, sequence = row
    return Step(
        id=name, action=action, args=words(args), start=start, end=end, outcome=_OUTCOMES[outcome], reason=reason,
        episode=episode, parent_id=parent_id, source=source, sequence=sequence,
    )  # fmt: skip


def run(row: Row) -> TaskRun:
    name, task, start, end, outcome, reason = row
    return TaskRun(id=name, action=task, episode=name, start=start, end=end, outcome=_OUTCOMES[outcome], reason=reason)


def sighting(row: Row) -> Sighting:
    name, stamp, kind, object_id, place, states, attributes, episode, image_id, box = row
    return Sighting(
        id=name, stamp=stamp, type=kind, object_id=object_id, place=place, states=words(states),
        attributes=words(attributes), episode=episode, image_id=image_id, box=Box(*json.loads(box)) if box else None,
    )  # fmt: skip


def pose(row: Row) -> Pose:
    stamp, x, y, z, yaw, frame_id, episode, place, jumped = row
    return Pose(
        stamp=stamp, x=x, y=y, z=z, yaw=yaw, frame_id=frame_id, episode=episode, place=place, jumped=bool(jumped)
    )


def tally(row: Row) -> Tally:
    action, args, outcome, count, timed, duration = row
    return Tally(Deed(action, words(args)), _OUTCOMES[outcome], count, timed, round(duration))
