"""An answer from other people's code. A wrong type in it would otherwise bring down whoever serialises it."""

import math
import operator
from dataclasses import replace
from typing import Any

from envqa.records import InputError, Pose
from envqa.records.answers import ROLES, Answer, Area, Evidence, Status, area_of
from envqa.records.stamps import SECOND

_END_OF_ROS_TIME = 2**31 * SECOND


def vetted(answer: object, answerer: str) -> Answer:
    """The same answer in plain types: NumPy's and torch's numbers, and lists, are welcome. Raises InputError."""
    try:
        return _answer(answer)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {answerer} answerer gave a malformed answer: {error}.") from None


def _answer(answer: object) -> Answer:
    if not isinstance(answer, Answer):
        raise TypeError(f"it is of type {type(answer).__name__}, not envqa.Answer")
    status, confidence = Status(answer.status), _number(answer.confidence, "confidence")
    if not 0 <= confidence <= 1:
        raise ValueError(f"confidence is {confidence:g}, not from 0 to 1")
    if isinstance(answer.roles, str) or len(answer.roles) != len(ROLES):
        raise ValueError(f"roles should be {len(ROLES)} strings: {', '.join(ROLES)}")
    return Answer(
        status=status,
        answer=_text(answer.answer, "answer") if status is Status.ANSWERED else "",
        sentence=_text(answer.sentence, "sentence"),
        roles=tuple(_text(role, "a role") for role in answer.roles),
        confidence=confidence,
        understood_as=_text(answer.understood_as, "understood_as"),
        evidence=tuple(map(_evidence, answer.evidence)),
    )


def _evidence(evidence: object) -> Evidence:
    if not isinstance(evidence, Evidence):
        raise TypeError(f"a piece of evidence is of type {type(evidence).__name__}, not envqa.Evidence")
    return Evidence(
        text=_text(evidence.text, "text"),
        episode=_text(evidence.episode, "episode"),
        image_id=_text(evidence.image_id, "image_id"),
        start=None if evidence.start is None else _stamp(evidence.start, "start"),
        end=None if evidence.end is None else _stamp(evidence.end, "end"),
        pose=None if evidence.pose is None else _pose(evidence.pose),
        box=None if evidence.box is None else _box(evidence.box),
    )


def _box(box: Any) -> Area:
    edges = [_number(edge, "an edge of box") for edge in box]
    if len(edges) != 4 or not 0 <= min(edges) <= max(edges) <= 1 or not (area := area_of(edges)):
        raise ValueError(f"box is {box!r:.60}, not left, top, right and bottom as fractions from 0 to 1")
    return area


def _pose(pose: object) -> Pose:
    if not isinstance(pose, Pose):
        raise TypeError(f"pose is of type {type(pose).__name__}, not envqa.Pose")
    plain: dict[str, Any] = {name: _number(getattr(pose, name), name) for name in ("x", "y", "z", "yaw")}
    plain |= {name: _text(getattr(pose, name), name) for name in ("frame_id", "episode", "place")}
    return replace(pose, stamp=_stamp(pose.stamp, "stamp"), jumped=bool(pose.jumped), **plain)


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r:.40}, not a string")
    return value.encode(errors="replace").decode().replace("\0", " ")  # DDS carries no surrogate and no NUL


def _number(value: Any, name: str) -> float:
    if not hasattr(value, "__float__") or not math.isfinite(value):
        raise TypeError(f"{name} is {value!r:.40}, not a finite number")
    return float(value)


def _stamp(value: Any, name: str) -> int:
    if not hasattr(value, "__index__") or value >= _END_OF_ROS_TIME:
        raise TypeError(f"{name} is {value!r:.40}, not whole nanoseconds since 1970")
    return operator.index(value)
