"""What the plans for every shape of question have in common."""

import re
from collections.abc import Iterable

from msgspec import Struct

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import word_set
from envqa.english.reader import meanings
from envqa.english.reader.search import Search
from envqa.english.reader.shapes import Sketch
from envqa.english.reader.work import Entry, Work, chunks
from envqa.query.measures import Measure
from envqa.query.queries import Pick, Query, Select
from envqa.query.scope import Scope
from envqa.query.sources import Steps, Tasks

LIGHT = word_set("take get have make do run give go draw come take_care")
_CLOSED = ("did", "didn't", "didnt", "do", "does", "was", "were", "is", "are", "have", "has", "had", "any", "anything")
_OPEN = r"what|what's|whats|which|how|why|where|who|list|rate|describe"
FINISHED = r"finish\w*|complet\w+|done|(?<!in the )end\w*|stop\w*"
_ADJACENT = ("right", "immediately", "directly")
_AFTER_THE_WORK = re.compile(
    rf"(?:after|when|once)(?: (?:you|your|the|these|those|all|were|was|had|with|doing|{FINISHED}))*"
    rf" (?:(?:task|chore|job|work|everything)s?(?: was| were)?(?: done| finished)?|done|finished)"
)
_MISHAPS = ("damage", "break", "drop", "spill", "bump", "get stuck", "stuck", "fall", "slip", "block", "interrupt")


class Plan(Struct, frozen=True, kw_only=True):
    """Without a query the answer is unknown. `told` are the steps that its sentence tells of."""

    query: Query | None = None
    told: tuple[Entry, ...] = ()
    tells_all: bool = False  # those steps are the whole sentence, and not just an addition to the result's
    lacking: str = ""  # the words that the record can neither show nor deny
    taken: dict[str, list[str]] = {}
    is_whole_work: bool = False
    is_a_guess: bool = False  # at what was asked
    is_a_narrative: bool = False  # the steps are told in one breath
    is_contradicted: bool = False  # the record names a like thing, or another place for it
    is_read_out: bool = False  # the steps are likely to answer it, but no yes or no is drawn from them
    found: frozenset[str] = frozenset()  # the ids of the steps that the phrases surely name
    may_be_so: bool = False  # something that was done may be what the phrases name


class Planning:
    def __init__(self, sketch: Sketch, work: Work, lexicon: Lexicon, scope: Scope) -> None:
        self._sketch, self._work, self._lexicon, self._scope = sketch, work, lexicon, scope
        self._search = Search(work, lexicon, sketch.verbs, sketch.things, sketch.places)
        self._failures = [entry for entry in work.entries if entry.has_failed]
        self._is_closed = (
            not sketch.says(_OPEN)
            or next((w for w in sketch.words if w not in ("so", "and", "ok", ",")), "") in _CLOSED
        )

    def _unknown(self, entries: Iterable[Entry] = (), lacking: str = "") -> Plan:
        sketch, search = self._sketch, self._search
        if not (near := list(entries) or (search.steps or search.reasons) * (not sketch.names_nothing)):
            asides = (*chunks(" ".join(sketch.details)), *chunks(sketch.event))
            search = Search(self._work, self._lexicon, sketch.verbs, (*sketch.things, *asides), sketch.places)
            near = search.near if asides or not sketch.names_nothing else []
        return Plan(told=tuple(near), lacking=lacking)

    def _of(self, entries: Iterable[Entry], measure: Measure, *others: Entry, tells_all: bool = True) -> Plan:
        found = list(entries)
        query = Select(Steps(ids=frozenset(entry.step.id for entry in found)), self._scope, measure)
        told = sorted({*found * tells_all, *others}, key=self._work.entries.index)
        return Plan(query=query, told=tuple(told), tells_all=tells_all, taken=self._search.taken_for(found))

    def _of_tasks(self, tasks: Iterable[list[Entry]], measure: Measure, pick: Pick | None = None) -> Plan:
        source = Tasks(ids=frozenset(entries[0].step.episode for entries in tasks))
        return Plan(query=Select(source, self._scope, measure, pick), is_whole_work=self._sketch.names_nothing)

    def _timed(self, entries: list[Entry]) -> list[Entry] | None:
        """Those before or after the question's event. None if the record does not have that."""
        word, _, event = self._sketch.event.partition(" ")
        if not event:
            return entries
        if word in _ADJACENT:
            word, _, event = event.partition(" ")
        if self._is_after_the_work:
            return []
        *verbs, thing = " ".join(each for each in chunks(event) if each != "you").split() or ("",)
        verbs = [verb for verb in verbs if verb not in ("you", "finished", "finishing", "started", "done")]
        readings = ([(verbs[:1], [" ".join((*verbs[1:], thing))])] if verbs else []) + [([thing], []), ([], [thing])]
        searches = [Search(self._work, self._lexicon, *reading) for reading in readings]
        searches += [Search(self._work, self._lexicon, [thing], verbs[-1:])] if verbs else []  # "the line snapped"
        anchor = next((found for e in searches if (found := e.steps or e.of_tasks or e.reasons)), None)
        if not anchor or not thing:
            return None
        start, end, episodes = anchor[0].step.start, anchor[-1].step.start, {each.step.episode for each in anchor}
        most = 1 if self._sketch.says(rf"(?:{'|'.join(_ADJACENT)}) {word}") else len(entries)
        if word in ("before", "until", "prior"):
            return [entry for entry in entries if entry.step.start < start][-most:]
        if word in ("after", "once", "since", "following"):
            return [entry for entry in entries if entry.step.start > end][:most]
        return [entry for entry in entries if entry.step.episode in episodes]

    @property
    def _is_after_the_work(self) -> bool:
        return bool(_AFTER_THE_WORK.fullmatch(self._sketch.event))

    def _unshown(self, entries: list[Entry]) -> str:
        details = self._sketch.details
        return next((each for each in details if not any(self._search.shows(each, e) for e in entries)), "")

    def _left(self, entries: Iterable[Entry]) -> list[Entry]:
        """The failures that were never put right."""
        return [entry for entry in entries if entry.has_failed and not self._work.is_mended(entry)]

    @property
    def _is_numbered(self) -> bool:
        """Valve 7 is very like valve 5, and no other word for it."""
        return any(re.search(r"\d", phrase) for phrase in (*self._sketch.things, *self._sketch.places))

    def _is_mishap(self) -> bool:
        return self._is_any_of(_MISHAPS)

    def _is_any_of(self, kinds: Iterable[str]) -> bool:
        verbs = list(map(self._search.matcher.base, self._sketch.verbs))
        return any(verb == kind or meanings.verbs().covers(kind, verb) for kind in kinds for verb in verbs)

    def _about(self, entries: list[Entry]) -> list[Entry]:
        """Those that have the question's things or, without any, its verbs or places, in any part."""
        sketch, search = self._sketch, self._search
        searches = (
            search,
            search.without(
                verbs=bool(sketch.things),
                places=(not sketch.names_nothing and not sketch.places) or bool(sketch.things or sketch.verbs),
            ),
        )
        for each in () if sketch.names_nothing else searches:
            for found in ((*each.steps, *each.reasons), each.of_tasks):
                if kept := [entry for entry in entries if entry in found]:
                    return kept
        return entries if sketch.names_nothing else []

    def _is_known(self) -> bool:
        search = self._search
        return self._sketch.names_nothing or bool(search.steps or search.tasks or self._about(self._work.entries))
