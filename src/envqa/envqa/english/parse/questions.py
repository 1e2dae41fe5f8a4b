"""A question, as typed, becomes a syntax tree, once the names of its runs and then of its robots are taken out."""

from contextlib import suppress
from functools import partial

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.parse.fleet import Fleet
from envqa.english.parse.log_search import read_search
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.roster import Roster
from envqa.english.parse.runs import marked
from envqa.english.parse.tree import NotUnderstoodError, Request
from envqa.query.sources import LogLines

MAX_CHARACTERS = 2000


def parse(
    text: str, lexicon: Lexicon, roster: Roster, now: int, context: Context, *, of_a_picture: bool = False
) -> Request:
    """Raises NotUnderstoodError unless every word has a place in the reading."""
    if len(text) > MAX_CHARACTERS:
        raise NotUnderstoodError(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    text, named = marked(" ".join(text.split()), lexicon, roster)
    reader = Reader(lexicon, roster, now, named, of_a_picture)
    read = Fleet(reader, context).request if roster.has_names else partial(reader.request, context=context)
    search = None if of_a_picture else read_search(text, roster)
    if search and search.is_plain:
        with suppress(NotUnderstoodError):
            event = (request := read(text)).event
            if event.records is LogLines or (event.verb and event.verb.actions):  # a robot may log a reading
                return request
    if search:
        with suppress(NotUnderstoodError):
            return search.applied(read(search.question))
    return read(text)
