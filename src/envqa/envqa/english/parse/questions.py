"""A question, as typed, becomes a syntax tree, once the names of its runs and then of its robots are taken out."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.parse.fleet import Fleet
from envqa.english.parse.log_search import read_search
from envqa.english.parse.logged_events import logged_event
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.rewordings import addressed, as_of_a_weight, as_of_an_arm, rewordings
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
    reader = Reader(lexicon, roster, now, named, of_a_picture)
    read = Fleet(reader, context).request if roster.has_names else partial(reader.request, context=context)
    if of_a_picture:
        return read(text)
    if not roster.signals.entries and not roster.nodes:
        return _searched(text, read, roster)
    if "weight" in roster.signals.terms and not any(s.effect is Effect.TAKE for s in lexicon.verbs.senses.values()):
        text = as_of_a_weight(text)
    if "follow_joint_trajectory" in lexicon.verbs.senses and not roster.has_poses:
        text = as_of_an_arm(text)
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
            if not is_unfounded(requests[-1]):
                return requests[-1]
    if not any(request.event.verb and request.event.verb.actions for request in requests):
        with suppress(NotUnderstoodError):
            if search := logged_event(forms[-1], roster):
                return search.applied(read(search.question))
    if not requests:
        raise errors[0]
    return requests[0]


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
