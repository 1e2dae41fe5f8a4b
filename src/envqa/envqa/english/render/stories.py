"""Timelines, and what a recording holds, in English."""

from envqa.english.lexicon.words import gerund
from envqa.english.render.incidents import clause, in_turn
from envqa.english.render.phrasing import counted, deed, joined, length_of_time, said_of, the, told
from envqa.english.render.wording import Wording, sentences
from envqa.query.queries import Inventory
from envqa.query.results import Incident, Item, Result, Sample, Spell, end_of, start_of
from envqa.records import Note, Outcome, Sighting, Step
from envqa.records.stamps import SECOND
from envqa.records.types import Quantity

_MOST_NAMED = 40
_LOGGED = {"info": "logged", "warn": "warned", "error": "logged the error", "fatal": "logged the fatal error"}


def story_sentences(words: Wording, result: Result) -> str:
    """Without rows, it is of a stop for which the record gives no reason."""
    stamps = [row[0] for row in result.rows] or _stamps(result.evidence)
    timeline = in_turn(
        [(at, _entry(words, at, item)) for at, item in zip(stamps, result.evidence, strict=True)], words.now
    )
    if result.cause:
        return sentences("My record gives no cause.", timeline and f"This is what it has of that time. {timeline}")
    if not result.parts:
        return timeline or f"Nothing was running, logged or changing{words.then}."
    stop = result.parts[0].evidence[0]
    at = start_of(stop) if isinstance(stop, Incident) else end_of(stop)
    is_latest = result.parts[0].matched > 1 and not words.then
    return sentences(
        in_turn([(at, _entry(words, at, stop))], words.now),
        isinstance(stop, Step)
        and stop.outcome is Outcome.CANCELLED
        and not stop.reason
        and f'My log says "{result.parts[0].value}".',
        is_latest and "That is the latest of several stops.",
        len(stamps) > 1 and f"Around then: {timeline}",
    )


def _stamps(items: tuple[Item, ...]) -> list[int]:
    """A step that comes a second time is ending."""
    return [end_of(item) if item in items[:at] else start_of(item) for at, item in enumerate(items)]


def _entry(words: Wording, stamp: int, item: Item) -> str:
    text, doer = _clause(words, stamp, item), words.doers.get(item.run)
    return said_of(text, doer) if doer else text


def _clause(words: Wording, stamp: int, item: Item) -> str:
    match item:
        case Incident():
            return clause(item, words.senses)
        case Step() if stamp == item.start != item.end:
            return f"I began to {deed(item, words.senses)}"
        case Step() if item.outcome is Outcome.SUCCEEDED and item.start != item.end:
            return f"I finished {gerund(deed(item, words.senses))}"
        case Step() if item.outcome is Outcome.CANCELLED and item.start != item.end:
            return f"{gerund(deed(item, words.senses))} was cancelled" + f" ({item.reason})" * bool(item.reason)
        case Step():
            return f"I {told(item, words.senses)}"
        case Note():
            return f'{item.source or "I"} {_LOGGED[item.level]} "{item.text}"'
        case Sample() if item.signal.quantity is Quantity.SPEED:
            return "I started moving" if item.value else "I came to a stop"
        case Sample():
            value = str(item.value).lower() if isinstance(item.value, bool) else f'"{item.value}"'
            return f"{item.signal.name} became {value}"
        case Sighting():
            return f"I saw {the(item.type)}"
    return item.name if isinstance(item, Spell) else ""


def story_short_form(result: Result) -> str:
    """A stop's reason; or the incidents and the steps, or else whatever there is."""
    if result.parts:
        return str(result.parts[0].value)
    main = [name for kinds in (("incident",), ("step", "step_end")) for _, of, name in result.rows if of in kinds]
    return ", ".join(dict.fromkeys(main or result.values))


def inventory_sentence(words: Wording, query: Inventory, result: Result) -> str:
    lead = "I recorded on" if query.of == "days" else "I read"
    run = result.evidence[0] if len(result.evidence) == 1 else None
    return sentences(
        run and f"The recording lasts {length_of_time((end_of(run) - start_of(run)) / SECOND)}.",
        f"{lead} {counted(len(result.rows), query.of[:-1])}{words.then}: {joined(result.values, _MOST_NAMED)}.",
    )
