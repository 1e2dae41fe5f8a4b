"""What is heard in a namespace."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from envqa.doctor import questions
from envqa.doctor.findings import TIMEOUT_SECONDS, Finding, apart
from envqa.io.ros.robot.robot_map import RobotMap

if TYPE_CHECKING:
    from envqa.nodes.listening.survey import TopicSurvey

Heard = tuple[list[Finding], set[questions.RecordKind]]
_CURE = "Start it with `envqa up --sim none` or `ros2 launch envqa robot_qa.launch.py`, in this namespace"


def examine(namespace: str, robot: RobotMap | None, seconds: float) -> Heard:
    """Raises InputError if ROS cannot be joined."""
    return apart(partial(_listen, namespace, robot, seconds), seconds + TIMEOUT_SECONDS)


def _listen(namespace: str, robot: RobotMap | None, seconds: float) -> Heard:
    from envqa.nodes.listening.survey import survey

    found = survey(namespace, robot, seconds)
    made = {name: questions.sources_of(name, message_type, robot) for name, message_type in found.types.items()}
    topics = list(_topics(found, made))
    sources = {source for topic in topics if topic.ok for source in made[topic.name]}
    others = [warning for warning in found.warnings if not any(warning in topic.detail for topic in topics)]
    return [*_nodes(found), *topics, *(Finding("topics", False, warning) for warning in others)], sources


def _nodes(found: "TopicSurvey") -> Iterator[Finding]:
    for name in ("recorder", "qa"):
        yield Finding(f"{name} node", *found.nodes.get(name, (False, f"not running. {_CURE}")))


def _topics(found: "TopicSurvey", made: dict[str, list[questions.RecordKind]]) -> Iterator[Finding]:
    """A topic of events is rightly silent while nothing happens. The recorder's warnings know which are not."""
    for name, message_type in sorted(found.types.items()):
        count, uses = found.counts[name], " and ".join(source.name for source in made[name])
        state = f"{count} message{'s' * (count > 1)}" if count else "published, and quiet for now"
        warnings = [warning for warning in found.warnings if warning.startswith(f"{name} ")]
        described = f"{message_type}{f', for {uses}' if uses else ''}: {state}"
        yield Finding(name, bool(count) or not warnings, described if count or not warnings else " ".join(warnings))
