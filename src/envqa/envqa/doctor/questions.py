"""Which kinds of question can be answered, from which topics and with which models."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from envqa.doctor import machine
from envqa.doctor.findings import Finding
from envqa.io.ros.position.conventions import locates
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.stream import RecordStream
from envqa.records.types import Shows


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
SIGNALS = RecordKind("signals", "Publish odometry, sensor_msgs/BatteryState, /diagnostics or any small message")

_SHOWN_BY = {
    **dict.fromkeys((Shows.STEPS, Shows.ACTIONS, Shows.ACTION), STEPS),
    Shows.SIGHTINGS: SIGHTINGS,
    Shows.POSES: POSES,
    Shows.FRAMES: FRAMES,
    Shows.NOTES: LOG,
    Shows.SIGNAL: SIGNALS,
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
    QuestionKind("What was your top speed?", "its speed, its battery and other readings", SIGNALS),
    QuestionKind("Were there any warnings?", "its log", LOG),
    QuestionKind("What colour was the door?", "looks, by vlm", FRAMES, (machine.TORCH, "vlm", "search")),
    QuestionKind("What did you do? (t5)", "deeds from frames alone", FRAMES, (machine.TORCH, "t5")),
    QuestionKind("Did that really happen?", "its log, checked by the camera", FRAMES, (machine.TORCH, "perceived")),
)


def sources_of(topic: str, message_type: str, robot: RobotMap | None) -> list[RecordKind]:
    """What the recorder makes of a topic that it reads."""
    shown = RecordStream(robot=robot).shows(topic, message_type)
    shown |= {Shows.POSES} if locates(topic, message_type) else set()
    kinds = {"".join(each.partition(":")[:2]) for each in shown}  # without an action's name or a signal's topic
    return list(dict.fromkeys(source for kind, source in _SHOWN_BY.items() if kind in kinds))


def examine(sources: Collection[RecordKind] | None, troubles: Collection[str]) -> Iterator[Finding]:
    """`sources` is None if nobody listened. Then it tells of recordings."""
    for kind in KINDS:
        causes = []
        if sources is not None and kind.source not in sources:
            causes.append(f"No {kind.source.name} are heard. {kind.source.cure}.")
        if lacking := [name for name in kind.needs if name in troubles]:
            causes.append(f"See above for: {', '.join(lacking)}.")
        proviso = f", in a recording that has {kind.source.name}" if sources is None else ""
        yield Finding(kind.example, not causes, " ".join((f"About {kind.about}{proviso}.", *causes)))
