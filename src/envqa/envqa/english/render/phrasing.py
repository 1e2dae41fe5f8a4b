"""Names, steps, events and times in English."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache

from envqa.english.lexicon.noun_lexicon import name_words
from envqa.english.lexicon.nouns import CONTAINERS, SURFACES
from envqa.english.lexicon.senses import Effect, Meaning, Relation, Sense, Senses, meaning_of
from envqa.english.lexicon.verb_lexicon import sense_of
from envqa.english.lexicon.verbs import FAMILIES, PREPOSITIONS_OF_VERBS, Family
from envqa.english.lexicon.words import gerund, ordinal, past
from envqa.english.parse.query import ATTEMPTED, CANCELLED, FAILED, RUNNING, UNFINISHED, Event, Thing
from envqa.english.parse.results import HAND
from envqa.ithor.names import object_type
from envqa.ithor.room_state import LIQUIDS
from envqa.records import Outcome, Step
from envqa.records.points import point_of
from envqa.records.stamps import SECOND, has_clock, has_date
from envqa.records.types import INFERRED, TaskRun

_SPOKEN = {
    "pick": "pick up",
    "pickup": "pick up",
    "putdown": "put down",
    "goto": "go",
    "nav": "go",
    "handover": "hand over",
}
_GO_WITHOUT_TO = ("visit", "enter", "approach", "reach")
# What these act on belongs to the argument: `scan_barcode box` scans the barcode of the box.
_OF_SOMETHING = ("scan", "take", "count", "read", "measure", "check", "inspect", "record", "open", "close", "get")
_POSITIONS = {ordinal(word): word for word in ("first", "second", "third", "last")}


def bare(name: str) -> str:
    return " ".join(name_words(name)) or name


@lru_cache(maxsize=1 << 14)
def the(name: str) -> str:
    """ "the butter knife", but "valve 3"."""
    if point_of(name):
        return f"({name.replace(',', ', ')})"
    words = bare(name)
    last = words.rpartition(" ")[2]
    if len(last) == 1:
        return words[:-1] + last.upper()
    return words if last.isdecimal() or words in (*LIQUIDS, "home", "base") else f"the {words}"


def receiver(name: str) -> str:
    """Most likely a person, so with no article."""
    return name if name.isalpha() and name.istitle() else bare(name)


def preposition(place: str) -> str:
    if object_type(place) or place == "cart":
        return "in" if place.lower() in CONTAINERS else "on"
    return "in" if SURFACES.isdisjoint(name_words(place)) else "on"


def at_place(place: str) -> str:
    return "in my hand" if place == HAND else f"{preposition(place)} {the(place)}"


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
    if isinstance(step, TaskRun):
        return f'do the task "{step.action}"'
    sense = senses.get(step.action) or sense_of(step.action)
    meaning = meaning_of(sense, step.args)
    thing = the(meaning.thing) if meaning.thing else ""
    if sense.verb == "make dirty":
        return f"make {thing or 'something'} dirty"
    verb = _SPOKEN.get(sense.verb, sense.verb)
    if sense.family == "recover" and verb != "recover":
        return " ".join(filter(None, (verb, thing, "to recover")))
    if thing and not (meaning.target or sense.implied) and verb in PREPOSITIONS_OF_VERBS:
        return f"{verb} {PREPOSITIONS_OF_VERBS[verb]} {thing}"
    source = meaning.source and f"{'out of' if sense.relation is Relation.FROM else 'from'} {the(meaning.source)}"
    return " ".join(filter(None, (verb, thing, source, meaning.target and _target(meaning))))


def _target(meaning: Meaning) -> str:
    sense, name = meaning.sense, meaning.target
    if sense.relation is not Relation.TO:
        return f"{sense.relation} {the(name)}"
    if sense.family == "put":
        return at_place(name)
    if sense.family == "give":
        return f"to {receiver(name)}"
    if meaning.thing and meaning.thing == sense.implied and meaning.effect is Effect.NONE:
        return f"of {the(name)}" if sense.verb in _OF_SOMETHING else f"({bare(name)})"
    if sense.verb in _GO_WITHOUT_TO or name == "home":
        return the(name)
    return f"{'to' if meaning.effect in (Effect.PUT, Effect.GO) else 'at'} {the(name)}"


def activity(sense: Sense) -> str:
    """An action without its arguments: "loading the dishwasher"."""
    verb = _SPOKEN.get(sense.verb, sense.verb).removesuffix(" for")
    return gerund(f"{verb} {the(sense.implied)}" if sense.implied and sense.effect is not Effect.GO else verb)


def told(step: Step, senses: Senses) -> str:
    """What follows "I": "put the mug in the fridge", "tried to open the door and failed (it is locked)"."""
    words = deed(step, senses)
    reason = f" ({step.reason})" if step.reason else ""
    return {
        Outcome.SUCCEEDED: past(words) + reason * step.source.startswith(INFERRED),
        Outcome.RUNNING: f"am {gerund(words)}",
        Outcome.FAILED: f"tried to {words} and failed{reason}",
        Outcome.CANCELLED: f"began to {words}, which was cancelled{reason}",
        Outcome.UNKNOWN: f"tried to {words}, with no recorded outcome{reason}",
    }[step.outcome]


def thing_asked(thing: Thing) -> str:
    if len(thing.names) == 1 and thing.words + "basin" not in thing.names:
        return the(min(thing.names))
    return thing.words if thing.words in ("anything", "it") else the(thing.words)


def event_asked(event: Event, senses: Senses) -> str:
    """In the base form, as it was understood."""
    position = f"{_POSITIONS.get(event.position) or f'(number {event.position})'}" if event.position else ""
    if event.step:
        words = deed(event.step, senses)
    elif event.is_task:
        names = joined([f'"{task}"' for task in sorted(event.tasks)], 3).replace(" and ", " or ")
        words, position = (
            " ".join(filter(None, ("do", "the" if position or names else "a", position, "task", names))),
            "",
        )
    else:
        verb = event.verb.words if event.verb else "do something with" if event.thing else "do anything"
        verb = "go" if verb in _GO_WITHOUT_TO else _SPOKEN.get(verb, verb)
        if event.thing and not event.links and verb in PREPOSITIONS_OF_VERBS:
            verb += f" {PREPOSITIONS_OF_VERBS[verb]}"
        links = (f"{link.words} {thing_asked(link.thing)}" for link in event.links)
        is_transitive = event.verb and FAMILIES.get(event.verb.family, Family()).effect in (Effect.TAKE, Effect.PUT)
        thing = thing_asked(event.thing) if event.thing else "anything" if is_transitive else ""
        words = " ".join(filter(None, (verb, thing, *links)))
    lead = {FAILED: "fail to ", CANCELLED: "cancel a step to ", ATTEMPTED: "try to ", UNFINISHED: "fail or cease to "}
    if event.outcomes == FAILED and words == "do anything":
        lead, words = {}, "fail"
    if event.outcomes == RUNNING:
        words = f"be {gerund(words)}"
    limits = ""
    if event.times:
        least, most = event.times
        limits = (
            f" {times(least)}"
            if least == most
            else f" at most {times(most)}"
            if most is not None
            else f" at least {times(least)}"
        )
    return "not " * event.negated + lead.get(event.outcomes, "") + words + limits + f" {position}" * bool(position)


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


def length_of_time(seconds: float) -> str:
    if abs(seconds) < 60:
        return f"{seconds:.3g} second{'' if seconds == 1 else 's'}"
    minutes, rest = divmod(round(abs(seconds)), 60)
    parts = ((minutes // 1440, "day"), (minutes // 60 % 24, "hour"), (minutes % 60, "minute"), (rest, "second"))
    return " ".join([counted(number, unit) for number, unit in parts if number][:2])
