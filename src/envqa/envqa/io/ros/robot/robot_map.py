"""A robot's YAML file: its name, the names of places on its map, and the steps that its other topics stand for."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from envqa.records import InputError, Outcome
from envqa.records.pddl import parse_step
from envqa.records.types import Place
from envqa.records.validation import Settings, validated
from envqa.records.yaml_files import read_yaml

MAX_RULES = 1000
FIELD = re.compile(r"\{(\w+(?:\.\w+)*)\}")
_TOPIC = re.compile(r"/?\w+(/\w+)*")
_OUTCOMES = tuple(outcome for outcome in Outcome if outcome is not Outcome.RUNNING)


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
class SignalRule:
    key: str  # a topic, perhaps followed by a field. A relative one stands for that topic in any namespace.
    name: str = ""
    unit: str = ""
    scale: float = 1.0
    is_excluded: bool = False

    def path_in(self, topic: str) -> str | None:
        """The field that it names in that topic's messages; empty for the topic itself."""
        parts = topic.strip("/").split("/")
        for name in ("/".join(parts[at:]) for at in range(1 if self.key.startswith("/") else len(parts))):
            if f"{self.key.strip('/')}/".startswith(f"{name}/"):
                return self.key.strip("/")[len(name) + 1 :]
        return None

    def covers(self, topic: str, path: str) -> bool:
        own = self.path_in(topic)
        return own is not None and f"{path}/".startswith(f"{own}/" * bool(own))


@dataclass(frozen=True, slots=True)
class RobotMap:
    places: tuple[Place, ...] = ()
    rules: tuple[TopicRule, ...] = ()
    frame: str = "map"  # of the places
    name: str = ""
    signals: tuple[SignalRule, ...] = ()

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.topic for rule in self.rules))

    def place_at(self, x: float, y: float, frame_id: str) -> str:
        """The smallest place that holds the point, then the nearest. Empty if there is none."""
        if frame_id.rpartition("/")[2] != self.frame.rpartition("/")[2]:
            return ""
        around = ((place.radius, math.hypot(place.x - x, place.y - y), place.name) for place in self.places)
        return min((found for found in around if found[1] <= found[0]), default=(0, 0, ""))[2]


class _File(Settings, frozen=True):
    name: str | None = None
    places: dict[str, Any] | None = None
    frame: str | None = None
    topics: dict[str, Any] | None = None
    signals: dict[str, Any] | None = None


class _Signal(Settings, frozen=True):
    name: str = ""
    unit: str = ""
    scale: float = 1.0


class _Rule(Settings, frozen=True):
    step: str | dict[str, Any]  # YAML reads an unquoted `{field}` as a map
    when: dict[str, str] | None = None
    while_: dict[str, str] | None = msgspec.field(default=None, name="while")
    outcome: str = Outcome.SUCCEEDED
    reason: str | dict[str, Any] | None = None


def read_robot_map(path: Path) -> RobotMap:
    """Raises InputError, with the place in the file and the cause."""
    file = validated(read_yaml(path), _File, path)
    rules: list[TopicRule] = []
    for topic, entries in (file.topics or {}).items():
        where = f"{path}, topics.{_line(topic):.60}"
        if not _TOPIC.fullmatch(topic):
            raise InputError(f"{where}: not a topic's name, such as /collision_event")
        entries = entries if isinstance(entries, list) and entries else [entries]
        if len(rules) + len(entries) > MAX_RULES:
            raise InputError(f"{where}: past the limit of {MAX_RULES:,} rules")
        rules += (_rule(topic, entry, where) for entry in entries)
    frame, named = _line(file.frame) or "map", (file.places or {}).items()
    places = (_place(name, entry, frame, f"{path}, places.{_line(name):.60}") for name, entry in named)
    if len(file.signals or ()) > MAX_RULES:
        raise InputError(f"{path}, signals: past the limit of {MAX_RULES:,} rules")
    signals = (_signal(key, entry, f"{path}, signals.{_line(key):.60}") for key, entry in (file.signals or {}).items())
    return RobotMap(tuple(places), tuple(rules), frame, _line(file.name), tuple(signals))


def as_argument(text: str) -> str:
    """One word of PDDL, whatever the text holds."""
    return "_".join(re.sub(r"[();]", " ", text[:200]).split())


def _signal(key: str, entry: Any, where: str) -> SignalRule:
    if not _TOPIC.fullmatch(key := key.replace(".", "/")):
        raise InputError(f"{where}: not a topic and a field, such as /lift/status/height")
    if str(entry).lower() in ("exclude", "false", "no", "off"):
        return SignalRule(key, is_excluded=True)
    rule = validated(entry if isinstance(entry, dict) else {"name": entry or ""}, _Signal, where)
    if not (math.isfinite(rule.scale) and rule.scale):
        raise InputError(f"{where}: the scale must be a number other than zero")
    return SignalRule(key, as_argument(rule.name), _line(rule.unit), rule.scale)


def _place(name: str, entry: Any, frame: str, where: str) -> Place:
    if not any(map(str.isalnum, as_argument(name))):
        raise InputError(f"{where}: a place needs a name")
    try:
        given = dict(zip("xy", entry, strict=True)) if isinstance(entry, list) else entry
        place = Place(as_argument(name), frame_id=frame, **{key: float(value) for key, value in given.items()})
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{where}: expected metres, as [9.0, 0.5] or {{x: 9.0, y: 0.5, radius: 2}}") from None
    if not all(map(math.isfinite, (place.x, place.y, place.radius))) or place.radius <= 0:
        raise InputError(f"{where}: x and y must be finite, and the radius above zero")
    return place


def _rule(topic: str, entry: Any, where: str) -> TopicRule:
    rule = validated(entry if isinstance(entry, dict) else {"step": entry or ""}, _Rule, where)
    if isinstance(rule.step, dict) or isinstance(rule.reason, dict):
        raise InputError(f"{where}: expected text; put quotes around any that starts with a brace")
    step, reason, lasts = _line(rule.step), _line(rule.reason), rule.while_ is not None
    try:
        parse_step(step)
    except InputError:
        raise InputError(f"{where}: expected a step, such as collide or 'grasp {{object.name}}'") from None
    if not {"{", "}"}.isdisjoint(FIELD.sub("", step + " " + reason)):
        raise InputError(f"{where}: braces must hold a field's name, such as {{data}} or {{status.text}}")
    if lasts and rule.when is not None:
        raise InputError(f"{where}: give 'when' for an event or 'while' for a state, not both")
    if (outcome := rule.outcome.lower()) not in _OUTCOMES:
        raise InputError(f"{where}: the outcome should be one of {', '.join(_OUTCOMES)}")
    conditions = tuple((name, _line(value)) for name, value in (rule.when or rule.while_ or {}).items())
    return TopicRule(
        topic=topic, step=step, conditions=conditions, lasts=lasts, outcome=Outcome(outcome), reason=reason
    )


def _line(text: str | None) -> str:
    return " ".join((text or "").split())
