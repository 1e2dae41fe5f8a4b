"""Which tasks were taken on, and what is going on."""

from dataclasses import replace

from envqa.engine.citing import MOST_CITED, MOST_LISTED, all_or_latest, cited
from envqa.engine.inquiry import Inquiry
from envqa.engine.recounting import listed, steps, under_way
from envqa.engine.windows import end_of
from envqa.english.parse.query import RUNNING, Ask, Event, Scope
from envqa.english.parse.results import Count, Names, Result, Steps
from envqa.records.timeline import RunFilter, Span, StepFilter
from envqa.records.types import TaskRun


def tasks(inquiry: Inquiry) -> Result:
    query, event = inquiry.query, inquiry.query.event
    if not event.is_task:
        episodes = inquiry.matches(event, with_children=True).episodes()
        if query.ask is Ask.COUNT_TASKS:
            return Count(count=len(episodes), basis=cited(inquiry.matches(event)))
        chosen = inquiry.matches(event).chosen() if event.position else None
        wanted = [chosen.episode] if chosen else episodes
        names = inquiry.timeline.run_counts(RunFilter(ids=wanted))
        latest = inquiry.timeline.task_runs(RunFilter(ids=all_or_latest(wanted)))
        return Names(names=tuple(names)[:MOST_LISTED], basis=tuple(latest), among=len(episodes))
    matches = inquiry.matches(event)
    if query.ask is Ask.COUNT_TASKS:
        count = len(inquiry.timeline.task_counts(inquiry.window.span, None)) if query.every else matches.count()
        return Count(count=count, basis=cited(matches))
    if inquiry.during and (around := tuple(inquiry.timeline.task_runs(RunFilter(ids=[inquiry.during.episode])))):
        return Steps(basis=around)
    period = query.scope.period
    if period and period.point and not query.every and (running := _runs_under_way(inquiry, period.point)):
        return Steps(basis=running)
    is_anchored = inquiry.after or inquiry.before
    if not (query.every or query.limit or event.position or (period and not period.point and not is_anchored)):
        step = inquiry.matches(replace(event, position=1 if inquiry.after else -1)).chosen()
        return Steps(basis=(step,) if step else ())
    return listed(inquiry, inquiry.window)


def current(inquiry: Inquiry) -> Result:
    query = inquiry.query
    period = query.scope.period
    if query.event.is_task:
        return Steps(basis=_runs_under_way(inquiry, period.point if period else None))
    if period and period.point and (found := under_way(inquiry, period.point)):
        return Steps(basis=tuple(found))
    if query.scope != Scope(episode=query.scope.episode):
        return steps(inquiry)
    running = inquiry.matches(Event(outcomes=RUNNING)).steps(newest_first=True, limit=MOST_CITED)
    last = inquiry.timeline.steps(StepFilter(span=inquiry.base, top_level=True), newest_first=True, limit=1)
    latest = tuple(last)
    # A step that a crash left open is not going on, once another episode has begun.
    running = [step for step in running if step.episode == latest[0].episode] if latest else running
    found = running[::-1] or under_way(inquiry, inquiry.now)
    return Steps(basis=tuple(found), attempts=() if found else latest)


def _runs_under_way(inquiry: Inquiry, stamp: int | None) -> tuple[TaskRun, ...]:
    span = Span(episode=inquiry.base.episode, until=(inquiry.now if stamp is None else stamp) + 1)
    episode = next(inquiry.timeline.runs(span, None, newest_first=True), None)
    if episode is None:
        return ()
    (run,) = inquiry.timeline.task_runs(RunFilter(ids=[episode.id]))
    is_open = run.end is None or (stamp is None and episode.end is None)
    return (run,) if is_open or end_of(run) >= (inquiry.now if stamp is None else stamp) else ()
