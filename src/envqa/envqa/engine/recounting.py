"""What was done, to what, and where: narration, lists and summaries."""

from collections import Counter
from dataclasses import replace

from envqa.engine.citing import MOST_LISTED, cited
from envqa.engine.inquiry import Inquiry
from envqa.engine.places import Places
from envqa.engine.positions import is_inferred, pose_during, whereabouts
from envqa.engine.windows import Instant, Window, end_of
from envqa.english.lexicon.senses import Effect, Meaning
from envqa.english.lexicon.verbs import PREPOSITIONS_OF_VERBS
from envqa.english.parse.query import ANY_EVENT, DONE, FAILED, RUNNING, UNSCOPED, Ask, Event
from envqa.english.parse.results import HAND, Count, Names, Result, Steps, Summary, Unknown, Whereabouts
from envqa.records import Outcome, Step
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import TaskRun

_MOST_IN_A_SUMMARY = 5


def steps(inquiry: Inquiry) -> Result:
    query, event = inquiry.query, inquiry.query.event
    window = _latest_episode_if_bare(inquiry) if not event.position else inquiry.window
    anchor = inquiry.after or inquiry.before
    is_between = inquiry.after and inquiry.before
    if (
        isinstance(anchor, TaskRun)
        and event == ANY_EVENT
        and not (query.scope.adjacent or query.scope.open_ended or is_between)
    ):
        run = inquiry.matches(Event(is_task=True, position=1 if inquiry.after else -1)).chosen()
        return Steps(basis=(run,) if run else ())  # what comes before or after a task is a task
    if query.scope.adjacent and anchor and event == ANY_EVENT:
        return Steps(basis=tuple(filter(None, [inquiry.neighbour(anchor, window)])))
    if anchor and not (isinstance(anchor, TaskRun) or query.scope.open_ended or query.scope.period):
        window = (
            window if is_between or event != Event(position=event.position) else window.narrowed(episode=anchor.episode)
        )
    if inquiry.during and not isinstance(inquiry.during, TaskRun) and event == ANY_EVENT:
        children = tuple(inquiry.timeline.steps(StepFilter(parent_id=inquiry.during.id, outcomes=DONE)))
        if children:
            return Steps(basis=children)
    return listed(inquiry, window)


def _with_open_ends(inquiry: Inquiry, window: Window, found: list[Step]) -> list[Step]:
    """A goal that the recording ended on is part of the story, though it is no deed."""
    unsure = inquiry.matches(Event(outcomes=RUNNING | {Outcome.UNKNOWN}), window).steps(limit=MOST_LISTED)
    more = [step for step in unsure if is_inferred(step) and not step.parent_id]
    return sorted([*found, *more], key=lambda step: step.start) if more else found


def listed(inquiry: Inquiry, window: Window) -> Steps:
    query, event = inquiry.query, inquiry.query.event
    matches = inquiry.matches(event, window)
    if query.limit:
        newest_first = (event.position or -1) < 0
        found = matches.steps(newest_first=newest_first, limit=min(query.limit, MOST_LISTED))
        return Steps(basis=tuple(reversed(found) if newest_first else found))
    if event.position or event.step:
        return Steps(basis=tuple(filter(None, [matches.chosen()])))
    found = matches.steps(limit=MOST_LISTED)
    among = matches.count() if len(found) == MOST_LISTED else len(found)
    period = query.scope.period
    if not found and period and period.point and event == ANY_EVENT:
        found = under_way(inquiry, period.point)
    attempts = matches.other_attempts() if event.outcomes == DONE else ()
    if event == ANY_EVENT and any(map(is_inferred, attempts)) and among < MOST_LISTED:
        found = _with_open_ends(inquiry, window, [step for step in found if step.outcome is Outcome.SUCCEEDED])
        attempts = tuple(step for step in attempts if step not in found)
    return Steps(basis=tuple(found), among=among, attempts=attempts)


def _latest_episode_if_bare(inquiry: Inquiry) -> Window:
    is_bare = inquiry.query.scope == UNSCOPED and inquiry.query.event == ANY_EVENT and inquiry.base.episode is None
    latest = inquiry.timeline.episode("latest") if is_bare else None
    if latest is None:
        return inquiry.window
    last = next(inquiry.timeline.steps(StepFilter(), newest_first=True, limit=1), None)
    if last and not last.episode and last.start > max(latest.start, latest.end or 0):
        return Window.of(Span(since=max(latest.start, latest.end or 0) + 1))  # steps outside any episode came since
    return Window.of(Span(episode=latest.id))


def under_way(inquiry: Inquiry, stamp: int) -> list[Step]:
    where = StepFilter(span=Span(episode=inquiry.base.episode, since=0, until=stamp + 1), top_level=True)
    found = inquiry.timeline.steps(where, newest_first=True, limit=1)
    return [step for step in found if end_of(step) > stamp or step.outcome is Outcome.RUNNING]


def what(inquiry: Inquiry) -> Result:
    query, event = inquiry.query, inquiry.query.event
    matches = inquiry.matches(replace(event, negated=False))
    if event.position:
        basis = tuple(filter(None, [matches.chosen()]))
        meanings = [inquiry.record.meaning(step) for step in basis]
    else:
        basis = cited(matches)
        meanings = list(map(inquiry.record.meaning, matches.deed_counts()))
    names = tuple(dict.fromkeys(filter(None, (part(m, event, query.wants_target) for m in meanings))))
    if event.negated:
        kind = event.links[-1].thing if query.wants_target and event.links else event.thing
        if kind is None or not kind.names:
            return Unknown(reason="I can only say which things were left out of a kind that I have met.")
        names = tuple(sorted(kind.names - set(names)))
    elif basis and not names:
        return Unknown(reason="That was not recorded with the step.", basis=basis)
    if query.excepted:
        names = tuple(name for name in names if name not in (query.excepted.names or query.excepted.similar))
        basis = tuple(step for step in basis if part(inquiry.record.meaning(step), event, query.wants_target) in names)
    aside = matches.unchecked(basis[-1]) if basis else ()
    if query.ask is Ask.COUNT_THINGS:
        return Count(count=len(names) if _counts_names(inquiry, names) else matches.count(), basis=basis, aside=aside)
    return Names(names=names, basis=basis, aside=aside, attempts=() if names else matches.other_attempts())


def _counts_names(inquiry: Inquiry, names: tuple[str, ...]) -> bool:
    """valve_3 is one valve however often it is inspected, while each "apple" that is put away is another."""
    query = inquiry.query
    is_individual = all(name[-1].isdigit() for name in names)
    return query.every or query.wants_target or query.event.negated or is_individual or query.event.thing is None


def part(meaning: Meaning, event: Event, wants_target: bool) -> str:
    if not wants_target:
        named = [name for name in meaning.names if event.thing and name in event.thing.names]
        return named[0] if named else meaning.subject or meaning.target
    wanted = [name for name in meaning.names if event.links and name in event.links[-1].thing.names]
    return meaning.target or meaning.source or next(iter(wanted), "")


def where_done(inquiry: Inquiry) -> Result:
    query, event = inquiry.query, inquiry.query.event
    matches = inquiry.matches(event)
    goes = event.verb is not None and event.verb.family == "go"
    if query.every or (goes and not event.position and not query.scope.adjacent and not event.links):
        found = matches.steps(limit=MOST_LISTED)
        if not found and (attempts := matches.other_attempts()) and is_inferred(attempts[0]):
            return Unknown(reason="I have no record of arriving anywhere.", basis=attempts)
        names = (name for step in found if (where := _place_of(inquiry, step)) for name in where.places[:1])
        return Names(names=tuple(dict.fromkeys(names)), basis=tuple(found))
    step = matches.chosen()
    was_left = step is None and event.verb and event.verb.words == "leave"
    if was_left and event.thing and (seen := Places(inquiry.record).of(event.thing.names, inquiry.instant)):
        return seen if seen.places else Unknown(reason="Where was not recorded.", basis=seen.basis)
    if step is None:
        return Unknown(missing=event, attempts=matches.other_attempts())
    stopped = pose_during(inquiry.timeline, step) if event.outcomes == FAILED and is_inferred(step) else None
    where = whereabouts(stopped) if stopped else _place_of(inquiry, step)
    if where is None:
        return Unknown(reason="Where was not recorded.", basis=(step,))
    return replace(where, basis=(step,), among=len(matches.steps(limit=2)) if not event.position else 1)


def _place_of(inquiry: Inquiry, step: Step) -> Whereabouts | None:
    """Where the step took something, or took it from; else where the robot stood."""
    meaning, places = inquiry.record.meaning(step), Places(inquiry.record)
    if place := meaning.source if meaning.effect is Effect.TAKE else meaning.destination:
        return Whereabouts(thing=meaning.thing, places=(place,))
    if meaning.sense.verb in PREPOSITIONS_OF_VERBS and meaning.thing and not meaning.target:  # land pad_a
        return Whereabouts(thing="", places=(meaning.thing,))
    if meaning.effect is Effect.TAKE and (found := places.just_before(step)) and found.places:
        return found
    if meaning.effect is Effect.PUT:
        found = places.of(frozenset({meaning.thing}), Instant(step.episode or None, end_of(step)))
        if found and found.places and found.places[0] != HAND:
            return found
    elif meaning.effect is Effect.NONE and meaning.target:
        return Whereabouts(thing=meaning.thing, places=(meaning.target,))
    pose = pose_during(inquiry.timeline, step)
    robot = places.of_robot(Instant(step.episode or None, step.start, step))
    if pose and (pose.place or not robot or is_inferred(robot.steps[0])):
        return whereabouts(pose)
    return robot if robot and robot.places[0] != meaning.thing else None


def commonest(inquiry: Inquiry) -> Result:
    query, event = inquiry.query, inquiry.query.event
    matches = inquiry.matches(event)
    counts = Counter(() if event.verb else matches.action_counts())
    for deed, count in matches.deed_counts().items() if event.verb else ():
        counts[part(inquiry.record.meaning(deed), event, query.wants_target)] += count
    del counts[""]
    most = max(counts.values(), default=0)
    names = tuple(name for name, count in counts.items() if count == most)
    return Names(names=names, among=most, basis=tuple(matches.steps(newest_first=True, limit=1)))


def summary(inquiry: Inquiry) -> Result:
    window = _latest_episode_if_bare(inquiry)
    where = window.holding(StepFilter(top_level=True))
    ends = [step for way in (False, True) for step in inquiry.timeline.steps(where, newest_first=way, limit=1)]
    if not ends:
        return Steps()
    actions, outcomes = Counter[str](), Counter[Outcome]()
    for tally in inquiry.timeline.action_tally(where):
        actions[tally.deed.action] += tally.count * (tally.outcome in DONE)
        outcomes[tally.outcome] += tally.count
    runs = Counter(inquiry.timeline.task_counts(window.span, None))
    return Summary(
        done=actions.total(),
        failed=outcomes[Outcome.FAILED],
        cancelled=outcomes[Outcome.CANCELLED],
        unknown=outcomes[Outcome.UNKNOWN],
        actions=tuple((+actions).most_common(_MOST_IN_A_SUMMARY)),
        tasks=tuple((task, count) for task, count in runs.most_common(_MOST_IN_A_SUMMARY) if task),
        task_count=runs.total(),
        first=ends[0].start,
        last=end_of(ends[1]),
        basis=tuple(dict.fromkeys(ends)),
    )
