"""What each conversation was last about, so that the next question can say "it"."""

import threading
from collections import OrderedDict

from envqa.english.lexicon.senses import Senses, meaning_of
from envqa.english.parse.query import Ask, Query, Thing
from envqa.english.parse.references import Context
from envqa.english.parse.results import HAND, Names, Result, Steps, Verdict, Whereabouts, affirmed_steps
from envqa.english.render.phrasing import bare
from envqa.records.types import TaskRun

MOST_CONVERSATIONS = 256


class Conversations:
    """Forgets the one that has been silent longest. Answerers on several threads may share it."""

    def __init__(self) -> None:
        self._contexts: OrderedDict[str, Context] = OrderedDict()
        self._lock = threading.Lock()

    def clear(self) -> None:
        with self._lock:
            self._contexts.clear()

    def context(self, name: str) -> Context:
        return self._contexts.get(name, Context())

    def remember(self, name: str, query: Query, result: Result, senses: Senses) -> None:
        if not name:
            return
        with self._lock:
            self._contexts[name] = _following(self.context(name), query, result, senses)
            self._contexts.move_to_end(name)
            if len(self._contexts) > MOST_CONVERSATIONS:
                self._contexts.popitem(last=False)


def _following(context: Context, query: Query, result: Result, senses: Senses) -> Context:
    is_denial = isinstance(result, Verdict) and not result.holds
    step = next(iter(result.attempts), None) if is_denial else next(reversed(result.steps), None)
    thing = next(iter(query.things), None) or query.event.thing
    place = query.place or next((link.thing for link in query.event.links), None)
    if step and not isinstance(step, TaskRun) and step.action in senses and not query.things:
        meaning = meaning_of(senses[step.action], step.args)
        is_one = not isinstance(result, Steps | Names) or len(result.basis) == 1
        thing = (_named(meaning.thing) if is_one else None) or thing
        place = (_named(meaning.destination) if is_one else None) or place
    if isinstance(result, Whereabouts) and result.places[:1] not in ((), (HAND,)):
        place = _named(result.places[0])
    elif isinstance(result, Names) and result.names and query.ask not in (Ask.TASKS, Ask.WHY):
        found = Thing(bare(result.names[0]) if len(result.names) == 1 else "it", frozenset(result.names))
        thing, place = (thing, found) if query.wants_target else (found, place)
    return Context(
        query, thing or (None if place else context.thing), place or context.place, step, affirmed_steps(result)
    )


def _named(name: str) -> Thing | None:
    return Thing(bare(name), frozenset({name})) if name else None
