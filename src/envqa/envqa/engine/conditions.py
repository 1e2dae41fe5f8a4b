"""Which things are in a state, and for how long."""

from dataclasses import replace

from envqa.engine.inquiry import NO_CLOCK, Inquiry
from envqa.engine.states import state_of
from envqa.engine.windows import Instant, end_of
from envqa.english.lexicon.senses import state_group
from envqa.english.parse.query import DONE
from envqa.english.parse.results import Duration, Names, Result, Unknown, Verdict
from envqa.records import Step
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import Span, StepFilter

Spell = tuple[Step, ...]  # the step that brought a state about and, once there is one, the step that ended it


def which_in_state(inquiry: Inquiry) -> Result:
    query, record = inquiry.query, inquiry.record
    state = query.states[0]
    group = state_group(state)
    if query.things and not query.things[0].is_any:
        names = query.things[0].names
    else:
        names = inquiry.timeline.vocabulary().objects | {sense.implied for sense in record.senses.values()}
    known = [found for name in sorted(names) if (found := state_of(record, frozenset({name}), group, inquiry.instant))]
    if not known:
        return Unknown(reason="Nothing that I recorded shows that.")
    holding = [condition for condition in known if condition.states == (state,)]
    basis = tuple(condition.basis[0] for condition in holding or known)
    return Names(names=tuple(condition.thing for condition in holding), basis=basis)


def robot_in_state(inquiry: Inquiry) -> Result:
    """Over a stretch of time, whether it was so at any moment."""
    state, period = inquiry.query.states[0], inquiry.query.scope.period
    starting, ending = _changes(inquiry)
    if period and not period.point and (spells := _spells(inquiry)):
        return Verdict(holds=True, basis=spells[-1][:1])
    last = inquiry.record.last_done(starting + ending, inquiry.instant)
    if last is None:
        return Unknown(reason=f"No step shows whether I {'was' if period else 'am'} {state}.")
    return Verdict(holds=inquiry.record.senses[last.action].state == state, basis=(last,))


def time_in_state(inquiry: Inquiry) -> Result:
    """The latest spell; for a stretch of time or a total, all that falls within it."""
    query = inquiry.query
    is_summed = bool(query.total or (query.scope.period and not query.scope.period.point))
    spells = _spells(inquiry) if is_summed else _spell_at(inquiry, inquiry.instant)
    if not spells:
        return Unknown(reason=f"No step shows that {'it' if query.things else 'I'} was {query.states[0]} then.")
    if not has_clock(spells[0][0].start):
        return Unknown(reason=NO_CLOCK, basis=spells[0][:1])
    span = inquiry.window.span if is_summed else Span()
    lengths = (
        min(end_of(spell[1]) if spell[1:] else inquiry.now, span.until or inquiry.now)
        - max(end_of(spell[0]), span.since or 0)
        for spell in spells
    )
    return Duration(seconds=sum(max(length, 0) for length in lengths) / SECOND, basis=spells[-1], among=len(spells))


def _changes(inquiry: Inquiry) -> tuple[list[Deed], list[Deed]]:
    """The deeds that bring the state about, and those that end it. With no thing named, they are the robot's own."""
    record, things, state = inquiry.record, inquiry.query.things, inquiry.query.states[0]

    def leading_to(states: set[str]) -> list[Deed]:
        actions = [action for action, sense in record.senses.items() if sense.state in states]
        if not things:
            return inquiry.timeline.deeds(actions, None)
        return record.changes(things[0].names, actions, lambda meaning: meaning.subject in things[0].names)

    return leading_to({state}), leading_to(set(state_group(state)) - {state})


def _spell_at(inquiry: Inquiry, instant: Instant) -> list[Spell]:
    """The latest to have begun by then, if any."""
    starting, ending = _changes(inquiry)
    began = inquiry.record.last_done(starting, instant)
    if began is None:
        return []
    ended = inquiry.record.next_done(ending, Instant(instant.episode, end_of(began)))
    return [(began, ended) if ended else (began,)]


def _spells(inquiry: Inquiry) -> list[Spell]:
    """All that overlap the question's window."""
    span, (starting, ending) = inquiry.window.span, _changes(inquiry)
    earlier = _spell_at(inquiry, Instant(span.episode, span.since)) if span.since else []
    spells: list[Spell] = [spell[:1] for spell in earlier if len(spell) == 1 or end_of(spell[1]) > (span.since or 0)]
    reach = replace(span, since=end_of(spells[0][0])) if spells else span
    for step in inquiry.timeline.steps(StepFilter(span=reach, deeds=starting + ending, outcomes=DONE)):
        is_open = bool(spells) and len(spells[-1]) == 1
        if is_open and Deed(step.action, step.args) in ending:
            spells[-1] += (step,)
        elif not is_open and Deed(step.action, step.args) in starting:
            spells.append((step,))
    return spells
