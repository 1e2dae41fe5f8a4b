"""Questions that leave out what the last one said."""

from dataclasses import replace

from envqa.language.query import Event, Query, Scope, Thing
from envqa.language.references import Context
from envqa.language.slots import Slots
from envqa.language.words import (
    DETERMINERS,
    Words,
)

_JUST_AFTER = ("just", "after", "that")
_TAKING_TO = {"take": "bring", "took": "brought", "taken": "brought"}


def spelled_out(words: Words) -> Words:
    """With "then", "next" and a bare "before" as the clauses that they stand for."""
    if words[:1] == ("where",) and {"from", "out", "off"}.isdisjoint(words):  # where did you take it [to]
        words = tuple(_TAKING_TO.get(word, word) for word in words)
    if words[:1] == ("then",) and len(words) > 1:
        words = (*words[1:], "then")
    if words[-1:] == ("next",) and "after" in words:  # "after draining the tank, what did you do next"
        at = words.index("after")
        return (*words[:at], *(() if "just" in words else ("just",)), *words[at:-1])
    if words[-1:] in (("then",), ("next",)) and words[-2:-1] not in (("since",), ("before",), ("until",)):
        main = words[:-1] if words[:-1] not in ((), ("what",)) else ("what", "happen")
        wants_the_next = (main[0] in ("what", "which") and not {"doing", "holding"} & set(main)) or "go" in main
        return (*main, *(_JUST_AFTER if wants_the_next or words[-1] == "next" else ("during", "that")))
    if words[-1:] in (("before",), ("after",)):
        words = (*words, "that")
    return ("what", "happen", *words) if words in (("before", "that"), ("after", "that"), _JUST_AFTER) else words


def follow_up(words: Words, scope: Scope, read: Slots, context: Context) -> Query | None:
    """ "What about the apple?" and "and yesterday?" ask the last question again, with one part changed."""
    last = context.query
    words = words[2:] if words[:2] in (("what", "about"), ("how", "about")) else words
    if last is None or not (words or scope.period):
        return None
    last = replace(last, scope=replace(last.scope, period=scope.period or last.scope.period))
    if not words:
        return last
    thing: Thing | None = read("thing", words[words[0] in ("to", "in", "on") :])
    if thing and (thing.known or words[0] in DETERMINERS) and not read("task", words):
        return _about(last, thing, is_place=words[0] in ("to", "in", "on"))
    event: Event | None = read("anchor", words) or read("event", words)
    if event is None or len(last.events) != 1:
        return None
    if event == Event(position=event.position) and event.position:  # "and the first time?"
        return replace(last, events=(replace(last.event, position=event.position),))
    return replace(last, events=(event,)) if event.is_task or (event.verb and words[0].endswith("ing")) else None


def _about(last: Query, thing: Thing, *, is_place: bool) -> Query | None:
    if last.place and (is_place or not last.things or last.things[0].is_any):
        return replace(last, place=thing)
    if len(last.things) == 1:
        return replace(last, things=(thing,))
    event = last.event
    if len(last.events) != 1 or not (event.links if is_place else event.things):
        return None
    if event.thing and not is_place:
        return replace(last, events=(replace(event, thing=thing),))
    return replace(last, events=(replace(event, links=(replace(event.links[0], thing=thing),)),))
