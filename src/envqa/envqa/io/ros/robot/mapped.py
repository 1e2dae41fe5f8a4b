"""The topics that a robot's file turns into steps."""

import math
from typing import Any

from envqa.io.ros.robot.journal import Entry, StepJournal
from envqa.io.ros.robot.robot_map import FIELD, TopicRule, as_argument
from envqa.records import InputError
from envqa.records.pddl import Deed, parse_step


class MappedTopics:
    def __init__(self, journal: StepJournal) -> None:
        self._journal = journal
        self._states: dict[tuple[str, TopicRule], Entry] = {}

    def hear(self, rules: list[TopicRule], message: Any, topic: str, now: int) -> None:
        for rule in rules:
            holds = all(_equals(_value(message, name), wanted) for name, wanted in rule.conditions)
            text = FIELD.sub(lambda name: as_argument(_text(message, name[1])), rule.step) if holds else ""
            deed = parse_step(text) if text.strip("() ") else None
            state = self._states.get((topic, rule))
            if state and deed == Deed(state.step.action, state.step.args):
                continue
            if state:
                self._journal.end(self._states.pop((topic, rule)), now, rule.outcome, state.step.reason)
            if deed:
                reason = FIELD.sub(lambda name: " ".join(_text(message, name[1]).split()), rule.reason)
                entry = self._journal.begin(deed, now, topic)
                if rule.lasts:
                    self._journal.update(entry, reason=reason)
                    self._states[topic, rule] = entry
                else:
                    self._journal.end(entry, now, rule.outcome, reason)


def _value(message: Any, path: str) -> Any:
    """`status.0.name`. Only the message's own fields can be reached."""
    value = message
    for name in path.split("."):
        if name.isdecimal() and len(name) < 9 and not isinstance(value, str) and hasattr(value, "__len__"):
            if int(name) >= len(value):
                return ""
            value = value[int(name)]
        elif name in _fields(value):
            value = getattr(value, name)
        else:
            fields = ", ".join(field for field in _fields(value) if field.islower()) or "none"
            raise InputError(f"the robot file names the field {path!r}, but the fields there are: {fields}")
    value = value.item() if getattr(value, "ndim", None) == 0 else value  # one of NumPy's numbers
    if isinstance(value, bytes) and len(value) == 1:  # rclpy's `byte`
        return value[0]
    if not isinstance(value, str | int | float):
        raise InputError(f"the robot file names the field {path!r}, which is not one number, text or flag")
    return value


def _fields(message: Any) -> list[str]:
    names = message.get_fields_and_field_types() if hasattr(message, "get_fields_and_field_types") else None
    names = names or getattr(message, "__dataclass_fields__", None) or getattr(message, "__dict__", ())
    return [name for name in names if not name.startswith("_")]


def _text(message: Any, path: str) -> str:
    value = _value(message, path)
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:g}" if isinstance(value, float) else str(value)[:1000]


def _equals(value: str | float, wanted: str) -> bool:
    if isinstance(value, str):
        return " ".join(value.split()) == wanted
    if isinstance(value, bool):
        return wanted.lower() in (("true", "yes", "on", "1") if value else ("false", "no", "off", "0"))
    try:
        return math.isclose(value, float(wanted), rel_tol=1e-6)  # a float32 never quite equals what was typed
    except ValueError:
        raise InputError(f"the robot file compares a number with {wanted!r:.40}") from None
