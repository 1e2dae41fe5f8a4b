"""Which things are in a state, and for how long."""

from envqa.language.results import Duration, Names, Result, Unknown
from envqa.language.senses import state_group
from envqa.reasoning.inquiry import NO_CLOCK, Inquiry
from envqa.reasoning.states import state_of
from envqa.reasoning.windows import Instant, end_of
from envqa.records.stamps import SECOND, has_clock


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


def time_in_state(inquiry: Inquiry) -> Result:
    """From the latest step that brought the state about until the next that ended it, or until now."""
    record, names, state = inquiry.record, inquiry.query.things[0].names, inquiry.query.states[0]
    starting, ending = (
        record.changes(
            names, [a for a, sense in record.senses.items() if sense.state in states], lambda m: m.subject in names
        )
        for states in ({state}, set(state_group(state)) - {state})
    )
    began = record.last_done(starting, inquiry.instant)
    if began is None:
        return Unknown(reason=f"No step made it {state}.")
    if not has_clock(began.start):
        return Unknown(reason=NO_CLOCK, basis=(began,))
    ended = record.next_done(ending, Instant(inquiry.instant.episode, end_of(began)))
    seconds = ((end_of(ended) if ended else inquiry.now) - end_of(began)) / SECOND
    return Duration(seconds=seconds, basis=(began, ended) if ended else (began,))
