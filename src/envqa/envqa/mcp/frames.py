"""The tool `frame`."""

import re
from typing import Annotated

from msgspec import Meta

from envqa.io.video import jpeg
from envqa.mcp.arguments import Call
from envqa.mcp.replies import Reply, clipped
from envqa.mcp.subjects import Subject
from envqa.records import Frame, InputError, stamps
from envqa.records.names import UNNAMED
from envqa.records.timeline import Part, Span, Timeline

MOST_BYTES = 500_000  # in base64, still well under the megabyte at which clients refuse a result
_SEARCHED = 500  # frames, each way, for one of the right camera
_LAG = 5 * stamps.SECOND  # a run's recorded end trails the present


class GetFrame(Call, frozen=True, kw_only=True):
    """Look at a camera image, by `id` or by `time`. Frames are kept only when the view changes, so a time gives the
    last one by then: check `seconds_earlier`. `previous` and `next` are the ids of that camera's neighbouring frames.
    """

    id: Annotated[str, Meta(description="An `image_id` from evidence")] = ""
    time: Annotated[str, Meta(description="ISO 8601, as results write it, or `latest`")] = ""
    camera: Annotated[str, Meta(description="With `time`: only this camera")] = ""
    robot: Annotated[str, Meta(description="With `time`: only this robot")] = ""
    size: Annotated[int, Meta(ge=64, le=1568, description="The most pixels on the longer side")] = 768

    def run(self, subject: Subject) -> Reply:
        if bool(self.id) == bool(self.time) or (self.id and (self.camera or self.robot)):
            raise InputError("Give either `id`, or `time` with any `camera` and `robot`.")
        moment = _stamp(self.time) if self.time not in ("", "latest") else None
        with subject.reading() as timeline:
            frame = timeline.frame(self.id) if self.id else _at(_of(self.robot, timeline), moment, self.camera)
            if frame is None:
                raise InputError(f"There is no frame {self.id!r:.200}. Give an `image_id` from evidence, or a `time`.")
            lane, run = timeline.within(Part((timeline.lane_of(frame.run),))), timeline.run(frame.run)
            before = _nearest(lane, Span(until=frame.stamp), frame.camera)
            after = _nearest(lane, Span(since=frame.stamp + 1), frame.camera)
        data, (width, height) = _fitted(frame.jpeg, self.size)
        fields = {
            "id": frame.id,
            "time": stamps.to_shown(frame.stamp),
            "seconds_earlier": None if moment is None else round((moment - frame.stamp) / stamps.SECOND, 3),
            "camera": frame.camera,
            "robot": run and run.robot,
            "episode": frame.episode,
            "width": width,
            "height": height,
            "previous": before and before.id,
            "next": after and after.id,
        }
        return Reply(clipped({name: value for name, value in fields.items() if value not in (None, "")}), data)


def _stamp(text: str) -> int:
    """Results cut a time to the microsecond, or without a date round it to the millisecond; a frame is no later."""
    if undated := re.fullmatch(r"PT(\d{1,9}(\.\d+)?)S", text):
        return stamps.from_seconds(float(undated[1])) + 499_999
    return min(stamps.from_iso(text) + 999, stamps.END_OF_TIME - 1)


def _of(robot: str, timeline: Timeline) -> Timeline:
    if not robot:
        return timeline
    if lanes := tuple(lane.number for lane in timeline.lanes() if (lane.robot or UNNAMED) == robot):
        return timeline.within(Part(lanes))
    raise InputError(f"There is no robot {robot!r:.100}. `describe` lists them.")


def _at(timeline: Timeline, moment: int | None, camera: str) -> Frame:
    """A frame of another run says nothing of that moment."""
    spans = [Span()] if moment is None else [Span(until=moment + 1), Span(since=moment + 1)]
    found = [frame for span in spans if (frame := _nearest(timeline, span, camera))]
    for frame in found:
        run = timeline.run(frame.run)
        if moment is None or run is None or run.start - _LAG <= moment <= run.end + _LAG:
            return frame
    if found:
        nearest = " and ".join(f"{frame.id!r:.200} ({stamps.to_shown(frame.stamp) or 'no time'})" for frame in found)
        raise InputError(f"No camera was being recorded then. Nearest: {nearest}.")
    cameras = {f.camera for span in spans for f in timeline.frames(span, newest_first=not span.since, limit=_SEARCHED)}
    if cameras:
        raise InputError(f"No frame near then is from {camera!r:.100}. The cameras are {', '.join(sorted(cameras))}.")
    raise InputError("No camera frames were recorded.")


def _nearest(timeline: Timeline, span: Span, camera: str) -> Frame | None:
    frames = timeline.frames(span, newest_first=span.since is None, limit=_SEARCHED if camera else 1)
    return next((frame for frame in frames if camera in ("", frame.camera)), None)


def _fitted(data: bytes, side: int) -> tuple[bytes, tuple[int, int]]:
    image = jpeg.decode(data)
    while max(image.size) > side or len(data) > MOST_BYTES:
        image.thumbnail((side, side))
        if len(data := jpeg.encode(image)) > MOST_BYTES:
            side = max(image.size) * 3 // 4
    return data, image.size
