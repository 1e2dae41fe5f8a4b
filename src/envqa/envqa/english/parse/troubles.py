"""Words for incidents. A clause is about one if it names a kind, and its other words say only that it happened."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import Words, ordinal, word_set
from envqa.english.parse.marks import NO_MARKS, read_marks
from envqa.english.parse.patterns import SlotReader
from envqa.english.parse.tree import Event, Link
from envqa.query.senses import Category, Relation
from envqa.query.sources import DONE, RUNNING, IncidentKind, Incidents

_ALIKE = {
    "lidar laser scan scans scanner": ("lidar", "laser", "scan", "points"),
    "camera cameras image images video": ("camera", "image"),
    "gps gnss": ("gps", "gnss", "fix", "navsat"),
    "odometry odom": ("odom",),
    "imu gyro": ("imu", "gyro"),
    "sonar sonars ultrasonic": ("sonar", "ultraso", "range"),
    "motor motors": ("motor",),
    "battery": ("batt", "bms"),
    "cpu computer": ("cpu",),
}
_SPELLINGS = {word: names for words, names in _ALIKE.items() for word in words.split()}
_HOT = ("overheat", "overtemp", "over temp", "temp high", "too hot", "thermal")
_SIDE = "left|right|front|rear|back|top|depth|wheel|drive"
_SENSOR = "|".join(word for word, names in _SPELLINGS.items() if names[0] not in ("motor", "batt", "cpu"))
_SUBJECT = re.compile(
    rf"\b(?:(?P<side>{_SIDE}) )?(?P<part>{'|'.join(_SPELLINGS)}|sensors?|topics?)\b(?: (?:scanner|scans?|sensor)\b)?"
)
_IT = r"(?:anything|something|anyone|someone|anybody|(?:an |any )?obstacles?|things)"
_POSE = r"(?:locali[sz]ation|amcl|poses?|position|slam)(?: pose| estimate)?"
_BAD = r"(?:errors?|faults?|problems?|issues?|fail|failed|failures?)"
_SAYS = r"(?:(?:ever|go|went|goes|to|into|in|at|report|reported|show|showed|have|had|raise|raised|any|an|a|were|was) )*"


class _Kind(NamedTuple):
    kinds: frozenset[IncidentKind] | None
    phrase: re.Pattern[str]
    also: frozenset[str]  # other words that it may have
    needs: str | None  # a pattern for its subject; with None it can have none, and with "" any or none


def _kind(kinds: str, phrase: str, also: str = "", needs: str | None = None) -> _Kind:
    named = frozenset(map(IncidentKind, kinds.split())) or None
    return _Kind(named, re.compile(rf"\b(?:{phrase})\b"), word_set(also), needs)


_SET_OFF = "press pressed push pushed hit trigger triggered engage engaged activate activated trip tripped fire fired"
_KINDS = (
    _kind(
        "emergency_stop",
        r"(?:e stop|estop|(?:emergency|protective|safety) (?:stop|button|brake|halt))(?:s|ped)?",
        f"{_SET_OFF} button active on held down used use someone somebody anyone anybody make made in under state stay"
        " pressing hitting remain presses",
    ),
    _kind(
        "collision",
        rf"(?:collid(?:e|ed|es|ing)|crash(?:es|ed|ing)?|bump(?:s|ed|ing)?)(?: (?:with|into) {_IT})?"
        rf"|collisions?|impacts?|accidents?|(?:hit|hitting|strike|struck|(?:run|ran|drive|drove) into) {_IT}"
        rf"|bumpers? (?:(?:was|were|get|got|ever|been|first|last) )*"
        rf"(?:{_SET_OFF.replace(' ', '|')}|hits|go off|went off)",
    ),
    _kind(
        "low_battery",
        r"low (?:on )?(?:battery|charge|power)|battery (?:(?:ever|was|is|get|got|go|went|run|ran|running|become|became"
        r"|too|first|last|level) )*low",
        "run ran running warning warnings alarm alarms alert alerts",
    ),
    _kind(
        "localisation_jump",
        rf"{_POSE} (?:(?:ever|first|last|suddenly) )?(?:jump|jumps|jumped|glitch|glitches|teleport)|teleport(?:ed)?"
        rf"|jumps? in (?:the |your )?{_POSE}|relocali[sz](?:e|ed|ations?)",
        "sudden",
    ),
    _kind("stuck", r"stuck|stalls?|stalled"),
    _kind("diagnostic_error", r"overheat(?:s|ed|ing)?", needs=""),
    _kind(
        "silent_sensor",
        r"drop(?:s|ped)? ?outs?|(?:cut|cuts|black|blacked) out|outages?|blackouts?|silent|silence|quiet|offline|gaps?"
        r"|(?:stop|stops|stopped|quit) (?:publishing|sending|working|reporting|responding)|down|out|dead|die|died"
        r"|lose|lost|loss|interruptions?",
        "fall fell data in from messages stream feed signal",
        needs=rf"{_SENSOR}|sensors?|topics?",
    ),
    _kind("silent_sensor", r"drop ?outs?"),
    _kind(
        "diagnostic_error",
        rf"diagnostics? {_SAYS}{_BAD}|{_BAD} (?:\w+ ){{0,2}}?(?:in|on|from|by) (?:the |your )?diagnostics?"
        rf"|{_BAD} (?:did|do|have) (?:the |your )?diagnostics?|hardware {_BAD}",
        "level state status",
        needs="",
    ),
    _kind("diagnostic_error low_battery", rf"{_BAD}|wrong", "with in on from", needs="battery"),
    _kind("localisation_jump", rf"{_BAD} with (?:the |your )?{_POSE}|{_POSE} (?:problems?|issues?)"),
    _kind("diagnostic_error silent_sensor", rf"{_BAD}|wrong", "with in on from", needs=r"(?!topic)\w+"),
    _kind("diagnostic_error", r"faults?"),
    _kind("", r"incidents?|mishaps?|anomaly|anomalies|(?:anything|something) bad"),
)
_ANY_KIND = re.compile("|".join(kind.phrase.pattern for kind in _KINDS))
_HAPPENED = word_set("""
    you it your the a an any anything there did do does have has had was were is are been be being get got gotten
    getting go went gone ever happen happening see step steps experience experienced suffer suffered recorded record
    report reported reports logged show that time , of for having
""")
_ANYWHERE = word_set("anywhere somewhere")
_AT = word_set("at in near by outside")
_VAGUE = re.compile(r" for (?:a while|a bit|a moment|some time)\b| (?:on|along) the way$")
WORDS = frozenset(_SPELLINGS) | word_set("""
    estop estops estopped amcl slam localisation localization relocalise relocalize relocalised relocalized dropout
    dropouts diagnostic diagnostics collision collisions emergency incident incidents bumper overheat overheated sensor
    sensors offline
""")


def read_incident(words: Words, lexicon: Lexicon, read: SlotReader) -> Event | None:
    """None where the robot's own steps or things go by those words."""
    text = _VAGUE.sub("", " ".join(words))
    for kind in _KINDS if _ANY_KIND.search(text) else ():
        if not (named := kind.phrase.search(text)):
            continue
        rest = f"{text[: named.start()]} {text[named.end() :]}"
        subject = _SUBJECT.search(rest) if kind.needs is not None else None
        if kind.needs and not (subject and re.fullmatch(kind.needs, subject["part"])):
            continue
        rest = rest.replace(subject[0], "", 1) if subject else rest
        if _is_its_own(kind, named[0], subject, lexicon) or (event := _event(rest, kind, words, read)) is None:
            continue
        called = " ".join(filter(None, (subject and subject[0], "overheating" * named[0].startswith("overheat"))))
        source = Incidents(kind.kinds, _about(subject, named[0]))
        return replace(event, source=source, called=called)
    return None


def names_a_stop(words: Words, lexicon: Lexicon) -> bool:
    """An emergency stop that was not read as one must not be taken for a step, and denied."""
    named = _KINDS[0].phrase.search(" ".join(words))
    return (
        bool(named)
        and not any(sense.verb.endswith("stop") for sense in lexicon.verbs.senses.values())
        and not (named and lexicon.nouns.thing(tuple(named[0].split())).names)
    )


def _is_its_own(kind: _Kind, phrase: str, subject: re.Match[str] | None, lexicon: Lexicon) -> bool:
    nouns, verbs = lexicon.nouns, lexicon.verbs
    if kind.kinds == frozenset({IncidentKind.COLLISION}):
        is_a_step = any(sense.category is Category.COLLISION for sense in verbs.senses.values())
        hits = verbs.verb("hit") if phrase.startswith("hit") else None  # as a thing that is thrown may
        others = (
            [a for a in hits.actions | hits.implying if verbs.senses[a].category is not Category.COLLISION]
            if hits
            else []
        )
        return bool(others) or (is_a_step and phrase.startswith(("collide", "colliding")))
    is_a_deed = kind.kinds != frozenset({IncidentKind.EMERGENCY_STOP}) and verbs.is_recorded(tuple(phrase.split()))
    return is_a_deed or nouns.is_recorded(tuple((subject[0] if subject else phrase).split()))


def _event(rest: str, kind: _Kind, whole: Words, read: SlotReader) -> Event | None:
    words, links = tuple(word for word in rest.split() if word not in _ANYWHERE), tuple[Link, ...]()
    for at in (at for at, word in enumerate(words[:-1]) if word in _AT):
        if (place := read("thing", words[at + 1 :]) or read("thing", (" ".join(words[at + 1 :]),))) and place.known:
            if not place.is_any and place.words != "it":
                words, links = words[:at], (Link(Relation.TO, place, words[at]),)
            break
    marks = read_marks(tuple(word for word in words if word not in _HAPPENED | kind.also), NO_MARKS)
    if marks is None or marks.negated or marks.outcomes or marks.could:
        return None
    is_now = whole[0] in ("is", "are") and "there" not in whole
    if is_now and kind.kinds in (frozenset({IncidentKind.STUCK}), frozenset({IncidentKind.COLLISION})):
        return None  # their signs are of a moment, and do not say whether it is over
    position = marks.position or next(filter(None, map(ordinal, whole)), None)
    return Event(
        records=Incidents, links=links, position=position, times=marks.times, outcomes=RUNNING if is_now else DONE
    )


def _about(subject: re.Match[str] | None, phrase: str) -> frozenset[str] | None:
    names = _SPELLINGS.get(subject["part"], ("",)) if subject else ("",)
    symptoms = _HOT if phrase.startswith("overheat") else ("",)
    side = subject["side"] or "" if subject else ""
    return frozenset(f"{side} {name} {symptom}".strip() for name in names for symptom in symptoms) - {""} or None
