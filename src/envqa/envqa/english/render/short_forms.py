"""A result for programs: its short form, and Env-QA's role values."""

from envqa.english.lexicon.senses import Effect, Senses, meaning_of
from envqa.english.lexicon.words import gerund
from envqa.english.parse.query import Ask, Query
from envqa.english.parse.results import (
    HAND,
    Condition,
    Count,
    Distance,
    Duration,
    Logged,
    Names,
    Reasons,
    Result,
    Steps,
    Summary,
    Times,
    Verdict,
    Whereabouts,
)
from envqa.english.render.phrasing import bare, preposition
from envqa.records import Step
from envqa.records.answers import ROLES
from envqa.records.pddl import short_form as pddl
from envqa.records.stamps import to_shown
from envqa.records.types import TaskRun

NOTHING = "nothing"


def short_form(query: Query, result: Result) -> str:
    match result:
        case Verdict():
            return "yes" if result.holds else "no"
        case Steps() if query.ask is Ask.BEFORE_OR_AFTER:
            return "after" if result.option else "before"
        case Logged() if query.ask is Ask.WHETHER:
            return "yes" if result.count else "no"
        case Count():
            return str(result.count)
        case Logged() if query.ask is Ask.COUNT:
            return str(result.count)
        case Duration():
            return _number(result.seconds, 3)
        case Distance():
            return _number(result.metres, 2)
        case Whereabouts():
            return result.places[0]
        case Summary():
            return (
                ", ".join(name for name, _ in result.tasks)
                or ", ".join(name.lower() for name, _ in result.actions)
                or NOTHING
            )
    return ", ".join(_items(query, result)) or NOTHING


def _items(query: Query, result: Result) -> tuple[str, ...]:
    match result:
        case Steps():
            return tuple(step.action if isinstance(step, TaskRun) else pddl(step) for step in result.steps)
        case Names():
            is_action = query.ask is Ask.COMMONEST and not (query.event.verb or query.event.is_task)
            return tuple(name.lower() for name in result.names) if is_action else result.names
        case Times():
            return tuple(map(to_shown, result.stamps))
        case Logged():
            return tuple(dict.fromkeys(note.text for note in result.lines))
        case Reasons():
            return result.reasons
        case Condition():
            return () if query.ask is Ask.LIQUID and result.states == ("empty",) else result.states
    return ()


def _number(value: float, places: int) -> str:
    return f"{value:.{places}f}".rstrip("0").rstrip(".")


def role_values(query: Query, result: Result, senses: Senses) -> tuple[str, ...]:
    """In the order of ROLES. An answer that Env-QA has no roles for leaves them all empty."""
    roles = _roles(query, result, senses)
    return tuple(roles.get(role, "") for role in ROLES)


def _roles(query: Query, result: Result, senses: Senses) -> dict[str, str]:
    if short_form(query, result) == NOTHING:
        return {"state": NOTHING}
    match result:
        case Verdict():
            return {"yes/no": short_form(query, result)}
        case Count():
            return {"number": str(result.count)}
        case Steps(option=int(option)) if query.ask is not Ask.WHICH_HAPPENED:
            return {"order": ("former", "latter")[option]}
        case Steps(basis=(Step() as step,)) if step.action in senses:
            return _event_roles(step, senses)
        case Whereabouts(places=(place, *_)) if place != HAND:
            return {"prep": preposition(place), "subjects": _name(place)}
        case Names(names=(name,)):
            return {"subjects": _name(name)}
        case Condition(states=(state, *_)):
            return {"prep" if state == "on" else "state": state}
    return {}


def _event_roles(step: Step, senses: Senses) -> dict[str, str]:
    sense = senses[step.action]
    meaning = meaning_of(sense, step.args)
    roles = {"action": gerund(sense.verb), "subjects": _name(meaning.thing)}
    if sense.verb == "make dirty":
        return roles | {"action": "making", "state": "dirty"}
    if other := meaning.target or meaning.source:
        prep = preposition(other) if sense.family == "put" and meaning.destination else sense.relation.value
        return roles | {"prep": prep, "state" if meaning.effect is Effect.FILL else "objects": _name(other)}
    return roles


def _name(name: str) -> str:
    return bare(name).removesuffix(" basin")
