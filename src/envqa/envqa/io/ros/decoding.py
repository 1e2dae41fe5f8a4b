"""The project's own messages as records. They may be rclpy's or rosbags': both have the same attributes."""

import math
from typing import Any

from envqa.ithor.room_state import ObjectState, RoomState
from envqa.records import Box, Episode, InputError, Outcome, Pose, Sighting, Step
from envqa.records.pddl import parse_step
from envqa.records.stamps import SECOND

_MAX_SEQUENCE = 2**63 - 1  # SQLite's integers are signed


def stamp_of(time: Any, shift: int = 0) -> int | None:
    """None for a time that was left at zero. `shift` takes it from its own clock to the timeline."""
    stamp = int(time.sec * SECOND + time.nanosec)
    return max(stamp + shift, 1) if stamp > 0 else None


def episode_from(message: Any, received: int, shift: int = 0) -> Episode:
    if not message.id:
        raise InputError("an episode has no id")
    return Episode(
        id=message.id,
        start=stamp_of(message.start, shift) or received,
        end=stamp_of(message.end, shift),
        task=message.task,
        label=message.label,
        scene=message.scene,
        renderer=message.renderer,
    )


def step_from(message: Any, received: int, shift: int = 0) -> Step:
    if not message.action.strip():
        raise InputError("a step has no action")
    if message.sequence > _MAX_SEQUENCE:
        raise InputError(f"a step's sequence is over {_MAX_SEQUENCE}")
    try:
        outcome = Outcome(message.outcome.strip().lower() or Outcome.SUCCEEDED)
    except ValueError:
        raise InputError(f"a step's outcome is {message.outcome!r:.40}, not one of {', '.join(Outcome)}") from None
    deed = parse_step(message.action)
    args = (*deed.args, *(arg for arg in message.args if arg))
    end = stamp_of(message.end, shift)
    start = stamp_of(message.start, shift) or end or received
    return Step(
        id=message.id or " ".join((f"{message.source}@{stamp_of(message.start) or start}", deed.action, *args)),
        action=deed.action,
        args=args,
        start=start,
        end=end,
        outcome=outcome,
        reason=message.reason,
        episode=message.episode,
        parent_id=message.parent_id,
        source=message.source,
        sequence=message.sequence,
    )


def sighting_from(message: Any, received: int, shift: int = 0) -> Sighting:
    if not message.type:
        raise InputError("a sighting has no type")
    stamp = stamp_of(message.stamp, shift) or received
    left, top, width, height = message.box.x_offset, message.box.y_offset, message.box.width, message.box.height
    return Sighting(
        id=message.id or f"{message.object_id or message.type}@{stamp}",
        stamp=stamp,
        type=message.type,
        object_id=message.object_id,
        place=message.place,
        states=tuple(message.states),
        attributes=tuple(message.attributes),
        episode=message.episode,
        image_id=message.image_id,
        box=Box(left, top, left + width, top + height) if width else None,
    )


def pose_from(header: Any, pose: Any, received: int) -> Pose:
    p, q = pose.position, pose.orientation
    check_pose((p.x, p.y, p.z, q.x, q.y, q.z, q.w))
    yaw = yaw_of(q.x, q.y, q.z, q.w)
    return Pose(stamp=stamp_of(header.stamp) or received, x=p.x, y=p.y, z=p.z, yaw=yaw, frame_id=header.frame_id)


def check_pose(numbers: tuple[float, ...]) -> None:
    if not all(map(math.isfinite, numbers)):
        raise InputError("a pose is not a finite number")


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


def room_state_from(message: Any, received: int) -> RoomState:
    objects = tuple(
        ObjectState(
            id=item.id,
            type=item.type,
            parent_id=item.parent_id,
            states=tuple(item.states),
            attributes=tuple(item.attributes),
            portable=item.portable,
            position=(item.position.x, item.position.y, item.position.z),
        )
        for item in message.objects
    )
    return RoomState(
        stamp=stamp_of(message.stamp) or received,
        episode=message.episode,
        kind=message.kind,
        action=message.action,
        args=tuple(message.args),
        object_ids=tuple(message.object_ids),
        succeeded=message.succeeded,
        objects=objects,
        child_steps=tuple(message.child_steps),
    )
