"""An episode as a problem in the household domain, for the plan that `format_plan` writes."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from envqa.io.export.plan_trace import CARRYING, KNIVES, NEEDS_IT_HELD, SOMEWHERE, Fact, PlanTrace
from envqa.ithor.actions import Action, action_named, argument_count
from envqa.ithor.room_state import LIQUIDS
from envqa.records import Episode, InputError, Outcome, Sighting, Step
from envqa.records.pddl import comment, format_step, pddl_name
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline

_CONSTANTS = {SOMEWHERE, "microwave", "fridge", "sink", "sinkbasin", "faucet", *KNIVES}
_HANDLING = {Action.PICK_UP, *NEEDS_IT_HELD, *CARRYING}  # their first argument is an item
_OPPOSITES = (
    ("open", "closed"), ("on", "off"), ("dirty", "clean"), ("broken", "intact"), ("sliced", "whole"),
    ("full", "empty"), ("used-up", "unused"), ("hot", "cold"),
)  # fmt: skip
_OPPOSITE = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}


class _Move(NamedTuple):
    action: Action
    args: tuple[str, ...]


def format_problem(episode: Episode, timeline: Timeline) -> str:
    """Raises InputError if a top-level step that succeeded is not an action of the domain."""
    span = Span(episode=episode.id)
    steps = list(timeline.steps(StepFilter(span=span)))
    plan = [_move(episode, step) for step in steps if not step.parent_id and step.outcome is Outcome.SUCCEEDED]
    sightings = _first_of_each(timeline.sightings(SightingFilter(span=span)))
    untouched = _before_any_handling(sightings, steps)

    named = {arg for move in plan for arg in move.args} - set(LIQUIDS)
    tidied = {move.args[0] for move in plan if move.action is Action.TIDY}
    held = _held_at_first(plan)
    placed = {
        ("in", kind, place)
        for kind, place in ((pddl_name(seen.type), _place(seen, named)) for seen in untouched if seen.place)
        if (kind in named or place in tidied) and kind != held
    }
    things = sorted(named | {name for fact in placed for name in fact[1:]} | _CONSTANTS)
    several = _plural_kinds(sightings, plan).intersection(things)
    toggled = {move.args[0] for move in plan if move.action is Action.TOGGLE}
    switches = {fact for fact in _sighted_states(untouched, toggled, ()) if fact[0] in ("on", "off")}

    trace = PlanTrace(things, placed | switches | {("several", kind) for kind in several}, held)
    for move in plan:
        trace.perform(*move)
    goal = trace.finish()
    initial = trace.initial | {("receptacle", place) for _, _, place in placed}
    initial |= set(_sighted_states(untouched, named, initial))
    items = {move.args[0] for move in plan if move.action in _HANDLING}
    return _text(episode, set(things) - _CONSTANTS, items, initial, goal)


def _move(episode: Episode, step: Step) -> _Move:
    action, args = action_named(pddl_name(step.action)), tuple(map(pddl_name, step.args))
    if action is None:
        cause = "is not an action of the household domain"
    elif len(args) != (count := argument_count(action)):
        cause = f"has {len(args)} arguments, where the household domain's {action} takes {count}"
    elif [arg in LIQUIDS for arg in args] != [action is Action.FILL and index == 1 for index in range(count)]:
        cause = f"does not fit the household domain, where only {Action.FILL} takes a liquid ({', '.join(LIQUIDS)})"
    else:
        return _Move(action, args)
    raise InputError(f"episode {episode.id}, step {step.id}: {format_step(step)} {cause}, so it has no PDDL problem")


def _first_of_each(sightings: Iterable[Sighting]) -> list[Sighting]:
    first: dict[tuple[str, str], Sighting] = {}
    for sighting in sightings:
        first.setdefault((sighting.type, sighting.object_id), sighting)
    return list(first.values())


def _before_any_handling(sightings: Iterable[Sighting], steps: Iterable[Step]) -> list[Sighting]:
    """Those that still show the start: no step had yet acted on that kind of thing."""
    handled: dict[str, int] = {}
    for step in steps:
        if step.args and action_named(pddl_name(step.action)) not in (Action.GOTO, Action.FIND):
            kind, end = pddl_name(step.args[0]), step.start if step.end is None else step.end
            handled[kind] = min(end, handled.get(kind, end))
    return [seen for seen in sightings if seen.stamp < handled.get(pddl_name(seen.type), seen.stamp + 1)]


def _place(sighting: Sighting, named: Collection[str]) -> str:
    """Things are sighted in the basin of what Env-QA's steps call a sink or a bathtub."""
    place = pddl_name(sighting.place)
    return whole if place not in named and (whole := place.removesuffix("basin")) in named else place


def _held_at_first(plan: Iterable[_Move]) -> str | None:
    first = next((move for move in plan if move.action in _HANDLING), None)
    return first.args[0] if first and first.action in NEEDS_IT_HELD else None


def _plural_kinds(sightings: Sequence[Sighting], plan: Sequence[_Move]) -> set[str]:
    """Where nothing was sighted, as in ALFRED's files, a kind that is picked up twice is taken to be two things."""
    counts = Counter(pddl_name(seen.type) for seen in sightings if seen.object_id and "sliced" not in seen.states)
    sliced = Counter(move.args[0] for move in plan if move.action is Action.SLICE)
    taken = Counter(move.args[0] for move in plan if move.action is Action.PICK_UP and move.args[0] not in sliced)
    return {kind for kind, count in {**taken, **sliced, **counts}.items() if count > 1}


def _sighted_states(sightings: Iterable[Sighting], kinds: Collection[str], implied: Collection[Fact]) -> Iterator[Fact]:
    """What a step that succeeded implies outranks a glimpse from before it."""
    for sighting in sightings:
        kind = pddl_name(sighting.type)
        for word in sighting.states if kind in kinds else ():
            state = "full" if word in LIQUIDS else word.replace("_", "-")
            if state in _OPPOSITE and (("several", kind) in implied or (_OPPOSITE[state], kind) not in implied):
                yield state, kind
                if state in ("full", "empty"):
                    yield "fillable", kind
                if word in LIQUIDS:
                    yield "filled-with", kind, word


def _text(episode: Episode, things: set[str], items: set[str], initial: set[Fact], goal: set[Fact]) -> str:
    objects = {"item": things & items, "thing": things - items}
    lines = [
        comment(f"episode {episode.id}"),
        *([comment(f"task: {episode.task}")] if episode.task else []),
        f"(define (problem {pddl_name(episode.id)})",
        "  (:domain household)",
        "  (:objects"
        + "".join(f"\n    {' '.join(sorted(names))} - {kind}" for kind, names in objects.items() if names),
        "  )",
        "  (:init",
        *_fact_lines(initial),
        "  )",
        "  (:goal (and",
        *_fact_lines(goal),
        "  )))",
    ]
    return "\n".join(lines) + "\n"


def _fact_lines(facts: set[Fact]) -> Iterator[str]:
    """A line for each predicate."""
    for _, group in groupby(sorted(facts), key=lambda fact: fact[0]):
        yield "    " + " ".join(f"({' '.join(fact)})" for fact in group)
