"""Which kinds of question can be answered, from which topics and with which models."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from envqa.doctor import machine
from envqa.doctor.findings import Finding
from envqa.io.ros import topics
from envqa.io.ros.detections import DETECTIONS, LABELS
from envqa.io.ros.robot import definitions


class RecordKind(NamedTuple):
    name: str
    cure: str


STEPS = RecordKind(
    "steps",
    "Publish `steps` as examples/publish_steps.py does, run Nav2, PlanSys2 or any action server, "
    "or map your own topics with --robot",
)
SIGHTINGS = RecordKind("sightings", "Publish your detector's results on `sightings`, as envqa_interfaces/Sighting")
POSES = RecordKind("poses", "Publish nav_msgs/Odometry, on any topic")
FRAMES = RecordKind("frames", "Publish sensor_msgs/Image or CompressedImage, on any topic")
LOG = RecordKind("log lines", "Run the robot's nodes in this namespace, with /rosout enabled")

_SOURCES = {
    topics.SIGHTINGS.type: SIGHTINGS,
    topics.ODOMETRY.type: POSES,
    **dict.fromkeys((definitions.LOCALISATION, definitions.FIX, *definitions.TRANSFORMS), POSES),
    **dict.fromkeys((definitions.GRID, LABELS), None),
    **dict.fromkeys(DETECTIONS, SIGHTINGS),
    definitions.LOG: LOG,
    topics.EPISODES.type: None,
    **dict.fromkeys(topics.IMAGE_TYPES, FRAMES),
}


class QuestionKind(NamedTuple):
    example: str
    about: str
    source: RecordKind
    needs: tuple[str, ...] = ()  # findings, by name


KINDS = (
    QuestionKind("What did you do?", "deeds, their order, times and failures", STEPS),
    QuestionKind("Where did you see the mug?", "things that it saw and did not handle", SIGHTINGS),
    QuestionKind("How far did you travel?", "its position and distances", POSES),
    QuestionKind("Were there any warnings?", "its log", LOG),
    QuestionKind("What colour was the door?", "looks, by vlm", FRAMES, (machine.TORCH, "vlm", "search")),
    QuestionKind("What did you do? (t5)", "deeds from frames alone", FRAMES, (machine.TORCH, "t5")),
    QuestionKind("Did that really happen?", "its log, checked by the camera", FRAMES, (machine.TORCH, "perceived")),
)


def source_of(message_type: str) -> RecordKind | None:
    """Of a topic that the recorder reads. Actions, plans and mapped topics all become steps."""
    return _SOURCES.get(message_type, STEPS)


def examine(sources: Collection[RecordKind | None] | None, troubles: Collection[str]) -> Iterator[Finding]:
    """`sources` is None if nobody listened. Then it tells of recordings."""
    for kind in KINDS:
        causes = []
        if sources is not None and kind.source not in sources:
            causes.append(f"No {kind.source.name} are heard. {kind.source.cure}.")
        if lacking := [name for name in kind.needs if name in troubles]:
            causes.append(f"See above for: {', '.join(lacking)}.")
        proviso = f", in a recording that has {kind.source.name}" if sources is None else ""
        yield Finding(kind.example, not causes, " ".join((f"About {kind.about}{proviso}.", *causes)))
