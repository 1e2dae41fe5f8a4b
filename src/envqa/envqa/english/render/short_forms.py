"""A result for programs: its short form, and Env-QA's role values."""

from typing import Any

from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.words import gerund
from envqa.english.render.phrasing import PREPOSITIONS, preposition
from envqa.english.render.readings import short_value
from envqa.english.render.stories import story_short_form
from envqa.query.base import Field
from envqa.query.measures import Duration
from envqa.query.queries import IN_TIME, Aspect, By, Compare, PerRobot, Query, Select, State, Story, Summary, sources_of
from envqa.query.results import HAND, Column, Result, Sample
from envqa.query.senses import Effect, Senses, meaning_of
from envqa.query.sources import Incidents, LogLines, Tasks
from envqa.records import Step
from envqa.records.answers import ROLES
from envqa.records.pddl import short_form as pddl
from envqa.records.stamps import to_shown

NOTHING = "nothing"
_DECIMALS = {"seconds": 3, "metres": 2, "percent": 1, "number": 2}
_NAMES = (Field.OBJECT, Field.TARGET, Field.NAME)


def short_form(query: Query, result: Result) -> str:
    """Groups, and records with their durations, are `name: value`. Anything else is its last column."""
    if isinstance(query, PerRobot) and not query.across:
        forms = (
            "unknown" if own.cause else short_form(part, own)
            for part, own in zip(query.parts, result.parts, strict=True)
        )
        return ", ".join(f"{robot}: {form}" for robot, form in zip(query.robots, forms, strict=True))
    rows, kind = result.rows, result.columns[-1].type
    if isinstance(query, Story):
        return story_short_form(result) or NOTHING
    if type(query) is Summary:
        incidents, tasks, actions = (
            [name for of, name, _ in rows if of == field and name] for field in ("incident", "task", "action")
        )
        return ", ".join((*incidents, *(tasks or map(str.lower, actions)))) or NOTHING
    items = [_cell(row[-1], result.columns[-1]) for row in rows]
    if kind == "reading" and isinstance(sample := next(iter(result.evidence), None), Sample):
        items = ["unknown" if value is None else short_value(value, sample.signal) for value in result.values]
    is_grouped = isinstance(query, Select) and query.group_by and not query.across
    if is_grouped or getattr(query, "by", None) is By.BOTH or getattr(query, "measure", None) == Duration("each"):
        at = 0 if is_grouped else -2
        items = [f"{_cell(row[at], result.columns[at])}: {item}" for row, item in zip(rows, items, strict=True)]
    elif isinstance(query, State) and query.aspect is Aspect.PLACE:
        items = items[:1]  # the others are its containers' places
    elif kind == "text" and isinstance(getattr(query, "source", None), LogLines):
        items = list(dict.fromkeys(items))
    return ", ".join(items) or NOTHING


def _cell(value: Any, column: Column) -> str:
    if value is None:
        return "unknown"
    if column.type == "reading":
        return short_value(value, None)
    if column.type in _DECIMALS:
        return f"{value:.{_DECIMALS[column.type]}f}".rstrip("0").rstrip(".")
    if column.type == "truth":
        return "yes" if value else "no"
    if column.type == "time":
        return to_shown(value)
    return str(value).lower() if column.name == Field.ACTION else str(value)


def role_values(query: Query, result: Result, senses: Senses) -> tuple[str, ...]:
    """In the order of ROLES. An answer that Env-QA has no roles for leaves them all empty."""
    roles = _roles(query, result, senses)
    return tuple(roles.get(role, "") for role in ROLES)


def _roles(query: Query, result: Result, senses: Senses) -> dict[str, str]:
    column, value, is_one = result.columns[-1], result.value, len(result.rows) == 1
    if not result.rows:
        return {"state": NOTHING}
    is_free_text = column.type == "text" and any(isinstance(s, Tasks | LogLines | Incidents) for s in sources_of(query))
    if value in (HAND, None) or isinstance(query, Summary | PerRobot) or is_free_text:
        return {}
    if isinstance(query, Compare) and query.by in IN_TIME:
        return {"order": "former" if result.rows[0][0] in ("a", "before") else "latter"}
    if column.type in ("truth", "count") and is_one:
        return {"yes/no" if column.type == "truth" else "number": _cell(value, column)}
    if column.name == Field.PLACE and (is_one or isinstance(query, State)):
        return {"prep": preposition(value), "subjects": _name(value)}
    if column.name == Field.NAME and is_one and len(result.steps) == 1 and value == pddl(result.steps[0]):
        return _event_roles(result.steps[0], senses)
    if isinstance(query, State) and column.name != "thing":
        return {"prep" if value == "on" else "state": value}
    return {"subjects": _name(value)} if is_one and column.name in ("thing", *_NAMES) and isinstance(value, str) else {}


def _event_roles(step: Step, senses: Senses) -> dict[str, str]:
    sense = senses[step.action]
    meaning = meaning_of(sense, step.args)
    roles = {"action": gerund(sense.verb), "subjects": _name(meaning.thing)}
    if sense.verb == "make dirty":
        return roles | {"action": "making", "state": "dirty"}
    if other := meaning.target or meaning.source:
        prep = preposition(other) if sense.family == "put" and meaning.destination else PREPOSITIONS[sense.relation]
        return roles | {"prep": prep, "state" if meaning.effect is Effect.FILL else "objects": _name(other)}
    return roles


def _name(name: str) -> str:
    return bare(name).removesuffix(" basin")
