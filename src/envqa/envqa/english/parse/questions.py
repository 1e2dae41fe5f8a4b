"""A question, as typed, becomes a syntax tree, once the names of its runs and then of its robots are taken out."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.signal_words import terms_of
from envqa.english.parse.amounts import read_amount
from envqa.english.parse.fleet import Fleet
from envqa.english.parse.log_search import read_search
from envqa.english.parse.logged_events import logged_event
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.rewordings import addressed, as_of_a_mode, as_of_a_weight, as_of_an_arm, rewordings
from envqa.english.parse.roster import Roster
from envqa.english.parse.runs import marked
from envqa.english.parse.signals.choice import is_unfounded
from envqa.english.parse.tree import NotUnderstoodError, Request
from envqa.query.senses import Effect
from envqa.query.sources import LogLines

MAX_CHARACTERS = 2000

Read = Callable[[str], Request]


def parse(
    text: str, lexicon: Lexicon, roster: Roster, now: int, context: Context, *, of_a_picture: bool = False
) -> Request:
    """Raises NotUnderstoodError unless every word has a place in the reading."""
    if len(text) > MAX_CHARACTERS:
        raise NotUnderstoodError(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    text, named = marked(" ".join(text.split()), lexicon, roster)
    text = text if roster.has_names else re.sub(r"(?i)\b(?:each|every) robot\b", "the robot", text)
    reader = Reader(lexicon, roster, now, named, of_a_picture)
    read = Fleet(reader, context).request if roster.has_names else partial(reader.request, context=context)
    if of_a_picture:
        return read(text)
    if not roster.signals.entries and not roster.has_log:
        return _searched(text, read, roster)
    if "weight" in roster.signals.terms and not any(s.effect is Effect.TAKE for s in lexicon.verbs.senses.values()):
        text = as_of_a_weight(text)
    if "follow_joint_trajectory" in lexicon.verbs.senses and not roster.has_poses:
        text = as_of_an_arm(text)
    if "mode" in roster.signals.terms and not lexicon.verbs.senses:
        text = as_of_a_mode(text)
    is_the_robot = bool(roster.signals.entries) and len(roster.robots) < 2 and not context.thing
    forms = [addressed(text), text, *rewordings(text)] if is_the_robot else [text]
    return _best(list(dict.fromkeys(forms)), read, roster)


def _best(forms: list[str], read: Read, roster: Roster) -> Request:
    """The first reading of which the memory knows every part; or else the log's; or else the first of any kind."""
    requests, errors = list[Request](), list[NotUnderstoodError]()
    for form in forms:
        try:
            requests.append(_searched(form, read, roster))
        except NotUnderstoodError as error:
            errors.append(error)
        else:
            is_doubtful = _sets_aside(requests[-1]) or _lacks_its_signal(requests[-1])
            if is_doubtful and (bounded := _bounded(forms, read, roster)):
                return bounded
            if not is_unfounded(requests[-1]):
                return (_is_of_one_flag(requests[-1]) and _logged(forms[-1], read, roster)) or requests[-1]
    if bounded := _bounded(forms, read, roster):
        return bounded
    has_steps = any(request.event.verb and request.event.verb.actions for request in requests)
    if not has_steps and (logged := _logged(forms[-1], read, roster)):
        return logged
    if not requests:
        raise errors[0]
    thing = requests[0].event.thing if re.search(r"(?i)\bused?\b", forms[0]) else None
    # No step has it, but a signal does, so it must not be denied.
    if thing and not thing.names and roster.signals.terms.issuperset(terms_of(tuple(thing.words.split()))):
        raise NotUnderstoodError(f"I cannot tell what it is to use the {thing.words}; ask which states it was in")
    return requests[0]


def _bounded(forms: list[str], read: Read, roster: Roster) -> Request | None:
    for amount in filter(None, map(read_amount, forms)):
        with suppress(NotUnderstoodError):
            request = _searched(amount.question, read, roster)
            if not (is_unfounded(request) or _sets_aside(request) or _lacks_its_signal(request)):
                return amount.applied(request)
    return None


def _lacks_its_signal(request: Request) -> bool:
    return any(event.gauge and not event.gauge.fits for event in request.events)


def _sets_aside(request: Request) -> bool:
    return any(event.aside or any(thing.aside for thing in event.things) for event in request.events)


def _logged(text: str, read: Read, roster: Roster) -> Request | None:
    with suppress(NotUnderstoodError):
        if search := logged_event(text, roster):
            return search.applied(read(search.question))
    return None


def _is_of_one_flag(request: Request) -> bool:
    """One flag for all the nozzles does not say which was clogged."""
    gauge = request.event.gauge
    return bool(gauge and gauge.frame.ask == "which" and gauge.values and len(gauge.fits) == 1)


def _searched(text: str, read: Read, roster: Roster) -> Request:
    search = read_search(text, roster)
    if search and search.is_plain:
        with suppress(NotUnderstoodError):
            event = (request := read(text)).event
            if event.records is LogLines or (event.verb and event.verb.actions):  # a robot may log a reading
                return request
    if search:
        with suppress(NotUnderstoodError):
            return search.applied(read(search.question))
    return read(text)
