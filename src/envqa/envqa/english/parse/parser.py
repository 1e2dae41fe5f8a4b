"""A question to one robot becomes a syntax tree."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.nouns import GENERAL, GENERAL_PLACES, PORTIONS
from envqa.english.lexicon.spelling import corrected, is_english
from envqa.english.lexicon.verbs import STATE_WORDS
from envqa.english.lexicon.words import DETERMINERS, GUARDED, NUMBERS, ORDINALS, RUN, RUNS, TIME_WORDS, Words, trimmed
from envqa.english.parse import aggregates, grammar, normal_form, run_grammar, runs, scopes, trouble_grammar, troubles
from envqa.english.parse.adjuncts import (
    after_lead_in,
    in_manner,
    take_exception,
    take_manner,
    take_times,
    take_weekdays,
)
from envqa.english.parse.assembly import assembled
from envqa.english.parse.clauses import CLAUSE_WORDS
from envqa.english.parse.complements import ASKED, COMPLEMENT_WORDS
from envqa.english.parse.ellipsis import follow_up, spelled_out
from envqa.english.parse.marks import MARK_WORDS
from envqa.english.parse.patterns import Pattern
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.english.parse.references import Context, resolved
from envqa.english.parse.roster import Roster
from envqa.english.parse.rules import Rule
from envqa.english.parse.sequences import SEQUENCE_WORDS
from envqa.english.parse.sight_grammar import ANY_QUESTION, OPEN_RULES
from envqa.english.parse.signals.choice import better_reading
from envqa.english.parse.signals.reader import SignalReader
from envqa.english.parse.slots import Slots
from envqa.english.parse.tree import (
    ANY_EVENT,
    RECURRING,
    UNSCOPED,
    WHAT,
    WHEN,
    WHERE,
    WHERE_TO,
    Event,
    NotUnderstoodError,
    Request,
    ScopePhrase,
)
from envqa.ithor.room_state import COLOURS
from envqa.query.measures import Count, Duration, Exists, Records, Share
from envqa.query.queries import Aspect, By, Summary
from envqa.query.sources import DONE, FAILED, Sightings, Steps, Tasks, Visits

MAX_WORDS = 80  # once politeness is removed; the work of reading grows faster than the length

_MISHAPS = re.compile(r"\b(wrong|problems?|issues?|trouble|ok|okay|fine|well|smoothly)\b(?!,)", re.IGNORECASE)
_RETURNS = re.compile(
    r"\b(return(ed)?( back)?|(go|went|gone|c[oa]me|g[eo]t|dr[io]ve|ma[kd]e it|head(ed)?) back) (in)?to\b", re.IGNORECASE
)
_PAST = re.compile(r"[a-z]{3,}[^e]ed")
_AMOUNTS = ("most", "least", "fewest", "more", "fewer", "less")  # unlike "lower", they describe no thing
_SHARES = ("percentage", "percent", "fraction", "proportion", "share")
_THE_LAST = Pattern("did (that|it|this) happen|did you [do (that|it|this)]")
_EVERYTHING = Pattern(
    "did (all [of] (that|it|this)|everything|it all|that all) happen"
    "|does the (camera|video) (bear out|confirm|agree with|match) (the|your) log"
)


@cache
def _grammar_words() -> frozenset[str]:
    rules = (*grammar.RULES, *OPEN_RULES)
    patterns = (*(rule.pattern for rule in rules), *(each for each, _ in scopes.RULES), _EVERYTHING)
    texts = (*(pattern.text for pattern in patterns), *STATE_WORDS.values())
    return frozenset(re.findall(r"[a-z]+", re.sub(r"<[^>]+>", " ", " ".join(texts)))).union(
        normal_form.WORDS, MARK_WORDS, CLAUSE_WORDS, COMPLEMENT_WORDS, SEQUENCE_WORDS, PREPOSITION_WORDS, DETERMINERS,
        GUARDED, GENERAL, GENERAL_PLACES, PORTIONS, ORDINALS, NUMBERS, COLOURS, TIME_WORDS, aggregates.WORDS,
        troubles.WORDS,
        ("them", "past", "couple", "previous", "other", "same", "stuck", "blocked", "trapped"),
    )  # fmt: skip


class Reader(Struct, frozen=True):
    """Reads what is put to one robot, as "you". `named` are the episodes and runs for which the text has marks.

    `of_a_picture` is for a question that is put to a picture, whatever it asks. Only its scope is read, if need be.
    """

    lexicon: Lexicon
    roster: Roster
    now: int
    named: tuple[runs.Named, ...] = ()
    of_a_picture: bool = False

    def request(self, text: str, context: Context) -> Request:
        """Raises NotUnderstoodError unless every word has a place in the reading."""
        if len(self.named) > 1:
            return self._of_two_runs(text, context)
        if self.of_a_picture or runs.is_a_bound(text):
            return self._of_steps(text, context)
        episode, plain = (self.named[0].id, list(runs.unmarked(text, self.named[0]))[-1]) if self.named else ("", text)
        request = better_reading(plain, episode, self._signals(context), lambda: self._of_steps(text, context))
        return _as_return(request) if _RETURNS.search(plain) else request

    def _signals(self, context: Context) -> SignalReader:
        def of_steps(text: str) -> Request | None:
            with suppress(NotUnderstoodError):
                return replace(self, named=())._of_steps(text, context)
            return None

        return SignalReader(self.lexicon, self.roster, self.now, context, of_steps)

    def _of_steps(self, text: str, context: Context) -> Request:
        *others, last = self._forms(text)
        for words, parser in others:
            with suppress(NotUnderstoodError):
                return runs.settled(_request(text, words, parser, context), text, self.roster)
        return runs.settled(_request(text, *last, context), text, self.roster)

    def attempt(self, text: str, context: Context) -> Request | None:
        try:
            return self.request(text, context)
        except NotUnderstoodError:
            return None

    def ranked(self, text: str, context: Context) -> tuple[Request, bool] | None:
        if not self.named and (rank := self._signals(context).ranked(text)):
            return rank
        forms = self._forms(text) if len(self.named) < 2 else ()
        return next((rank for words, parser in forms for rank in aggregates.ranks(words, parser.reader(context))), None)

    def contrast(self, text: str, context: Context, sides: Sequence[dict[str, Any]], *, is_choice: bool) -> Request:
        for words, parser in self._forms(text) if len(self.named) < 2 else ():
            for request in aggregates.contrasts(words, parser.reader(context), sides, is_choice=is_choice):
                return request
        raise NotUnderstoodError("I cannot tell by what they are to be compared")

    def comparison(self, topic: str, context: Context, sides: Sequence[dict[str, Any]]) -> Request:
        """ "Compare A and B" is by their steps, as it is for two days, or else by the distance."""
        whole = "how many steps did you do" if self.lexicon.verbs.senses else "how far did you drive"
        for lead in (whole, "", "how many", "how often"):
            request = self.attempt(f"{lead} {topic}", context)
            if pair := request and aggregates.side_by_side(request, sides, By.BOTH):
                return pair
        raise NotUnderstoodError("I cannot tell by what they are to be compared")

    def words(self, text: str) -> Words:
        return normal_form.normal_form(text, self.lexicon, _grammar_words())[0]

    def is_strange(self, word: str) -> bool:
        """In no vocabulary, even as a slip."""

        def is_known(each: str) -> bool:
            return not _is_strange(each, self.lexicon) or each in self.lexicon.task_words or each in nouns.words

        nouns = self.lexicon.nouns
        return not (is_known(corrected(word, is_known, _grammar_words)) or self._signals(Context()).names_one(word))

    def _of_two_runs(self, text: str, context: Context) -> Request:
        question, kind = runs.contrast_in(text, self.named)
        reader, sides = replace(self, named=()), [{"episode": each.id} for each in self.named]
        if kind == "both":
            return reader.comparison(question, context, sides)
        return reader.contrast(question, context, sides, is_choice=kind == "or")

    def _forms(self, text: str) -> Iterator[tuple[Words, "_Parser"]]:
        """The words as they were typed come last, so that their error is the one to tell."""
        episode = self.named[0].id if self.named else ""
        for plain in runs.unmarked(text, self.named[0]) if self.named else (text,):
            words, originals = normal_form.normal_form(plain, self.lexicon, _grammar_words())
            if len(words) > MAX_WORDS:
                raise NotUnderstoodError(f"it has more than {MAX_WORDS} words; ask one thing at a time")
            for form, typed in runs.forms(words, originals, self.lexicon, self.roster):
                yield form, _Parser(self.lexicon, Slots(self.lexicon, typed), self.now, episode, self.of_a_picture)


def _request(text: str, words: Words, parser: "_Parser", context: Context) -> Request:
    if ("your", "heading") in pairwise(words):
        raise NotUnderstoodError("I cannot tell which way I faced; ask where I was going")
    is_brief, is_doubt = "briefly" in words, "really" in words
    words = trimmed(tuple(word for word in words if word not in ("briefly", "really")))
    if (is_doubt or words[:1] == ("does",)) and (doubt := _bare_doubt(words, parser.slots, context)):
        return doubt
    request = parser.request(words, context)
    if request.event.outcomes == FAILED and _MISHAPS.search(text):
        request = replace(request, events=(replace(request.event, is_mishap=True), *request.events[1:]))
    request = trouble_grammar.with_story_marked(request, text, words)
    if is_brief and request.wanted == Records() and request.event == ANY_EVENT and not request.scope.adjacent:
        request = replace(request, wanted=Summary())
    is_claim = request.wanted == Exists() and not isinstance(request.joint, By)
    return replace(request, doubted=True) if is_doubt and is_claim else request


def _as_return(request: Request) -> Request:
    event = request.event
    if len(request.events) != 1 or not (event.goes or event.records is Visits):
        return request
    return replace(request, events=(replace(event, is_return=True),))


def _bare_doubt(words: Words, slots: Slots, context: Context) -> Request | None:
    is_of_the_last = _THE_LAST.match(words, slots) is not None
    if is_of_the_last and context.request:
        return Request(wanted=Records(), doubted=context.steps)
    is_of_all = is_of_the_last or _EVERYTHING.match(words, slots) is not None
    return Request(wanted=Records(), doubted=True) if is_of_all else None


class _Parser(Struct, frozen=True):
    lexicon: Lexicon
    slots: Slots
    now: int
    episode: str
    of_a_picture: bool

    def reader(self, context: Context) -> aggregates.Read:
        def read(part: Words, follows: Request | None) -> Request | None:
            if not part:  # "and per day?"
                return context.request and replace(context.request, group=None, across=None, is_elliptic=True)
            with suppress(NotUnderstoodError):
                before = Context(follows, follows.event.thing, is_a_stop=context.is_a_stop) if follows else None
                return self._plain(part, before or replace(context, request=None), is_follow_up=follows is not None)
            return None

        return read

    def request(self, words: Words, context: Context) -> Request:
        """The plain reading is tried first, as it is the commonest, and its error is the one to tell."""
        read, doubled = self.reader(context), _with_on_doubled(words)
        by_group = aggregates.grouped(words, self.slots, read, marks=frozenset({"by"}))  # "by ward" is no place
        if request := next(by_group, None) or (read(doubled, None) if doubled != words else None):
            return request
        try:
            request = self._plain(words, context)
            if request.across == "mean" and not isinstance(request.wanted, Duration):
                raise NotUnderstoodError('it does not say what to average over; add "per day"')
            return replace(request, across=None) if request.across == "mean" else request
        except NotUnderstoodError:
            if request := next(aggregates.readings(words, self.slots, read), None):
                return request
            raise

    def _plain(self, words: Words, context: Context, *, is_follow_up: bool = False) -> Request:
        words, weekdays = take_weekdays(words)
        words, period = take_times(words, self.now)
        if weekdays and period and period.assumes_day:
            raise NotUnderstoodError(RECURRING)
        words, manner = take_manner(words)
        scope = ScopePhrase(period=period, weekdays=weekdays, episode=self.episode)
        words, excepted = take_exception(words, self.slots)
        is_second_half = is_follow_up
        is_follow_up |= bool(context.request) and words[:2] in (("what", "about"), ("how", "about"))
        rules = "" if is_follow_up else "plain"
        request = self._read(words, scope, rules)
        if request is None and (request := follow_up(words, scope, self.slots, context)):
            request = replace(request, is_elliptic=not is_second_half)
        if request is None and (topic := after_lead_in(words, self.slots, self.lexicon)):
            request, context = self._read(topic[0], scope, rules), replace(context, thing=topic[1] or context.thing)
        if self.of_a_picture and request and request.events and request.event.records is Steps and "you" not in words:
            request = None  # "was the floor cleaned" is for the picture to tell
        for rules in () if is_follow_up else ("open", "any" * self.of_a_picture):
            request = request or self._read(words, scope, rules)
        if request and excepted:
            if request.wanted not in (WHAT, WHERE_TO, Aspect.CONTENTS) or request.measure != "values":
                raise NotUnderstoodError("I can only leave something out of a list of things")
            request = replace(request, besides=excepted.names or excepted.similar)
        if (request := in_manner(request, manner) if request and manner else request) is None:
            raise NotUnderstoodError(_what_is_strange(words, self.lexicon))
        is_of_a_share = any(word in _SHARES and not self.lexicon.nouns.is_recorded((word,)) for word in words)
        if is_of_a_share and request.events and not isinstance(request.wanted, Share):
            raise NotUnderstoodError("I cannot tell of what that is a share")
        things = [thing for event in request.events for thing in event.things]
        if any(thing.aside in _AMOUNTS or thing.words.partition(" ")[0] in _AMOUNTS for thing in things):
            raise NotUnderstoodError("I cannot tell what is ranked by what")
        if (last := context.request) and last.wanted == Duration("each") and request.pick and len(words) < 5:
            # "Which took longest?" is of those just listed.
            is_bare = request.scope == UNSCOPED and not (request.event.verb or {"step", "steps", "task"} & set(words))
            request = replace(request, events=last.events, scope=last.scope) if is_bare else request
        request = resolved(request, context)
        _check_things(request)
        return _as_sight(_as_runs(request, self.lexicon))

    def _read(self, words: Words, scope: ScopePhrase, rules: str) -> Request | None:
        for main, narrowed in scopes.splits(spelled_out(words), scope, self.slots) if rules else ():
            own = run_grammar.RULES if rules == "plain" and (RUN in main or RUNS in main) else ()
            for rule in (*own, *_rules_from(rules, main[0] if main else None)):
                slots = rule.pattern.match(main, self.slots)
                request = None if slots is None else assembled(rule, slots, narrowed, len(main))
                if request and not _mistakes_a_thing_for_a_deed(main, request):
                    return request
        return None


@lru_cache(maxsize=1024)
def _rules_from(which: str, first_word: str | None) -> list[Rule]:
    rules = {"plain": grammar.RULES, "open": OPEN_RULES, "any": (ANY_QUESTION,)}[which]
    return [rule for rule in rules if rule.pattern.may_start_with(first_word)]


def _with_on_doubled(words: Words) -> Words:
    """In "was the lamp on yesterday", "on" is no part of the time, which takes one if it finds one."""
    for at, pair in enumerate(pairwise(words)):
        if pair in (("on", "yesterday"), ("on", "today")):
            return (*words[:at], "on", *words[at:])
    return words


def _mistakes_a_thing_for_a_deed(words: Words, request: Request) -> bool:
    """ "Is there a spill near the door" is about what could be seen, unless the robot has such a step."""
    verb = request.event.verb
    if request.wanted != Exists() or "there" not in words[:2] or verb is None or verb.words not in words:
        return False
    return not (verb.actions or verb.implying or verb.family in ("collide", "hit"))


def _check_things(request: Request) -> None:
    """A camera can look for a thing that is in no dictionary, but a step cannot be denied for it."""
    events = (e for e in (*request.events, *request.scope.anchors) if e.records is Steps and not e.tasks)
    for thing in (thing for event in events for thing in event.things[:2]):
        if not thing.known and not all(word.isdecimal() or is_english(word) for word in thing.words.split()):
            raise NotUnderstoodError(f'I do not know the word "{thing.words}"')
        if not thing.known and thing.words.startswith(("being ", "getting ")):
            raise NotUnderstoodError(f'I cannot tell what part "{thing.words}" has in it')
        if not thing.known and _PAST.fullmatch(thing.words):  # "how many deliveries arrived"
            raise NotUnderstoodError(f"I cannot tell what was {thing.words}")


def _as_runs(request: Request, lexicon: Lexicon) -> Request:
    """ "How many coffees did you make" counts the task "make coffee", where no step makes anything."""
    event = request.event
    if request.wanted != Count(WHAT) or not (event.verb and event.thing) or event.links or event.verb.actions:
        return request
    tasks = lexicon.tasks_called((event.verb.words, event.thing.words))
    if not tasks or event.negated or event.outcomes != DONE or request.every:
        return request
    return replace(request, wanted=Count(), events=(Event(records=Tasks, tasks=tasks, ended_well=True),))


def _as_sight(request: Request) -> Request:
    """Where no step is a search, to find something is to see it."""
    events = tuple(replace(e, links=tuple(link for link in e.links if link.thing != ASKED)) for e in request.events)
    event = events[0] if len(events) == 1 else ANY_EVENT
    is_unlogged = event.verb and event.verb.family == "find" and not event.verb.actions and event.thing
    if is_unlogged and request.wanted in (Exists(), WHERE, WHEN):
        position = None if request.wanted == Exists() else event.position or 1
        events = (Event(records=Sightings, thing=event.thing, links=event.links[:1], position=position),)
    return replace(request, events=events)


def _is_strange(word: str, lexicon: Lexicon) -> bool:
    return not (word in _grammar_words() or word in lexicon.verbs.forms or lexicon.nouns.knows((word,)))


def _what_is_strange(words: Words, lexicon: Lexicon) -> str:
    strange = [word for word in words if word.isalpha() and _is_strange(word, lexicon)]
    if strange:
        word = strange[0][:40]
        return (
            f'I have no place for "{word}" in such a question'
            if is_english(word)
            else f'I do not know the word "{word}"'
        )
    if {"not", "never", "no", "without", "except"} & set(words):
        return "I cannot tell what the negation covers"
    return "I know its words, but not how they go together" if words else "it asks nothing"
