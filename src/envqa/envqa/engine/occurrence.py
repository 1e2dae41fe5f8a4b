"""Whether things were done, in what order, and why not."""

from dataclasses import replace

from envqa.engine.goals import short_of_goal
from envqa.engine.inquiry import Inquiry
from envqa.engine.positions import is_inferred
from envqa.engine.troubles import errors_during
from envqa.engine.windows import UnanswerableError, Window, end_of
from envqa.english.lexicon.verbs import FAMILIES, Family
from envqa.english.parse.query import ANY_EVENT, ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, Ask, Event, Verb
from envqa.english.parse.results import Names, Reasons, Result, Steps, Unknown, Verdict
from envqa.records import Outcome, Step
from envqa.records.timeline import Span, StepFilter

_MOST_REASONS = 200
_ABORTED = (
    "The cause is unknown: the goal was aborted, and nothing was logged about it. That is ambiguous, because a goal "
    "that is replaced is aborted too, though I saw no replacement."
)


def whether(inquiry: Inquiry) -> Result:
    query = inquiry.query
    try:
        window = inquiry.window
    except UnanswerableError as error:
        if error.result.missing is None:
            raise
        return Verdict(holds=False, missing=error.result.missing)
    if query.ordered and len(query.events) > 1:
        return _in_order(inquiry, window)
    verdicts = [_happened(inquiry, event, window) for event in query.events or (ANY_EVENT,)]
    if failed := next((v for v in verdicts if not (isinstance(v, Verdict) and v.holds)), None):
        return failed
    basis = tuple(dict.fromkeys(step for verdict in verdicts for step in verdict.basis))
    return replace(verdicts[0], basis=basis, aside=tuple(text for verdict in verdicts for text in verdict.aside))


def _happened(inquiry: Inquiry, event: Event, window: Window) -> Result:
    scope = inquiry.query.scope
    is_about_order = bool(scope.after or scope.before or event.times or event.position)
    matches = inquiry.matches(event, window)
    if event.times:
        count, (least, most) = matches.count(), event.times
        holds = least <= count and (most is None or count <= most)
        return Verdict(holds=holds, count=count, basis=tuple(matches.steps(newest_first=True, limit=1)))
    step = _in_position(inquiry, event, window) if event.position else matches.chosen()
    if step is None and not is_about_order:
        matches = inquiry.matches(event, window, with_children=True)
        step = matches.chosen()
    if step and step.outcome in event.outcomes:
        return Verdict(holds=True, basis=(step,), aside=matches.unchecked(step))
    if step is None and not is_about_order and (under_way := _under_way(inquiry, event)):
        return Verdict(holds=True, basis=(under_way,), aside=matches.unchecked(under_way))
    if event.outcomes == RUNNING and event.verb and _may_go_on_unlogged(event.verb):
        reason = f'That was my last step. None is called "{event.verb.words}", so I cannot tell.'
        last = inquiry.timeline.steps(StepFilter(span=Span(episode=inquiry.base.episode)), newest_first=True, limit=1)
        return Unknown(reason=reason, basis=tuple(last))
    attempts = (step,) if step else matches.other_attempts() if event.outcomes == DONE and event != ANY_EVENT else ()
    if event.outcomes == DONE and any(attempt.outcome is Outcome.UNKNOWN for attempt in attempts):
        if pose := short_of_goal(inquiry, attempts[0]) if len(attempts) == 1 else None:
            return Verdict(holds=False, missing=event, attempts=attempts, readings=(pose,))
        return Unknown(reason="I tried, and how it ended was not recorded.", basis=attempts)
    return Verdict(holds=False, missing=event, attempts=attempts, basis=_near_miss(inquiry, event, window))


def _may_go_on_unlogged(verb: Verb) -> bool:
    """Charging or heating goes on by itself, after a step with another name, such as `dock`."""
    return not (verb.actions or verb.implying) and bool(FAMILIES.get(verb.family, Family()).state)


def _under_way(inquiry: Inquiry, event: Event) -> Step | None:
    """One that had begun before the moment asked about, and had not ended."""
    period = inquiry.query.scope.period
    stamp = period.point if period else inquiry.now if event.outcomes == RUNNING else None
    if stamp is None or event.outcomes not in (DONE, RUNNING) or inquiry.during:
        return None
    until_then = Window.of(Span(episode=inquiry.base.episode, until=stamp + 1))
    step = inquiry.matches(replace(event, outcomes=DONE), until_then).chosen()
    return step if step and end_of(step) > stamp else None


def _in_position(inquiry: Inquiry, event: Event, window: Window) -> Step | None:
    """ "Did you pick up the mug first?" asks whether the first thing picked up was the mug."""
    if event.is_task or not event.verb:
        step = inquiry.matches(event, Window.of(window.base)).chosen()
        is_anchored = inquiry.after or inquiry.before
        return step if not is_anchored or step in inquiry.matches(event, window).steps() else None
    any_thing = replace(event, thing=None, links=()) if event.things else replace(event, verb=None)
    step = inquiry.matches(any_thing, window).chosen()
    newest_first = (event.position or 0) < 0
    candidates = inquiry.matches(event, window).steps(newest_first=newest_first, limit=abs(event.position or 1))
    return step if step in candidates else None


def _near_miss(inquiry: Inquiry, event: Event, window: Window) -> tuple[Step, ...]:
    """What a "no" rests on: the same deed at another time or to a like thing, else the last step of the record."""
    if window.span != window.base or window.after or window.before:
        step = inquiry.matches(event, Window.of(window.base)).chosen()
        anchors = tuple(filter(None, (inquiry.after, inquiry.before)))
        return (step, *anchors) if step else anchors
    return tuple(inquiry.timeline.steps(StepFilter(span=window.base, top_level=True), newest_first=True, limit=1))


def _in_order(inquiry: Inquiry, window: Window) -> Result:
    found: list[Step] = []
    latest: Step | None = None
    for event in inquiry.query.events:
        later = replace(window, after=latest) if latest else window
        step = next(iter(inquiry.matches(event, later, with_children=True).steps(limit=1)), None)
        parent = inquiry.timeline.step(latest.parent_id) if latest and latest.parent_id else None
        # In "put it in the microwave, then heat it", the heating had begun with the putting.
        if parent and parent not in found:
            within = window.narrowed(since=parent.start, until=parent.start + 1)
            if parent in inquiry.matches(event, within, with_children=True).steps():
                found.append(parent)
                continue
        if step is None:
            return Verdict(holds=False, missing=event, basis=tuple(found))
        found.append(latest := step)
    return Verdict(holds=True, basis=tuple(found))


def which_happened(inquiry: Inquiry) -> Result:
    events = inquiry.query.events
    steps = [inquiry.matches(event).chosen() for event in events]
    found = tuple(step for step in steps if step)
    if not found:
        return Verdict(holds=False, basis=_near_miss(inquiry, events[0], inquiry.window))
    if len(found) > 1 and any(not step.parent_id for step in found):
        found = tuple(step for step in found if not step.parent_id)
    return Steps(basis=found, option=steps.index(found[0]) if len(found) == 1 else None)


def which_in_order(inquiry: Inquiry) -> Result:
    """Compares first occurrences for "first", and last ones for "later"."""
    first = inquiry.query.ask is not Ask.WHICH_LATER
    steps = []
    for event in inquiry.query.events:
        step = inquiry.matches(replace(event, position=event.position or (1 if first else -1))).chosen()
        if step is None:
            return Unknown(missing=event)
        steps.append(step)
    former, latter = steps
    former_is_earlier = former.start < latter.start
    if former.start == latter.start:
        tied = StepFilter(span=replace(inquiry.base, until=former.start + 1), after=former)
        former_is_earlier = latter in inquiry.timeline.steps(tied)
    option = int(former_is_earlier != first)
    return Steps(basis=(steps[option],), option=option, attempts=(steps[1 - option],))


def why(inquiry: Inquiry) -> Result:
    event = inquiry.query.event
    wants_failure = event.negated or event.outcomes in (FAILED, CANCELLED) or (event.step and event.step.reason)
    if not wants_failure:
        return _purpose(inquiry, event)
    outcomes = CANCELLED if event.outcomes == CANCELLED else FAILED | CANCELLED if event.negated else FAILED
    matches = inquiry.matches(replace(event, outcomes=outcomes, negated=False))
    steps = matches.steps(limit=_MOST_REASONS) if inquiry.query.every else list(filter(None, [matches.chosen()]))
    if not steps:
        others = inquiry.matches(replace(event, outcomes=ATTEMPTED - outcomes, negated=False)).chosen()
        if others and others.outcome is Outcome.CANCELLED and others.reason:
            return Reasons(reasons=(others.reason,), basis=(others,))
        if others and others.outcome is Outcome.UNKNOWN and event.negated:
            return Unknown(reason="Why it got no further was not recorded.", basis=(others,))
        return Unknown(missing=replace(event, outcomes=outcomes, negated=False), attempts=(others,) if others else ())
    reasons = tuple(dict.fromkeys(step.reason for step in steps if step.reason))
    if not reasons:
        return _from_the_log(inquiry, tuple(steps))
    return Reasons(reasons=reasons, basis=tuple(steps), among=len(matches.steps(limit=2)) if not event.position else 1)


def _from_the_log(inquiry: Inquiry, steps: tuple[Step, ...]) -> Result:
    """An inferred step has been through the log already, and no line there was its cause."""
    step = steps[-1]
    if is_inferred(step) and step.outcome is Outcome.FAILED:
        return Unknown(reason=_ABORTED if "status" in step.source else "No cause was logged.", basis=steps)
    if errors := errors_during(inquiry, step) if step.outcome is Outcome.FAILED else ():
        return Reasons(reasons=(errors[-1].text,), basis=steps, readings=errors[-1:])
    return Unknown(reason="No reason was recorded.", basis=steps)


def _purpose(inquiry: Inquiry, event: Event) -> Result:
    """Why a deed was done: for the task that it was part of."""
    step = inquiry.matches(event).chosen()
    if step is None:
        return Unknown(missing=event, attempts=inquiry.matches(event).other_attempts())
    episode = inquiry.timeline.episode(step.episode) if step.episode and not event.is_task else None
    if episode is None or not episode.task:
        return Unknown(reason="No reason was recorded.", basis=(step,))
    return Names(names=(episode.task,), basis=(step,))
