"""Env-QA's questions about one episode."""

from collections.abc import Callable, Iterator
from random import Random

from envqa_research.suites.env_qa.about_events import event_questions, order_questions, tally_questions
from envqa_research.suites.env_qa.about_things import attribute_questions, count_questions, state_questions
from envqa_research.suites.env_qa.candidates import Candidate, balanced
from envqa_research.suites.env_qa.events import Events
from envqa_research.suites.env_qa.things import Things
from envqa_research.suites.observation import Observation
from envqa_research.suites.questions import Draft

_SOURCES: dict[str, tuple[Callable[[Things, Events], Iterator[Candidate]], ...]] = {
    "attribute": (attribute_questions,),
    "state": (state_questions,),
    "event": (event_questions,),
    "order": (order_questions,),
    "number": (tally_questions, count_questions),
}
TYPES = tuple(_SOURCES)
# Any other kind of episode, such as an ALFRED task, gets every type.
TYPES_OF_KIND = {
    "exploring": ("attribute",),
    "random": ("state", "event", "order", "number"),
    "object-centric": ("state", "event", "order"),
    "action-centric": ("state", "event", "order", "number"),
    "comprehensive": ("state", "event", "order"),
}


def generate(observation: Observation, rng: Random, per_type: int = 1) -> list[Draft]:
    """Up to `per_type` different questions of each type that suits the kind of video."""
    things, events = Things(observation), Events(observation.states)
    drafts = []
    for kind in TYPES_OF_KIND.get(observation.states[0].kind, TYPES):
        candidates = (candidate for source in _SOURCES[kind] for candidate in source(things, events))
        drafts += [Draft(kind, chosen.text, chosen.answer) for chosen in balanced(candidates, per_type, rng)]
    return drafts
