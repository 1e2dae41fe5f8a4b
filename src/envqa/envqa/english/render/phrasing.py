"""Names, steps, poses and times in English."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import lru_cache

from envqa.english.lexicon.noun_lexicon import bare, name_words
from envqa.english.lexicon.nouns import CONTAINERS, ROOMS, SURFACES
from envqa.english.lexicon.verbs import PREPOSITIONS_OF_VERBS
from envqa.english.lexicon.words import gerund, past, phrases
from envqa.ithor.names import object_type
from envqa.ithor.room_state import LIQUIDS
from envqa.query.results import HAND, WholeRun
from envqa.query.senses import Effect, Meaning, Relation, Sense, Senses, meaning_of
from envqa.records import Outcome, Pose, Step
from envqa.records.points import is_geographic, is_odometry, point_name, point_of, position_name
from envqa.records.stamps import SECOND, has_clock, has_date
from envqa.records.types import INFERRED, TaskRun

_RUN_TOGETHER = (
    "shut down, start up, set up, clean up, back up, drop off, power on, power off, wake up, check in, log in, warm up"
)
_LEADS_TO = {
    verb: word
    for word, verbs in {
        "into": "pour load scoop crack pack ladle drain empty discard sweep plug screw spoon tip sort hammer drill",
        "in": "bake boil fry whisk stir mix simmer soak steep wash rinse plant install add search",
        "on": "spread sprinkle spray stack hang mount",
        "to": "attach connect read wheel drag push pull tow send show feed roll slide fasten tie walk escort guide",
        "from": "receive unload unpack accept borrow buy order",
        "with": "dry wipe scrub polish cover season sweeten",
    }.items()
    for verb in verbs.split()
}
SPOKEN = {
    "pick": "pick up",
    "pickup": "pick up",
    "putdown": "put down",
    "goto": "go",
    "nav": "go",
    "handover": "hand over",
    **{f"{verb}{particle}": f"{verb} {particle}" for verb, particle in phrases(_RUN_TOGETHER)},
}
GO_WITHOUT_TO = ("visit", "enter", "approach", "reach")
# What these act on belongs to the argument: `scan_barcode box` scans the barcode of the box.
_OF_SOMETHING = ("scan", "take", "count", "read", "measure", "check", "inspect", "record", "open", "close", "get")
_WITHOUT_ARTICLE = frozenset(
    (*LIQUIDS, "home", "base", "receiving", "shipping", "packing", "picking", "staging", "sorting", "radiology")
)
_CLOSETS = frozenset({"wardrobe", "closet", "cupboard", "room", "shed", "garage"})
_COMMON_RECEIVERS = re.compile(r"(dog|cat|baby|nurse|doctor|guest|visitor|customer|courier|patient|user|driver)s?$")
PREPOSITIONS = {
    Relation.TO: "to", Relation.FROM: "out of", Relation.NEAR: "near", Relation.WITH: "with", Relation.HIT: "to hit",
    Relation.BREAK: "to break",
}  # fmt: skip


@lru_cache(maxsize=1 << 14)
def the(name: str) -> str:
    """ "the butter knife", but "valve 3"."""
    if point_of(name):
        return f"({name.replace(',', ', ')})"
    if is_a_proper_name(name):
        return name
    words = bare(name)
    if words.startswith(("mr ", "mrs ", "ms ", "dr ")):
        return words.title()
    last = words.rpartition(" ")[2]
    if len(last) == 1:
        return words[:-1] + last.upper()
    return words if last.isdecimal() or words in _WITHOUT_ARTICLE else f"the {words}"


def is_a_proper_name(name: str) -> bool:
    return name.isalpha() and name.istitle() and len(name) > 1 and not (object_type(name) or ROOMS.search(name.lower()))


def receiver(name: str) -> str:
    """Most likely a person, so with no article unless it is plainly a noun."""
    return the(name) if is_a_proper_name(name) or _COMMON_RECEIVERS.search(name) else bare(name)


def preposition(place: str) -> str:
    if object_type(place) or place == "cart":
        return "in" if place.lower().replace("_", "") in CONTAINERS else "on"
    return "in" if SURFACES.isdisjoint(name_words(place)) else "on"


def at_place(place: str) -> str:
    return "in my hand" if place == HAND else f"{preposition(place)} {the(place)}"


def standing_at(place: str) -> str:
    """One is in a room, and at anything else."""
    return f"{'in' if ROOMS.search(place.lower()) else 'at'} {the(place)}"


def joined(parts: Sequence[str], most: int = 12) -> str:
    if len(parts) > most:
        parts = [*parts[: most - 1], f"{len(parts) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number) or counted(number, "time")


def deed(step: Step, senses: Senses) -> str:
    """In the base form: "put the mug in the fridge"."""
    if isinstance(step, WholeRun):
        return f'record the run "{step.id}"'
    if isinstance(step, TaskRun):
        return f'do the task "{step.action}"'
    sense = senses[step.action]
    meaning = meaning_of(sense, step.args)
    thing = the(meaning.thing) if meaning.thing else ""
    if sense.verb == "make dirty":
        return f"make {thing or 'something'} dirty"
    verb = SPOKEN.get(sense.verb, sense.verb)
    if sense.implied.startswith("for_"):  # ask_for_help
        return f"{verb} {' '.join(map(the, meaning.names[1:]))} {bare(sense.implied)}".replace("  ", " ")
    if thing and verb in ("search", "look"):
        verb += " for"
    if thing and verb == "wait" and ROOMS.search(meaning.thing) and not meaning.target:
        return f"wait in {thing}"
    if sense.family == "recover" and verb != "recover":
        return " ".join(filter(None, (verb, thing, "to recover")))
    if thing and not (meaning.target or sense.implied) and verb in PREPOSITIONS_OF_VERBS:
        return f"{verb} {PREPOSITIONS_OF_VERBS[verb]} {thing}"
    if meaning.source and meaning.target and meaning.effect is Effect.NONE and sense.verb in _LEADS_TO:
        return f"{verb} {thing} ({bare(meaning.source)}, {bare(meaning.target)})"  # nothing says which is which
    source = meaning.source and f"{'out of' if sense.relation is Relation.FROM else 'from'} {the(meaning.source)}"
    return " ".join(filter(None, (verb, thing, source, meaning.target and _target(meaning))))


def _target(meaning: Meaning) -> str:
    sense, name = meaning.sense, meaning.target
    if sense.relation is not Relation.TO:
        return f"{PREPOSITIONS[sense.relation]} {the(name)}"
    is_inside = sense.verb == "hang" and not _CLOSETS.isdisjoint(name_words(name))
    if meaning.thing and meaning.thing != sense.implied and sense.verb in _LEADS_TO and not is_inside:
        return f"{_LEADS_TO[sense.verb]} {the(name)}"
    if meaning.effect is Effect.FILL:
        return f"with {bare(name)}"
    if sense.family == "put":
        return at_place(name)
    if sense.family == "give":
        return f"to {receiver(name)}"
    if meaning.thing and meaning.thing == sense.implied and meaning.effect is Effect.NONE:
        return f"of {the(name)}" if sense.verb in _OF_SOMETHING else f"({bare(name)})"
    if sense.verb in GO_WITHOUT_TO or name == "home":
        return the(name)
    return f"{'to' if meaning.effect in (Effect.PUT, Effect.GO) else 'at'} {the(name)}"


def verb_of(sense: Sense) -> str:
    """An action without its arguments: "load the dishwasher"."""
    verb = SPOKEN.get(sense.verb, sense.verb).removesuffix(" for")
    return f"{verb} {the(sense.implied)}" if sense.implied and sense.effect is not Effect.GO else verb


def told(step: Step, senses: Senses) -> str:
    """What follows "I": "put the mug in the fridge", "tried to open the door and failed (it is locked)"."""
    words = deed(step, senses)
    if isinstance(step, WholeRun):
        return past(words)
    reason = f" ({step.reason})" if step.reason else ""
    return {
        Outcome.SUCCEEDED: past(words) + reason * step.source.startswith(INFERRED),
        Outcome.RUNNING: f"am {gerund(words)}",
        Outcome.FAILED: f"tried to {words} and failed{reason}",
        Outcome.CANCELLED: f"began to {words}, which was cancelled{reason}",
        Outcome.UNKNOWN: f"tried to {words}, with no recorded outcome{reason}",
    }[step.outcome]


def said_of(text: str, robot: str = "") -> str:
    """What a robot says of itself, in the third person: of that one, or else of them all. Quotations stay."""

    def changed(match: re.Match[str]) -> str:
        if match[0][0] in '"(':
            return match[0]
        verb = (
            {" am": " is", " have": " has", " keep": " keeps", " count": " counts"}
            if robot
            else {" am": " are", " was": " were"}
        )
        words = ("its" if robot else "their") if match[0].lower() == "my" else robot or "they"
        words += verb.get(match[1], match[1] or "")
        is_first = text[: match.start()][-2:] in ("", ". ") and not (robot and words.startswith(robot))
        return capital(words) if is_first else words

    return re.sub(r'"[^"]*"|\([^)]*\)|\bI\b( (?:am|was|have|keep|count)\b)?|\b[Mm]y\b', changed, text)


def position(pose: Pose) -> str:
    if is_geographic(pose.frame_id):
        return "latitude " + position_name(pose.frame_id, pose.x, pose.y).replace(",", ", longitude ")
    point = the(point_name(pose.x, pose.y))
    if pose.place:
        return f"{the(pose.place)} {point}"
    return f"{point} in the odometry frame" if is_odometry(pose.frame_id) else point


def quoted(names: Iterable[str]) -> str:
    return joined([f'"{name}"' for name in names])


def moment(stamp: int, now: int) -> str:
    """ "at 14:02", with the day unless it is today. Empty where there is no clock."""
    if not has_clock(stamp):
        return ""
    if not has_date(stamp):
        return f"at {stamp / SECOND:.1f} s on my clock"
    then, today = datetime.fromtimestamp(stamp // SECOND), date.fromtimestamp(now // SECOND)
    days = (today - then.date()).days
    year = f" {then.year}" if then.year != today.year else ""
    day = "yesterday " * days if days in (0, 1) else f"on {then.day} {then:%B}{year} "
    return f"{day}at {then.hour:02}:{then.minute:02}"


def amount(value: float, kind: str) -> str:
    """With the unit of a column of that type."""
    if kind == "seconds":
        return length_of_time(value)
    return {"metres": f"{value:.2f} m", "percent": f"{round(value, 1):g}%", "number": f"{round(value, 2):,g}"}.get(
        kind, f"{value:,}"
    )


def length_of_time(seconds: float) -> str:
    if abs(seconds) < 60:
        return f"{seconds:.3g} second{'' if seconds == 1 else 's'}"
    minutes, rest = divmod(round(abs(seconds)), 60)
    parts = ((minutes // 1440, "day"), (minutes // 60 % 24, "hour"), (minutes % 60, "minute"), (rest, "second"))
    return " ".join([counted(number, unit) for number, unit in parts if number][:2])
