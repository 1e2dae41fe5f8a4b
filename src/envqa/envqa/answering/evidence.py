"""Records as the evidence of an answer."""

import io

from envqa.engine.selection import MOST_CITED, SAMPLE_CITED
from envqa.english.render.wording import Wording
from envqa.query.results import Result, Sample, Spell, end_of, start_of
from envqa.records import Box, Frame, Note, Pose, Sighting, Step
from envqa.records.answers import Area, Evidence, Gap, area_of
from envqa.records.names import UNNAMED
from envqa.records.timeline import Part, Timeline

MOST_EVIDENCE = 50
MOST_GAPS = 100


def evidence_of(result: Result, words: Wording, timeline: Timeline) -> tuple[Evidence, ...]:
    is_sample = len(result.evidence) > MOST_CITED and len(result.rows) < len(result.evidence)
    items = (*(result.evidence[-SAMPLE_CITED:] if is_sample else result.evidence[:MOST_EVIDENCE]), *result.related)
    records = (
        record for item in items[:MOST_EVIDENCE] for record in (item.shown_by if isinstance(item, Spell) else [item])
    )
    if len({lane.robot for lane in timeline.lanes()}) < 2:
        return tuple(record_evidence(record, words.fact(record), timeline) for record in records)
    return tuple(record_evidence(r, f"{_robot(r.run, timeline)}: {words.fact(r)}", timeline) for r in records)


def gaps_of(result: Result) -> tuple[Gap, ...]:
    parts = result.parts if result.parts and result.parts[0].robots else [result]
    found = (
        Gap(
            records=gap.records,
            cause=gap.cause,
            start=since,
            end=until - 1,
            robot=gap.robot or (part.robots or ("",))[0],
        )
        for part in parts
        for gap in part.gaps
        for since, until in gap.missing[-MOST_GAPS:]
    )
    return tuple(dict.fromkeys(found))[:MOST_GAPS]


def _robot(key: int, timeline: Timeline) -> str:
    return (run.robot if (run := timeline.run(key)) else "") or UNNAMED


def _episode(record: Step | Sighting | Pose | Note | Sample | Frame, timeline: Timeline) -> str:
    """Without one of its own, its run."""
    return getattr(record, "episode", "") or (run.id if (run := timeline.run(record.run)) else "")


def record_evidence(record: Step | Sighting | Pose | Note | Sample, text: str, timeline: Timeline) -> Evidence:
    """With the key frame and the pose at the record's end, where the memory has them."""
    start, end = start_of(record), record.end if isinstance(record, Step) else record.stamp
    if isinstance(record, Note | Sample):
        return Evidence(text=text, episode=_episode(record, timeline), start=start, end=end)
    if isinstance(record, Pose):
        return Evidence(text=text, episode=_episode(record, timeline), start=start, end=end, pose=record)
    lane = timeline.within(Part((timeline.lane_of(record.run),)))
    image_id = lane.frame_id_at(record.episode, end_of(record)) or getattr(record, "image_id", "")
    pose, box = lane.pose_at(record.episode, end_of(record)), None
    # A box holds only for its own image. The key frame before it may be of another view, or another camera.
    if isinstance(record, Sighting) and record.box and (frame := timeline.frame(record.image_id)):
        image_id, box = frame.id, _area_in(frame, record.box)
    episode = _episode(record, timeline)
    return Evidence(text=text, episode=episode, start=start, end=end, image_id=image_id, pose=pose, box=box)


def _area_in(frame: Frame, box: Box) -> Area | None:
    from PIL import Image  # which few answers need

    try:
        with Image.open(io.BytesIO(frame.jpeg), formats=("JPEG",)) as image:
            return area_of(box, *image.size)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def frame_evidence(frame: Frame, timeline: Timeline) -> Evidence:
    return Evidence(
        text=f"a frame from {frame.camera}",
        episode=_episode(frame, timeline),
        start=frame.stamp,
        end=frame.stamp,
        image_id=frame.id,
        pose=timeline.within(Part((timeline.lane_of(frame.run),))).pose_at(frame.episode, frame.stamp),
    )
