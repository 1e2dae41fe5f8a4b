"""A question, as typed, becomes a query."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.nouns import GENERAL, GENERAL_PLACES, PORTIONS
from envqa.english.lexicon.spelling import is_english
from envqa.english.lexicon.verbs import STATE_WORDS
from envqa.english.lexicon.words import DETERMINERS, GUARDED, NUMBERS, ORDINALS, TIME_WORDS, Words, trimmed
from envqa.english.parse import grammar, normal_form, scopes
from envqa.english.parse.adjuncts import after_lead_in, take_exception, take_manner, take_times
from envqa.english.parse.assembly import assembled
from envqa.english.parse.clauses import CLAUSE_WORDS, THAT
from envqa.english.parse.complements import ASKED, COMPLEMENT_WORDS
from envqa.english.parse.ellipsis import follow_up, spelled_out
from envqa.english.parse.marks import MARK_WORDS
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.english.parse.query import ANY_EVENT, DONE, FAILED, Ask, Event, NotUnderstoodError, Query, Scope, Total
from envqa.english.parse.references import Context, resolved
from envqa.english.parse.sequences import SEQUENCE_WORDS
from envqa.english.parse.slots import Slots
from envqa.ithor.room_state import COLOURS

MAX_CHARACTERS = 2000
MAX_WORDS = 80  # once politeness is removed; the work of reading grows faster than the length

_EPISODE = re.compile(
    r"(?:\b(?:in|during|of|for|from)\s+)?\b(?:episode|run)\s+['\"]?([\w.:/-]*\d[\w/-]*)['\"]?", re.IGNORECASE
)
_MISHAPS = re.compile(r"\b(wrong|problems?|issues?|trouble|ok|okay|fine|well|smoothly)\b(?!,)", re.IGNORECASE)
_OF_GETTING_STUCK = (Ask.WHY, Ask.WHEN, Ask.WHERE_DONE, Ask.COUNT)
_MEASURED = (
    Ask.DURATION,
    Ask.COUNT,
    Ask.COUNT_THINGS,
    Ask.COUNT_TASKS,
    Ask.COUNT_PRESENT,
    Ask.DISTANCE,
    Ask.COUNT_DAYS,
    Ask.TIME_IN_STATE,
)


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
    named = episode[1] if episode else ""
    if (doubled := _with_on_doubled(words)) != words:
        with suppress(NotUnderstoodError):
            return _query(text, doubled, named, lexicon, now, context)
    return _query(text, words, named, lexicon, now, context)


def _with_on_doubled(words: Words) -> Words:
    """In "was the lamp on yesterday", "on" is no part of the time, which takes one if it finds one."""
    for at, pair in enumerate(pairwise(words)):
        if pair in (("on", "yesterday"), ("on", "today")):
            return (*words[:at], "on", *words[at:])
    return words


def _query(text: str, words: Words, episode: str, lexicon: Lexicon, now: int, context: Context) -> Query:
    is_brief, words = "briefly" in words, trimmed(tuple(word for word in words if word != "briefly"))
    words, period = take_times(words, now)
    words, total, every = take_manner(words)
    scope, read = Scope(period=period, episode=episode), Slots(lexicon)
    words, excepted = take_exception(words, read)
    query = _read(words, scope, read) or follow_up(words, scope, read, context)
    if query is None and (topic := after_lead_in(words, read, lexicon)):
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
    if context.query and context.query.stuck and query.event == THAT and query.ask in _OF_GETTING_STUCK:
        query = replace(context.query, ask=query.ask)  # "why?"
    query = resolved(replace(query, total=total or query.total, every=every or query.every), context)
    if query.event.outcomes == FAILED and _MISHAPS.search(text):
        query = replace(query, mishaps=True)
    _check_things(query)
    if is_brief and query.ask is Ask.STEPS and query.event == ANY_EVENT and not query.scope.adjacent:
        query = replace(query, ask=Ask.SUMMARY)
    return _as_sight(_as_runs(query, lexicon))


def _read(words: Words, scope: Scope, read: Slots) -> Query | None:
    for main, narrowed in scopes.splits(spelled_out(words), scope, read):
        for rule in grammar.RULES:
            slots = rule.pattern.match(main, read)
            query = None if slots is None else assembled(rule, slots, narrowed, len(main))
            if query and not _mistakes_a_thing_for_a_deed(main, query):
                return query
    return None


def _mistakes_a_thing_for_a_deed(words: Words, query: Query) -> bool:
    """ "Is there a spill near the door" is about what could be seen, unless the robot has such a step."""
    verb = query.event.verb
    if query.ask is not Ask.WHETHER or "there" not in words[:2] or verb is None or verb.words not in words:
        return False
    return not (verb.actions or verb.implying or verb.family in ("collide", "hit"))


def _check_things(query: Query) -> None:
    scope = query.scope
    events = (*query.events, *filter(None, (scope.after, scope.before, scope.during)))
    named = [thing for event in events if not event.tasks for thing in event.things[:2]]
    for thing in (*query.things, *filter(None, [query.place]), *named):
        if not thing.known and not all(word.isdecimal() or is_english(word) for word in thing.words.split()):
            raise NotUnderstoodError(f'I do not know the word "{thing.words}"')


def _as_runs(query: Query, lexicon: Lexicon) -> Query:
    """ "How many coffees did you make" counts the task "make coffee", where no step makes anything."""
    event = query.event
    if query.ask is not Ask.COUNT_THINGS or not (event.verb and event.thing) or event.links:
        return query
    if event.negated or event.outcomes != DONE or query.every:
        return query
    tasks = lexicon.tasks_called((event.verb.words, event.thing.words)) if not event.verb.actions else None
    return (
        replace(query, ask=Ask.COUNT, events=(Event(is_task=True, tasks=tasks, ended_well=True),)) if tasks else query
    )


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
