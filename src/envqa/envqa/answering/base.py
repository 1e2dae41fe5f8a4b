"""What the answerers have in common."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from envqa.records import Frame
from envqa.records.answers import Answer, Evidence, Question
from envqa.records.timeline import Timeline
from envqa.store import Store


class TimelineAnswerer(Protocol):
    def answer(self, question: Question, timeline: Timeline) -> Answer:
        """`question.episode` is empty or a stored id, and `question.now` is set unless it is `log` or `vlm`.

        Raises InputError for a set-up that the user can mend. The router fills in `Answer.answerer`.
        """


@runtime_checkable
class ParticularAnswerer(TimelineAnswerer, Protocol):
    def suits(self, question: Question, timeline: Timeline) -> bool:
        """Whether `auto` should hand it this question."""


@runtime_checkable
class TrainedAnswerer(ParticularAnswerer, Protocol):
    """One whose model knows only the world that it was trained in, and suits only such frames and such words."""

    def keep_up(self, memory: Store, /) -> None:
        """Do for new frames whatever can be done before a question comes."""


@runtime_checkable
class BatchAnswerer(TimelineAnswerer, Protocol):
    def answer_all(self, questions: Sequence[Question], timeline: Timeline) -> list[Answer]:
        """Questions about one episode, for less than they would cost one by one. Their `now` may be unset."""


def frame_evidence(frame: Frame, timeline: Timeline) -> Evidence:
    return Evidence(
        text=f"a frame from {frame.camera}",
        episode=frame.episode,
        start=frame.stamp,
        end=frame.stamp,
        image_id=frame.id,
        pose=timeline.pose_at(frame.episode, frame.stamp),
    )
