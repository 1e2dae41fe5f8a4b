"""The questions about the shifts, and whether an answer fits one. README.md gives the rules."""

import re
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from envqa import Answer, Status
from envqa.records.enums import StrEnum

FOLDER = Path(__file__).parent
FILES = {"warehouse": "warehouse.jsonl", "field": "field_held_out.jsonl", "hospital": "hospital_held_out.jsonl"}
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
DENIALS = ("no", "none", "nothing", "nowhere", "never", "0")


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    REFUSED = "refused"


class Label(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True, omit_defaults=True):
    pass


class YesNo(Label, tag="yes_no"):
    value: bool
    fact: str = ""


class Number(Label, tag="number"):
    value: float
    tolerance: float
    either_sign: bool = False
    fact: str = ""


class Time(Label, tag="time"):
    value: datetime
    tolerance: float
    fact: str = ""


class Words(Label, tag="words"):
    groups: list[list[str]]
    without: list[str] = msgspec.field(default_factory=list)


class Unknown(Label, tag="unknown"):
    pass


Expectation = YesNo | Number | Time | Words | Unknown


class Case(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    question: str
    expect: Expectation


def cases(shift: str) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines((FOLDER / FILES[shift]).read_bytes())


def judge(expect: Expectation, answer: Answer) -> Verdict:
    if answer.status in (Status.UNKNOWN, Status.NOT_UNDERSTOOD):
        return Verdict.RIGHT if isinstance(expect, Unknown) else Verdict.REFUSED
    fits = answer.status is Status.ANSWERED and _fits(expect, answer.answer.strip(), answer.sentence)
    return Verdict.RIGHT if fits else Verdict.WRONG


def _fits(expect: Expectation, short: str, sentence: str) -> bool:
    match expect:
        case YesNo():
            return short.lower() == ("yes" if expect.value else "no")
        case Number() if NUMBER.fullmatch(short):
            number = abs(float(short)) if expect.either_sign else float(short)
            return abs(number - expect.value) <= expect.tolerance + 1e-9
        case Time():
            try:
                time = datetime.fromisoformat(short)
            except ValueError:
                return False
            return (
                abs((time.replace(tzinfo=time.tzinfo or timezone.utc) - expect.value).total_seconds())
                <= expect.tolerance
            )
        case Words() if short.lower() not in DENIALS:
            text = f"{short} | {sentence}"
            found = all(any(_mentions(text, word) for word in group) for group in expect.groups)
            return found and not any(_mentions(short, word) for word in expect.without)
    return False


def _mentions(text: str, phrase: str) -> bool:
    """A word may be a stem, if it has four letters or more. A number must be whole, and no part of a time of day."""
    pattern = re.escape(phrase).replace(r"\ ", r"[\s_-]*")
    if phrase[0].isdigit():
        pattern = rf"(?<![\d:.]){pattern}"
    if phrase[-1].isdigit():
        pattern += r"(?![\d:])"
    elif len(phrase) < 4:
        pattern += r"s?(?![a-z])"
    return re.search(rf"(?<![a-z]){pattern}", text.lower()) is not None
