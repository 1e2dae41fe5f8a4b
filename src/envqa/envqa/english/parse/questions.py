"""A question, as typed, becomes a syntax tree, once the names of its runs and then of its robots are taken out."""

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.parse.fleet import Fleet
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.roster import Roster
from envqa.english.parse.runs import marked
from envqa.english.parse.tree import NotUnderstoodError, Request

MAX_CHARACTERS = 2000


def parse(
    text: str, lexicon: Lexicon, roster: Roster, now: int, context: Context, *, of_a_picture: bool = False
) -> Request:
    """Raises NotUnderstoodError unless every word has a place in the reading."""
    if len(text) > MAX_CHARACTERS:
        raise NotUnderstoodError(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    text, named = marked(" ".join(text.split()), lexicon, roster)
    reader = Reader(lexicon, roster, now, named, of_a_picture)
    return Fleet(reader, context).request(text) if roster.has_names else reader.request(text, context)
