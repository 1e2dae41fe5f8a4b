"""Questions and answers to and from the services `Ask` and `Query`."""

import json
import math
import re
from dataclasses import replace
from typing import Any

from envqa_interfaces.msg import Evidence as EvidenceMessage
from envqa_interfaces.srv import Ask, Query

from envqa.io.ros.decoding import pose_from, stamp_of
from envqa.query import queries
from envqa.query.codec import as_json
from envqa.records import stamps
from envqa.records.answers import Answer, Evidence, Question, Status, area_of

_TEXT_FIELDS = ("answer", "sentence", "answerer", "understood_as")
# The message has no field for a box, and a released message never changes. So the box ends its text.
_BOX = " [box {:.3f} {:.3f} {:.3f} {:.3f}]"
_ENDING_IN_A_BOX = re.compile(r" \[box((?: [01]\.\d{3}){4})\]\Z")
_OF_ROBOT = "\x1e"  # nor is there a field for a question's robot, so that ends the name of its conversation


def request_from(question: Question, kind: Any = Ask, **more: str) -> Any:
    return kind.Request(
        question=question.text,
        episode=question.episode,
        now=stamps.to_iso(question.now),
        conversation=question.conversation + (_OF_ROBOT + question.robot) * bool(question.robot),
        answerer=question.answerer,
        **more,
    )


def table_request_from(question: Question, query: queries.Query | None) -> Any:
    return request_from(question, Query, query=json.dumps(as_json(query)) if query else "")


def question_from(request: Any, clock: int) -> Question:
    now = stamps.from_iso(request.now) if request.now else clock
    conversation, _, robot = request.conversation.partition(_OF_ROBOT)
    return Question(request.question, request.episode, now, conversation, request.answerer, robot)


def table_response_from(answer: Answer) -> Any:
    response = response_from(answer, Query)
    response.query, response.rows = json.dumps(answer.query) if answer.query else "", json.dumps(answer.rows)
    response.column_names, response.column_types = ([str(column[at]) for column in answer.columns] for at in (0, 1))
    return response


def table_answer_from(response: Any) -> Answer:
    columns = tuple(zip(response.column_names, response.column_types, strict=True))
    rows, query = tuple(map(tuple, json.loads(response.rows))), json.loads(response.query or "null")
    return replace(answer_from(response), query=query, columns=columns, rows=rows)


def response_from(answer: Answer, kind: Any = Ask) -> Any:
    return kind.Response(
        status=answer.status.value,
        roles=list(answer.roles),
        confidence=float(answer.confidence),
        evidence=[_evidence_message(evidence) for evidence in answer.evidence],
        **{name: getattr(answer, name) for name in _TEXT_FIELDS},
    )


def answer_from(response: Any) -> Answer:
    return Answer(
        status=Status(response.status),
        roles=tuple(response.roles),
        confidence=round(response.confidence, 6),  # what float32 holds
        evidence=tuple(_evidence(message) for message in response.evidence),
        **{name: getattr(response, name) for name in _TEXT_FIELDS},
    )


def _evidence_message(evidence: Evidence) -> Any:
    text = evidence.text + (_BOX.format(*evidence.box) if evidence.box else "")
    message = EvidenceMessage(episode=evidence.episode, text=text, image_id=evidence.image_id)
    _set_time(message.start, evidence.start)
    _set_time(message.end, evidence.end)
    if pose := evidence.pose:
        _set_time(message.pose.header.stamp, pose.stamp)
        message.pose.header.frame_id = pose.frame_id or "odom"
        position, orientation = message.pose.pose.position, message.pose.pose.orientation
        position.x, position.y, position.z = pose.x, pose.y, pose.z
        orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def _set_time(time: Any, stamp: int | None) -> None:
    if stamp is not None and stamps.has_clock(stamp):
        time.sec, time.nanosec = divmod(stamp, stamps.SECOND)


def _evidence(message: Any) -> Evidence:
    header, box = message.pose.header, _ENDING_IN_A_BOX.search(message.text) if message.image_id else None
    return Evidence(
        text=message.text[: box.start()] if box else message.text,
        box=area_of([float(edge) for edge in box[1].split()]) if box else None,
        episode=message.episode,
        start=stamp_of(message.start),
        end=stamp_of(message.end),
        image_id=message.image_id,
        pose=pose_from(header, message.pose.pose, 0) if header.frame_id else None,
    )
