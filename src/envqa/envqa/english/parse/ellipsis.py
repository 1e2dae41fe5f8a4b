"""Questions that leave out what the last one said."""

from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.verbs import FAMILIES, Family
from envqa.english.lexicon.words import AUXILIARIES, DETERMINERS, RUN, Words
from envqa.english.parse.marks import NO_MARKS, read_marks
from envqa.english.parse.references import Context
from envqa.english.parse.slots import Slots
from envqa.english.parse.tree import Event, Link, Request, ScopePhrase
from envqa.query.base import Field
from envqa.query.senses import Relation, state_group
from envqa.query.sources import DONE, Steps
from envqa.records.stamps import SECOND, to_datetime

_JUST_AFTER = ("just", "after", "that")
_A_DAY_AT_MOST = 26 * 3600 * SECOND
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


def follow_up(words: Words, scope: ScopePhrase, read: Slots, context: Context) -> Request | None:
    """ "What about the apple?" and "and yesterday?" ask the last question again, with one part changed."""
    last = context.request
    if last and last.second and last.scope.robots != last.second.scope.robots:  # the same is asked of both
        first = follow_up(words, scope, read, replace(context, request=replace(last, second=None)))
        other = first and replace(first, scope=replace(first.scope, robots=last.second.scope.robots), joint=None)
        return first and replace(first, second=other)
    if last and last.second:  # both sides change, if they differ only in their times
        is_alike = last.events == last.second.events and words and not (scope.period or scope.weekdays or scope.episode)
        one = is_alike and follow_up(words, scope, read, replace(context, request=replace(last, second=None)))
        return replace(one, second=replace(last.second, events=one.events)) if one else None
    if last and (old := last.scope.period) and (new := scope.period) and new.assumes_day and not old.assumes_day:
        is_same_day = old.since and new.since and to_datetime(old.since).date() == to_datetime(new.since).date()
        last = last if is_same_day else None  # "and in the evening?" is not of today
    words = words[2:] if words[:2] in (("what", "about"), ("how", "about")) else words
    if last is None or not (words or scope.period or scope.weekdays or scope.episode):
        return None
    if scope.episode and scope.episode != last.scope.episode:
        during = None if last.scope.during and last.scope.during.is_task else last.scope.during
        last = replace(last, scope=replace(last.scope, episode=scope.episode, during=during))
    weekdays, period = scope.weekdays or last.scope.weekdays, scope.period or last.scope.period
    if weekdays and period and period.until and period.until - (period.since or 0) < _A_DAY_AT_MOST:
        weekdays, period = scope.weekdays, scope.period  # one day takes the place of Mondays, and they of it
    last = replace(last, scope=replace(last.scope, period=period, weekdays=weekdays), doubted=False)
    if not words:
        return last
    run: Event | None = read("task", words[words[0] in ("in", "during", "for") :]) if RUN in words else None
    if run and not last.event.is_task:  # "and in the first run?"
        return None if run.aside else replace(last, scope=replace(last.scope, during=run, episode=""))
    thing: Thing | None = read("thing", words[words[0] in ("to", "in", "on") :])
    is_a_verb = len(words) == 1 and (deed := read("deed", words)) and deed.verb.actions and not (thing and thing.names)
    is_a_thing = thing and (thing.known or words[0] in DETERMINERS) and not (read("task", words) or is_a_verb)
    is_place = words[0] in ("to", "in", "on") or (thing and last.event.links and context.is_a_stop(thing))
    if thing and is_a_thing and (about := _about(last, thing, is_place=bool(is_place))):
        return about
    if len(words) == len(last.events) == 1 and (marks := read_marks(words, NO_MARKS)) and marks.outcomes:
        return replace(last, events=(replace(last.event, outcomes=marks.outcomes),))  # "and succeeded?"
    event: Event | None = read("task", words) or read("event", words) or read("anchor", words)
    if event is None or len(last.events) != 1:
        return None
    if event == Event(position=event.position) and event.position:  # "and the first time?"
        return replace(last, events=(replace(last.event, position=event.position),))
    if event.is_task:
        return None if is_a_thing else replace(last, events=(event,))
    is_a_deed = event.verb and event.verb.words and {"you", *AUXILIARIES}.isdisjoint(words[:1])
    is_a_deed = is_a_deed and last.event.verb and not (event.negated or event.times)
    return replace(last, events=(_instead_of(last.event, event),)) if is_a_deed else None


def _instead_of(old: Event, new: Event) -> Event:
    """ "And close?" after "when did you first open the door" keeps the first time, and the door."""
    assert old.verb and new.verb
    state, other = (FAMILIES.get(verb.family, Family()).state for verb in (old.verb, new.verb))
    if state and other in state_group(state) and not new.things:
        new = replace(new, thing=old.thing)
    outcomes = old.outcomes if new.outcomes == DONE and new.verb != old.verb else new.outcomes
    return replace(new, outcomes=outcomes, position=new.position or old.position, times=old.times, negated=old.negated)


def _about(last: Request, thing: Thing, *, is_place: bool) -> Request | None:
    if last.place and (is_place or not last.things or last.things[0].is_any):
        return replace(last, place=thing)
    if len(last.things) == 1:
        return replace(last, things=(thing,))
    event = last.event
    has_room = (event.verb or event.records is not Steps) and not (event.links or last.field is Field.TARGET)
    if is_place and len(last.events) == 1 and has_room:
        return replace(last, events=(replace(event, links=(Link(Relation.TO, thing, "to"),)),))
    if len(last.events) != 1 or not (event.links if is_place else event.things):
        return None
    if event.thing and not is_place:
        return replace(last, events=(replace(event, thing=thing),))
    return replace(last, events=(replace(event, links=(replace(event.links[0], thing=thing),)),))
