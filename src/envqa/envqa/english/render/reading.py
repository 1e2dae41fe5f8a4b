"""A query in plain words, so that a person can see how the question was taken."""

import re
from calendar import month_name

from envqa.english.lexicon.senses import Senses
from envqa.english.lexicon.words import gerund
from envqa.english.parse.query import ANY_EVENT, Ask, Edge, Query, Scope
from envqa.english.render.phrasing import event_asked, thing_asked
from envqa.records.stamps import to_iso

_STRAY_ON = re.compile("^on (?=yesterday|today)")
_PROPER = re.compile(
    r"\b((mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october"
    r"|november|december)\b"
)


def reading(query: Query, senses: Senses) -> str:
    joint = ", then " if query.ordered else " and " if query.ask is Ask.WHETHER else " or "
    subject = [
        joint.join(event_asked(event, senses) for event in query.events if event != ANY_EVENT),
        " or ".join(map(thing_asked, query.things)),
        f"in or on {thing_asked(query.place)}" if query.place else "",
        " or ".join(query.states),
    ]
    if query.levels:
        subject = [f"log lines of level {' or '.join(query.levels)}"]
    if query.stuck:
        subject = ["get stuck"]
    manner = [
        {1: "first", -1: "last"}.get(query.position or 0, ""),
        f"{query.limit} of them" if query.limit else "",
        f"apart from {thing_asked(query.excepted)}" if query.excepted else "",
        "all of them" if query.every else "",
        query.total.value if query.total else "",
    ]
    head = ": ".join(filter(None, (query.ask.value, " ".join(filter(None, subject)))))
    return "; ".join(filter(None, (head, *manner, *scope_words(query.scope, senses, exact=True))))


def scope_words(scope: Scope, senses: Senses, *, exact: bool = False) -> list[str]:
    just = "just " * scope.adjacent
    anchors = ((f"{just}after", scope.after), (f"{just}before", scope.before), ("while", scope.during))
    words = [f"{word} {gerund(event_asked(event, senses))}" for word, event in anchors if event]
    if scope.edge:
        words.append("at the beginning" if scope.edge is Edge.BEGINNING else "at the end")
    if period := scope.period:
        since, until = (to_iso(stamp, "seconds") if stamp else "" for stamp in (period.since, period.until))
        bounds = " ".join(filter(None, (since and f"from {since}", until and f"until {until}")))
        said = _PROPER.sub(lambda name: name[0].title(), _STRAY_ON.sub("", period.words))
        said = f"in {said}" if said in month_name[1:] else said
        words.append(f"{said} ({bounds})" if exact else said)
    if scope.episode:
        words.append(f"in episode {scope.episode}")
    return words


def set_aside(query: Query) -> list[str]:
    """The descriptions in the question that no record can check."""
    scope = query.scope
    events = (*query.events, *filter(None, (scope.after, scope.before, scope.during)))
    things = (*query.things, *filter(None, [query.place]), *(thing for event in events for thing in event.things))
    return [*(thing.aside for thing in things if thing.aside), *(words for event in events for words in event.aside)]
