"""A question as it was read: its query, and the asker's own words for the query's parts."""

from msgspec import Struct

from envqa.english.lexicon.signal_words import Unit
from envqa.query.queries import Query, Select


class Reading(Struct, frozen=True):
    """The words only make the answer's sentence sound like the question. A query that came as JSON has none."""

    query: Query
    verbs: dict[object, str] = {}  # by their actions
    things: dict[frozenset[str], str] = {}  # by their names
    unrecorded: set[str] = set()  # what a household would call a thing that no record names
    links: dict[frozenset[str], str] = {}  # the preposition before such a thing
    periods: dict[object, str] = {}  # by `since`, `until` and `at`; or an episode that was named
    asides: tuple[str, ...] = ()  # descriptions that the query leaves out, since no record can check them
    strange: str = ""  # a noun that is in no vocabulary
    namesake: str = ""  # which episode was taken, of several with its name
    untold: Select | None = None  # incidents that the sentence must add
    unit: Unit | None = None  # in which a signal was asked about
    confidence: float = 1.0
    assumes_latest: bool = False  # the question did not say which of several it means
    parts: tuple["Reading", ...] = ()  # each robot's, for a query of one after the other
