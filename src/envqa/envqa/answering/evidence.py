"""Records as the evidence of an answer."""

from envqa.engine.selection import MOST_CITED, SAMPLE_CITED
from envqa.english.render.wording import Wording
from envqa.query.results import Result, Spell, end_of, start_of
from envqa.records import Frame, Note, Pose, Sighting, Step
from envqa.records.answers import Evidence
from envqa.records.timeline import Timeline

MOST_EVIDENCE = 50


def evidence_of(result: Result, words: Wording, timeline: Timeline) -> tuple[Evidence, ...]:
    is_sample = len(result.evidence) > MOST_CITED and len(result.rows) < len(result.evidence)
    items = (*(result.evidence[-SAMPLE_CITED:] if is_sample else result.evidence[:MOST_EVIDENCE]), *result.related)
    records = (
        record for item in items[:MOST_EVIDENCE] for record in (item.shown_by if isinstance(item, Spell) else [item])
    )
    return tuple(record_evidence(record, words.fact(record), timeline) for record in records)


def record_evidence(record: Step | Sighting | Pose | Note, text: str, timeline: Timeline) -> Evidence:
    """With the key frame and the pose at the record's end, where the memory has them."""
    start, end = start_of(record), record.end if isinstance(record, Step) else record.stamp
    if isinstance(record, Note):
        return Evidence(text=text, start=start, end=end)
    if isinstance(record, Pose):
        return Evidence(text=text, episode=record.episode, start=start, end=end, pose=record)
    image_id = timeline.frame_id_at(record.episode, end_of(record)) or getattr(record, "image_id", "")
    pose = timeline.pose_at(record.episode, end_of(record))
    return Evidence(text=text, episode=record.episode, start=start, end=end, image_id=image_id, pose=pose)


def frame_evidence(frame: Frame, timeline: Timeline) -> Evidence:
    return Evidence(
        text=f"a frame from {frame.camera}",
        episode=frame.episode,
        start=frame.stamp,
        end=frame.stamp,
        image_id=frame.id,
        pose=timeline.pose_at(frame.episode, frame.stamp),
    )
