"""A robot's YAML file: the names of places on its map, and the steps that its other topics stand for."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envqa.records import InputError, Outcome
from envqa.records.pddl import parse_step
from envqa.records.yaml_files import load_yaml, mapping

PLACE_RADIUS = 1.0
MAX_RULES = 1000
FIELD = re.compile(r"\{(\w+(?:\.\w+)*)\}")
_TOPIC = re.compile(r"/?\w+(/\w+)*")
_OUTCOMES = tuple(outcome for outcome in Outcome if outcome is not Outcome.RUNNING)


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    x: float
    y: float
    radius: float = PLACE_RADIUS


@dataclass(frozen=True, slots=True, kw_only=True)
class TopicRule:
    topic: str
    step: str  # PDDL text, in which `{field}` stands for the message's value; so it does in `reason`
    conditions: tuple[tuple[str, str], ...] = ()  # a field, and the value that it must have
    lasts: bool = False  # whether the topic tells a state, so that a run of such messages is one step
    outcome: Outcome = Outcome.SUCCEEDED
    reason: str = ""

    def covers(self, topic: str) -> bool:
        """A relative name stands for that topic in any namespace."""
        full = "/" + topic.lstrip("/")
        return full == self.topic if self.topic.startswith("/") else full.endswith("/" + self.topic)


@dataclass(frozen=True, slots=True)
class RobotMap:
    places: tuple[Place, ...] = ()
    rules: tuple[TopicRule, ...] = ()
    frame: str = "map"  # of the places

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.topic for rule in self.rules))

    def place_at(self, x: float, y: float, frame_id: str) -> str:
        """The smallest place that holds the point, then the nearest. Empty if there is none."""
        if frame_id.rpartition("/")[2] != self.frame.rpartition("/")[2]:
            return ""
        around = ((place.radius, math.hypot(place.x - x, place.y - y), place.name) for place in self.places)
        return min((found for found in around if found[1] <= found[0]), default=(0, 0, ""))[2]


def read_robot_map(path: Path) -> RobotMap:
    """Raises InputError, with the place in the file and the cause."""
    document = mapping(load_yaml(path, "a robot file"), ("places", "frame", "topics"), f"{path}")
    places = mapping(document.get("places"), None, f"{path}, places")
    rules: list[TopicRule] = []
    for topic, entries in mapping(document.get("topics"), None, f"{path}, topics").items():
        where = f"{path}, topics.{_shown(topic)}"
        if not _TOPIC.fullmatch(topic):
            raise InputError(f"{where}: not a topic's name, such as /collision_event")
        entries = entries if isinstance(entries, list) and entries else [entries]
        if len(rules) + len(entries) > MAX_RULES:
            raise InputError(f"{where}: past the limit of {MAX_RULES:,} rules")
        rules += (_rule(topic, entry, where) for entry in entries)
    return RobotMap(
        tuple(_place(name, entry, f"{path}, places.{_shown(name)}") for name, entry in places.items()),
        tuple(rules),
        _text(document.get("frame", ""), f"{path}, frame") or "map",
    )


def as_argument(text: str) -> str:
    """One word of PDDL, whatever the text holds."""
    return "_".join(re.sub(r"[();]", " ", text[:200]).split())


def _shown(key: str) -> str:
    return " ".join(key.split())[:60]


def _place(name: str, entry: Any, where: str) -> Place:
    if not any(map(str.isalnum, as_argument(name))):
        raise InputError(f"{where}: a place needs a name")
    if isinstance(entry, list) and len(entry) == 2:
        entry = dict(zip("xy", entry, strict=True))
    fields = mapping(entry, ("x", "y", "radius"), where) if isinstance(entry, dict) else {}
    try:
        x, y, radius = float(fields["x"]), float(fields["y"]), float(fields.get("radius", PLACE_RADIUS))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{where}: expected metres, as [9.0, 0.5] or {{x: 9.0, y: 0.5, radius: 2}}") from None
    if not all(map(math.isfinite, (x, y, radius))) or radius <= 0:
        raise InputError(f"{where}: x and y must be finite, and the radius above zero")
    return Place(as_argument(name), x, y, radius)


def _rule(topic: str, entry: Any, where: str) -> TopicRule:
    keys = ("step", "when", "while", "outcome", "reason")
    fields = mapping(entry, keys, where) if isinstance(entry, dict) else {"step": entry}
    step, reason = (_text(fields.get(key, ""), f"{where}.{key}") for key in ("step", "reason"))
    try:
        parse_step(step)
    except InputError:
        raise InputError(f"{where}: expected a step, such as collide or 'grasp {{object.name}}'") from None
    if not {"{", "}"}.isdisjoint(FIELD.sub("", step + " " + reason)):
        raise InputError(f"{where}: braces must hold a field's name, such as {{data}} or {{status.text}}")
    if "when" in fields and "while" in fields:
        raise InputError(f"{where}: give 'when' for an event or 'while' for a state, not both")
    outcome = _text(fields.get("outcome", Outcome.SUCCEEDED), f"{where}.outcome").lower()
    if outcome not in _OUTCOMES:
        raise InputError(f"{where}: the outcome should be one of {', '.join(_OUTCOMES)}")
    key = "while" if "while" in fields else "when"
    wanted = mapping(fields.get(key), None, f"{where}.{key}")
    conditions = tuple((name, _text(value, f"{where}.{key}.{_shown(name)}")) for name, value in wanted.items())
    return TopicRule(
        topic=topic, step=step, conditions=conditions, lasts=key == "while", outcome=Outcome(outcome), reason=reason
    )


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{where}: expected text; put quotes around any that starts with a brace")
    return " ".join(value.split())
