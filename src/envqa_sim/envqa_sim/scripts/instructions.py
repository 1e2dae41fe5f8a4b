"""Env-QA's instruction lists, such as `{"FloorPlan10_physics_04": ["tidy sink", "push tomato"]}`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from envqa.ithor.actions import Action
from envqa.ithor.names import english
from envqa.records import InputError
from envqa.records.pddl import Deed
from envqa_sim.room_names import room_kind
from envqa_sim.scripts.arranging import Arranger
from envqa_sim.scripts.deeds import carry_out, understand
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.script import Plan, PlannedStep, Script

MAX_INSTRUCTION_CHARACTERS = 200

# How each is written. Each {} is an argument.
_WORDINGS = {
    Action.FIND: "find {}",
    Action.PICK_UP: "pick up {}",
    Action.MOVE_OUT: "move {} out of {}",
    Action.MOVE: "move {} to {}",
    Action.PUT_NEAR: "put {} near {}",
    Action.OPEN: "open {}",
    Action.CLOSE: "close {}",
    Action.TURN_ON: "turn on {}",
    Action.TURN_OFF: "turn off {}",
    Action.SLICE: "slice {}",
    Action.BREAK: "break {}",
    Action.THROW_TO_HIT: "throw {} to hit {}",
    Action.THROW_TO_BREAK: "throw {} to break {}",
    Action.THROW: "throw {}",
    Action.PUSH: "push {}",
    Action.FILL: "fill {} with {}",
    Action.EMPTY: "empty {}",
    Action.CLEAN: "clean {}",
    Action.DIRTY: "make {} dirty",
    Action.USE_UP: "use up {}",
    Action.TIDY: "tidy {}",
    Action.WAIT: "wait about 2 seconds",
}
_PATTERNS = [
    (Action.FILL, re.compile(r"fill (.+) with (\w+) and see \2")),
    (Action.DIRTY, re.compile(r"if (.+) is clean, make \1 dirty")),  # the object is arranged to be clean
    *((action, re.compile(wording.replace("{}", "(.+)"))) for action, wording in _WORDINGS.items()),
    (Action.FILL, re.compile("fill (.+)")),
    (Action.WAIT, re.compile("wait")),
]
_OTHER_NAMES = {"stove": "stoveburner"}

_KEY = re.compile(r"(?P<scene>FloorPlan\d+|[a-z_]+-\d+)(_physics)?(_(?P<number>\d{1,9}))?")
# The last list number of each kind of video.
_KINDS_IN_KITCHENS = {3: "exploring", 13: "random", 23: "object-centric", 32: "action-centric", 40: "comprehensive"}
_KINDS_ELSEWHERE = {5: "exploring", 15: "random", 31: "object-centric", 40: "action-centric"}


@dataclass(frozen=True, kw_only=True)
class InstructionScript(Script):
    deeds: tuple[Deed, ...]

    def prepare(self, robot: Robot) -> Plan:
        return plan_instructions(robot, self.deeds, Random(f"{self.label} {self.seed}"))


def plan_instructions(robot: Robot, deeds: Sequence[Deed], random: Random, *, may_create: bool = True) -> Plan:
    bindings = Arranger(robot, deeds, random).arrange(may_create=may_create)
    return Plan(describe(deeds), [PlannedStep(deed, carry_out(robot, bindings, deed, afresh=True)) for deed in deeds])


def parse_instruction(text: str) -> Deed:
    if len(text) > MAX_INSTRUCTION_CHARACTERS:
        raise InputError(f"an instruction may have {MAX_INSTRUCTION_CHARACTERS} characters, and this has {len(text)}")
    words = " ".join(word for word in text.lower().strip().removesuffix(".").split() if word != "the")
    for action, pattern in _PATTERNS:
        if match := pattern.fullmatch(words):
            try:
                return understand(Deed(action, tuple(_OTHER_NAMES.get(name, name) for name in match.groups())))
            except InputError as error:
                raise InputError(f"the instruction {text!r} has an {error}") from None
    raise InputError(f"unknown instruction {text!r}; instructions are like 'move mug to sink' or 'turn on faucet'")


def describe(deeds: Sequence[Deed]) -> str:
    return "; ".join(_WORDINGS[Action(action)].format(*map(english, args)) for action, args in deeds)


def has_instructions(document: Any) -> bool:
    return isinstance(document, dict) and any(map(_KEY.fullmatch, document))


def instruction_scripts(path: Path, document: Mapping[str, Any], seed: int = 0) -> list[InstructionScript]:
    return [_script(path, key, texts, seed) for key, texts in document.items()]


def _script(path: Path, key: str, texts: Any, seed: int) -> InstructionScript:
    match = _KEY.fullmatch(key)
    if not match:
        raise InputError(f"{path}: the key {key!r:.60} is not a room and a number, such as FloorPlan10_physics_01")
    place = f"{path}, {key:.60}"
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: should be a list of instructions, not {texts!r:.40}")
    try:
        kinds = _KINDS_IN_KITCHENS if room_kind(match["scene"]) == "kitchen" else _KINDS_ELSEWHERE
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    number = int(match["number"] or 0)
    deeds = tuple(_parse_at(f"{place}, step {index}", text) for index, text in enumerate(texts, 1))
    kind = next((kind for last, kind in kinds.items() if 1 <= number <= last), "")
    return InstructionScript(label=key, scene=match["scene"], kind=kind, task=describe(deeds), seed=seed, deeds=deeds)


def _parse_at(place: str, text: str) -> Deed:
    try:
        return parse_instruction(text)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
