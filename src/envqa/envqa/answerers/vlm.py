"""The `vlm` answerer: a pretrained vision-language model looks at key frames."""

import re
from collections.abc import Callable
from typing import Protocol

from envqa.answerers.base import frame_evidence
from envqa.records import Frame
from envqa.records.answers import Answer, Question, Status
from envqa.records.stamps import has_clock, to_datetime
from envqa.records.timeline import Span, Timeline

MAX_FRAMES = 8

_ABOUT_SIGHT = re.compile(
    r"\b(see|seen|saw|spot(ted)?|notice[d]?|visible|look(s|ed)?|colou?rs?|made of|material|shape|describe|camera"
    r"|(is|are|was|were) there|(kind|sort|type) of|(what|which) room|what (is|was|were) (on|in|next to|near))\b",
    re.IGNORECASE,
)
# A frame cannot tell when something happened or in what order, and this answerer does not narrow by time.
_BEYOND_A_FRAME = re.compile(
    r"\b(when|before|after|between|first|last|ago|until|since|while|yesterday|today|tonight|morning|afternoon|evening"
    r"|\w+day|how (often|long|many times)|why|not|never)\b|n't\b|\d",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"\W*(did|do|does|is|are|was|were|have|has|had|can|could)\b(?!.* or )", re.IGNORECASE)
_DID_YOU_SEE = re.compile(r"(?:did|do|have|can|could) you (?:ever )?(?:see|spot|notice)\w* (?!.* or )(.+?)\W*$", re.I)
_SUBJECT = re.compile(r"\bthe ((?:[a-z]+ )?[a-z]+?)(?= (?:that|which|you|in|on|near|made|look|is|was)\b|\W*$)", re.I)


class FrameReader(Protocol):
    def probability_of_yes(self, jpeg: bytes, question: str) -> float: ...

    def reply(self, jpeg: bytes, question: str) -> tuple[str, float]: ...


def is_about_sight(text: str) -> bool:
    """Whether a look at a frame could answer it. A model replies to anything, so nothing else is handed to one."""
    return bool(_ABOUT_SIGHT.search(text)) and not _BEYOND_A_FRAME.search(text)


class VlmAnswerer:
    def __init__(self, load: Callable[[], FrameReader]) -> None:
        """The model is loaded by the first question that needs it."""
        self._load = load
        self._model: FrameReader | None = None

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        if beyond := _BEYOND_A_FRAME.search(question.text):
            sentence = f'I cannot judge "{beyond[0]}" from single frames. Try "did you see a mug?", or ask the log.'
            return Answer(status=Status.NOT_UNDERSTOOD, sentence=sentence)
        frame_ids = timeline.frame_ids(Span(episode=question.episode or None))
        frames = [frame for frame_id in _spread(frame_ids) if (frame := timeline.frame(frame_id))]
        if not frames:
            return Answer(status=Status.UNKNOWN, sentence="I have no camera frames to look at.")
        self._model = self._model or self._load()
        text = " ".join(question.text.split())
        if sought := _DID_YOU_SEE.match(text):
            text = f"Is there {sought[1]} in the image?"
        if _YES_OR_NO.match(text):
            return _whether(self._model, text, frames, len(frame_ids), timeline)
        return _what(self._model, text, frames, timeline)


def _spread(frame_ids: list[str]) -> list[str]:
    if len(frame_ids) <= MAX_FRAMES:
        return frame_ids
    return [frame_ids[i * (len(frame_ids) - 1) // (MAX_FRAMES - 1)] for i in range(MAX_FRAMES)]


def _likeliest(model: FrameReader, text: str, frames: list[Frame]) -> tuple[float, Frame]:
    return max(((model.probability_of_yes(frame.jpeg, text), frame) for frame in frames), key=lambda pair: pair[0])


def _whether(model: FrameReader, text: str, frames: list[Frame], stored: int, timeline: Timeline) -> Answer:
    probability, frame = _likeliest(model, text, frames)
    if probability >= 0.5:
        return _answered("yes", probability, text, frame, timeline)
    if len(frames) == stored:
        return _answered("no", 1 - probability, text, frame, timeline)
    sentence = f"Not in the {len(frames)} frames that I looked at, but those are only some of my {stored}."
    return Answer(status=Status.UNKNOWN, sentence=sentence, understood_as=text)


def _what(model: FrameReader, text: str, frames: list[Frame], timeline: Timeline) -> Answer:
    if subject := _SUBJECT.search(text):
        shown, frame = _likeliest(model, f"Is there a {subject[1]} in the image?", frames)
        if shown < 0.5:
            sentence = f"I found no {subject[1]} in the {len(frames)} frames that I looked at."
            return Answer(status=Status.UNKNOWN, sentence=sentence, understood_as=text)
        reply, probability = model.reply(frame.jpeg, text)
        return _answered(_short(reply), shown * probability, text, frame, timeline)

    # With nothing to search for, the frames vote, each with the model's confidence in its reply.
    replies = [(*model.reply(frame.jpeg, text), frame) for frame in frames]
    votes = [sum(p for other, p, _ in replies if _short(other) == _short(reply)) for reply, _, _ in replies]
    reply, _, frame = replies[max(range(len(replies)), key=lambda i: (votes[i], replies[i][1]))]
    return _answered(_short(reply), max(votes) / len(replies), text, frame, timeline)


def _short(reply: str) -> str:
    return reply.lower().strip(" .")


def _answered(short: str, confidence: float, understood_as: str, frame: Frame, timeline: Timeline) -> Answer:
    if not short:
        return Answer(status=Status.UNKNOWN, sentence="The frames told me nothing.", understood_as=understood_as)
    seen = f"what I saw at {to_datetime(frame.stamp):%H:%M:%S}" if has_clock(frame.stamp) else f"frame {frame.id}"
    return Answer(
        status=Status.ANSWERED,
        answer=short,
        sentence=f"{short[0].upper()}{short[1:]}, judging by {seen}.",
        confidence=confidence,
        understood_as=understood_as,
        evidence=(frame_evidence(frame, timeline),),
    )
