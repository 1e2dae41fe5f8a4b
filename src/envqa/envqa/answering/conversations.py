"""What each conversation was last about, so that the next question can say "it"."""

import threading
from collections import OrderedDict

from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.terms import Thing
from envqa.english.parse.references import Context
from envqa.english.parse.tree import Request
from envqa.query.base import Field
from envqa.query.queries import Aspect
from envqa.query.results import HAND, Result, Spell
from envqa.query.senses import Senses, meaning_of
from envqa.records import Step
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

    def remember(self, name: str, request: Request, result: Result, senses: Senses) -> None:
        if not name:
            return
        with self._lock:
            self._contexts[name] = _following(self.context(name), request, result, senses)
            self._contexts.move_to_end(name)
            if len(self._contexts) > MOST_CONVERSATIONS:
                self._contexts.popitem(last=False)


def _following(context: Context, request: Request, result: Result, senses: Senses) -> Context:
    items = [item for item in result.related if isinstance(item, Step)][:1] if result.is_denial else result.evidence
    shown = (record for item in items for record in (item.shown_by[:1] if isinstance(item, Spell) else [item]))
    is_sample = request.second or (request.group and not (request.across and len(result.rows) == len(items) == 1))
    steps = [] if is_sample else [record for record in shown if isinstance(record, Step)]
    step, thing = next(reversed(steps), request.event.step), next(iter(request.things), None) or request.event.thing
    place = request.place or next((link.thing for link in request.event.links), None)
    column = result.columns[-1].name if result.rows and not (request.group and not request.across) else ""
    is_one = len(result.rows) < 2 or len(result.evidence) == 1
    if step and is_one and not (isinstance(step, TaskRun) or request.things):
        meaning = meaning_of(senses[step.action], step.args)
        thing, place = _named(meaning.thing) or thing, _named(meaning.destination) or place
    names = [name for name in result.values if isinstance(name, str) and name != HAND]
    if names and column in (Field.PLACE, Field.TARGET, Field.OBJECT, "thing"):
        names = names[:1] if request.wanted is Aspect.PLACE else names
        found = Thing(bare(names[0]) if len(names) == 1 else "it", frozenset(names))
        thing, place = (thing, found) if column in (Field.PLACE, Field.TARGET) else (found, place)
    affirmed = () if result.is_denial or result.cause else result.steps
    return Context(request, thing or (None if place else context.thing), place or context.place, step, affirmed)


def _named(name: str) -> Thing | None:
    return Thing(bare(name), frozenset({name})) if name else None
