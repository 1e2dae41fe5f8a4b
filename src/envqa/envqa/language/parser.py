"""A question, as typed, becomes a query."""

import re
from dataclasses import replace
from functools import cache

from envqa.household.truth import COLOURS
from envqa.language import grammar, normal_form, scopes
from envqa.language.assembly import assembled
from envqa.language.clauses import CLAUSE_WORDS
from envqa.language.complements import ASKED, COMPLEMENT_WORDS
from envqa.language.lexicon import Lexicon
from envqa.language.marks import MARK_WORDS
from envqa.language.nouns import GENERAL, GENERAL_PLACES, PORTIONS
from envqa.language.phrases import PREPOSITION_WORDS
from envqa.language.query import Ask, Event, NotUnderstoodError, Period, Query, Scope, Thing, Total
from envqa.language.references import Context, resolved
from envqa.language.sequences import SEQUENCE_WORDS
from envqa.language.slots import Slots
from envqa.language.spelling import is_english
from envqa.language.verbs import STATE_WORDS
from envqa.language.words import (
    DETERMINERS,
    GUARDED,
    NUMBERS,
    ORDINALS,
    TIME_WORDS,
    Words,
    phrases,
    starts_with,
    trimmed,
)

MAX_CHARACTERS = 2000
MAX_WORDS = 80  # once politeness is removed; the work of reading grows faster than the length

_EPISODE = re.compile(
    r"(?:\b(?:in|during|of|for|from)\s+)?\b(?:episode|run)\s+['\"]?([\w.:/-]*\d[\w/-]*)['\"]?", re.IGNORECASE
)
_EVERY = phrases("every time that, every time, each time, list every time")
_FOLLOWS = {"then": ("just", "after", "that"), "next": ("just", "after", "that")}
_MEASURED = (Ask.DURATION, Ask.COUNT, Ask.COUNT_THINGS, Ask.COUNT_TASKS, Ask.COUNT_PRESENT, Ask.DISTANCE)


@cache
def _grammar_words() -> frozenset[str]:
    texts = [rule.pattern.text for rule in grammar.RULES] + [pattern.text for pattern, _ in scopes.RULES]
    in_rules = re.findall(r"[a-z]+", re.sub(r"<[^>]+>", " ", " ".join((*texts, *STATE_WORDS.values()))))
    return frozenset(in_rules).union(
        normal_form.WORDS, MARK_WORDS, CLAUSE_WORDS, COMPLEMENT_WORDS, SEQUENCE_WORDS, PREPOSITION_WORDS, DETERMINERS,
        GUARDED, GENERAL, GENERAL_PLACES, PORTIONS, ORDINALS, NUMBERS, COLOURS, TIME_WORDS,
        ("them", "past", "couple", "previous", "other", "same"),
    )  # fmt: skip


def parse(text: str, lexicon: Lexicon, now: int, context: Context) -> Query:
    """Raises NotUnderstoodError unless every word has a place in the reading."""
    if len(text) > MAX_CHARACTERS:
        raise NotUnderstoodError(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    episode = _EPISODE.search(text)
    words = normal_form.normal_form(_EPISODE.sub(" ", text, 1), lexicon, _grammar_words())
    if len(words) > MAX_WORDS:
        raise NotUnderstoodError(f"it has more than {MAX_WORDS} words; ask one thing at a time")
    is_brief, words = "briefly" in words, trimmed(tuple(word for word in words if word != "briefly"))
    words, period = _take_period(words, now)
    words, total, every = _take_manner(words)
    scope, read = Scope(period=period, episode=episode[1] if episode else ""), Slots(lexicon)
    words, excepted = _take_exception(words, read)
    query = _read(words, scope, read) or _follow_up(words, scope, read, context)
    if query is None and (topic := _after_lead_in(words, read, lexicon)):
        query, context = _read(topic[0], scope, read), replace(context, thing=topic[1] or context.thing)
    if query and excepted:
        query = replace(query, excepted=excepted) if query.ask in (Ask.WHAT, Ask.CONTENTS) else None
        if query is None:
            raise NotUnderstoodError("I can only leave something out of a list of things")
    if (
        query is None
        or (total and query.ask not in _MEASURED)
        or (total is Total.MEAN and query.ask is not Ask.DURATION)
    ):
        raise NotUnderstoodError(_what_is_strange(words, lexicon))
    query = resolved(replace(query, total=total or query.total, every=every or query.every), context)
    _check_things(query)
    if is_brief and query.ask is Ask.STEPS and query.event == Event() and not query.scope.adjacent:
        query = replace(query, ask=Ask.SUMMARY)
    return _as_sight(query)


def _take_period(words: Words, now: int) -> tuple[Words, Period | None]:
    if TIME_WORDS.isdisjoint(words) and not any(word[0].isdigit() for word in words):
        return words, None
    from envqa.language.periods import take_period  # the date library is slow to import

    words, period = take_period(words, now)
    return trimmed(words), period


def _take_manner(words: Words) -> tuple[Words, Total | None, bool]:
    """ "In total", "on average" and "every time" may stand anywhere."""
    total, every, rest, at = None, False, [], 0
    while at < len(words):
        if " ".join(words[at : at + 2]) in ("in total", "on average"):
            total, at = Total(" ".join(words[at : at + 2])), at + 2
        elif phrase := next((phrase for phrase in _EVERY if starts_with(words, phrase, at)), None):
            rest += ["when"] if at == 0 else []
            every, at = True, at + len(phrase)
        else:
            rest.append(words[at])
            at += 1
    return trimmed(tuple(rest)), total, every


def _take_exception(words: Words, read: Slots) -> tuple[Words, Thing | None]:
    at = words.index("except") if "except" in words else None
    if at == 0 and "," in words:
        rest, thing = words[words.index(",") + 1 :], read("thing", words[1 : words.index(",")])
    else:
        rest, thing = words[:at], read("thing", words[at + 1 :]) if at else None
    return (trimmed(rest), thing) if thing and (thing.names or thing.similar) else (words, None)


def _after_lead_in(words: Words, read: Slots, lexicon: Lexicon) -> tuple[Words, Thing | None] | None:
    """Before a comma may stand the topic ("the mug, where is it?"), or small talk that names nothing."""
    if "," not in words:
        return None
    lead, rest = words[: words.index(",")], words[words.index(",") + 1 :]
    thing = read("thing", lead[lead[0] in ("about", "regarding") :])
    if thing and thing.names:
        return (rest, thing) if {"it", "them", "they"} & set(rest) else None
    names_something = any(lexicon.nouns.knows((word,)) or lexicon.verbs.is_recorded((word,)) for word in lead)
    is_condition = (
        lead[0] in PREPOSITION_WORDS or not (GUARDED | TIME_WORDS).isdisjoint(lead) or any(map(str.isdecimal, lead))
    )
    return None if names_something or is_condition else (rest, None)


def _read(words: Words, scope: Scope, read: Slots) -> Query | None:
    if words[:1] == ("where",) and {"from", "out", "off"}.isdisjoint(words):  # to where, then
        words = tuple({"take": "bring", "took": "brought", "taken": "brought"}.get(word, word) for word in words)
    if words[:1] == ("then",) and len(words) > 1:
        words = (*words[1:], "then")
    if words[-1:] == ("next",) and "after" in words[:-1]:  # "after draining the tank, what did you do next"
        at = words.index("after")
        words = (*words[:at], *(() if "just" in words else ("just",)), *words[at:-1])
    elif words and words[-1] in _FOLLOWS and words[-2:-1] not in (("since",), ("before",), ("until",)):
        asks_for_a_step = (
            (words[0] in ("what", "which", "then", "next") and "doing" not in words)
            or words[-1] == "next"
            or "go" in words
        )
        main = words[:-1] if words[:-1] not in ((), ("what",)) else ("what", "happen")
        words = (*main, *(_FOLLOWS[words[-1]] if asks_for_a_step else ("during", "that")))
    elif words[-1:] in (("before",), ("after",)):
        words = (*words, "that")
    if words[:1] in (("before",), ("after",)) and words[1:] == ("that",):
        words = ("what", "happen", *words)
    for main, narrowed in scopes.splits(words, scope, read):
        for rule in grammar.RULES:
            slots = rule.pattern.match(main, read)
            if slots is not None and (query := assembled(rule, slots, narrowed, len(main))):
                return query
    return None


def _follow_up(words: Words, scope: Scope, read: Slots, context: Context) -> Query | None:
    """ "What about the apple?" and "and yesterday?" ask the last question again, with one part changed."""
    last = context.query
    words = words[2:] if words[:2] in (("what", "about"), ("how", "about")) else words
    if last is None or not (words or scope.period):
        return None
    last = replace(last, scope=replace(last.scope, period=scope.period or last.scope.period))
    if not words:
        return last
    thing: Thing | None = read("thing", words)
    if thing is None or not thing.known:
        event: Event | None = read("event", words)
        if event and last.event.verb and event.verb is None and event.position and not event.things:
            return replace(last, events=(replace(last.event, position=event.position),))
        return (
            replace(last, events=(event,))
            if event and event.verb and len(last.events) == 1 and words[0].endswith("ing")
            else None
        )
    if len(last.things) == 1 or (last.place and not last.things):
        return replace(last, things=(thing,)) if last.things else replace(last, place=thing)
    event = last.event
    if len(last.events) != 1 or not event.things:
        return None
    changed = (
        replace(event, thing=thing) if event.thing else replace(event, links=(replace(event.links[0], thing=thing),))
    )
    return replace(last, events=(changed,))


def _check_things(query: Query) -> None:
    scope = query.scope
    events = (*query.events, *filter(None, (scope.after, scope.before, scope.during)))
    named = [thing for event in events if not event.tasks for thing in event.things[:2]]
    for thing in (*query.things, *filter(None, [query.place]), *named):
        if not thing.known and not all(word.isdecimal() or is_english(word) for word in thing.words.split()):
            raise NotUnderstoodError(f'I do not know the word "{thing.words}"')


def _as_sight(query: Query) -> Query:
    """Where no step is a search, to find something is to see it."""
    events = tuple(replace(e, links=tuple(link for link in e.links if link.thing != ASKED)) for e in query.events)
    query, event = replace(query, events=events), query.event
    asks = {Ask.WHETHER: Ask.PRESENT, Ask.WHERE_DONE: Ask.WHERE_SEEN, Ask.WHEN: Ask.WHEN_SEEN}
    if event.verb and event.verb.family == "find" and not event.verb.actions and event.thing and query.ask in asks:
        place = event.links[0].thing if event.links else None
        position = event.position or 1
        return Query(ask=asks[query.ask], things=(event.thing,), place=place, scope=query.scope, position=position)
    return query


def _what_is_strange(words: Words, lexicon: Lexicon) -> str:
    known = _grammar_words()
    strange = [
        word
        for word in words
        if word.isalpha() and word not in known and word not in lexicon.verbs.forms and not lexicon.nouns.knows((word,))
    ]
    if strange:
        return f'I do not know the word "{strange[0][:40]}" here'
    if {"not", "never", "no", "without", "except"} & set(words):
        return "I cannot tell what the negation covers"
    return "I know its words, but not how they go together" if words else "it asks nothing"
