"""One event with one measure becomes a `Select`."""

from msgspec.structs import replace

from envqa.english.parse.binding.defaults import SelectDefaults
from envqa.english.parse.binding.episodes import latest_episode
from envqa.english.parse.binding.picks import LAST, pick_at
from envqa.english.parse.tree import (
    ANY_EVENT,
    OF_THINGS,
    ROOM,
    UNSCOPED,
    WHEN,
    WHEN_ENDED,
    WHERE,
    WHERE_TO,
    WHICH_TASK,
    WHY,
    Event,
    NotUnderstoodError,
    Period,
)
from envqa.query.base import CALENDAR, Field
from envqa.query.measures import Count, Distance, Duration, Every, Exists, Records, Share, Values
from envqa.query.queries import MOST_ROWS, Pick, Select
from envqa.query.results import start_of
from envqa.query.scope import Anchor, Scope
from envqa.query.senses import Effect
from envqa.query.sources import (
    ATTEMPTED,
    CANCELLED,
    DONE,
    FAILED,
    OPEN,
    RUNNING,
    Incidents,
    LogLines,
    Poses,
    Runs,
    Sightings,
    Steps,
    Tasks,
)
from envqa.records import Outcome, Step
from envqa.records.stamps import MICROSECOND, to_iso
from envqa.records.types import INFERRED

_MOVED_METRES = 0.1
_MOVES = ("move", "drive", "travel", "go")


def _says_why(step: Step) -> bool:
    return step.outcome is Outcome.CANCELLED and bool(step.reason)


def _is_inferred(item: object) -> bool:
    return isinstance(item, Step) and item.source.startswith(INFERRED)


class SelectBinder(SelectDefaults):
    def select(self) -> Select:
        request, event, wanted = self._request, self._event, self._request.wanted
        if event.is_goal:
            return self._goal()
        if event.records is Sightings:
            return self._sighted()
        match wanted:
            case Exists():
                return self._whether()
            case Records() if not request.group:
                return self._ongoing() if event.outcomes == RUNNING and not event.verb else self._records()
            case Share():
                return self._share(wanted)
            case Values(field=Field.REASON):
                return self._why()
            case Distance() if not request.events and request.group is not Field.TASK:
                return self._select(Poses(), pick=None)
            case Duration() if not request.events and request.group is Field.RUN and not request.every:
                return self._select(Runs())
            case Distance() | Duration() if not request.events and request.group in (Field.TASK, Field.EPISODE):
                return self._select(Tasks())
            case Duration() if not (request.events or request.every or request.group):
                return self._select(Tasks())
            case Count(distinct=None) if event == Event(outcomes=ATTEMPTED) and self._phrase == UNSCOPED:
                return self._attempts_at_last_goal() or self._select(self._source())
        return self._of_a_field() if request.field else self._select(self._source())

    def _whether(self) -> Select:
        event, scope, period = self._event, self._scope, self._phrase.period
        if event.position and not event.times:
            return self._in_position(event.position)
        source = self._source(is_claim=True)
        plain = Select(source, scope, Exists(*event.times or ()))
        if event.times or scope.after or scope.before or self._latest(source, scope) or not isinstance(source, Steps):
            return plain
        if event.verb and not event.step:
            wide = replace(self._leaves.steps(event, self._base), level="any")
            if self._latest(wide, scope):
                return Select(wide, scope, Exists())
        stamp = period.point if period else self._now if event.outcomes == RUNNING else None
        if stamp and event.outcomes in (DONE, RUNNING) and not scope.during:
            done, then = replace(source, outcomes=DONE), self._leaves.at(scope, period, stamp)
            if isinstance(step := self._latest(done, then), Step) and step.end:
                return Select(done, then, Exists())
        is_bare = event == Event(verb=event.verb, literal=event.literal) and not scope.during
        if is_bare and event.says(*_MOVES) and self._latest(Poses(), scope):
            return Select(Poses(), scope, Distance(), above=_MOVED_METRES)  # whether or not any goal was reached
        return plain

    def _in_position(self, position: int) -> Select:
        """ "Did you pick up the mug first?" asks whether the first thing picked up was the mug."""
        event, scope, pick = self._event, self._scope, pick_at(position)
        source = self._source(is_claim=True)
        if not isinstance(source, Steps | Tasks):
            return Select(source, scope, Exists(), pick)
        attempts = replace(source, outcomes=None)
        if isinstance(attempts, Steps) and event.ended_well and not (event.verb or event.tasks):  # as a task's end
            attempts = replace(attempts, actions=self._tried() or frozenset({"try"}))
            return Select(attempts, scope, Every(Steps(outcomes=source.outcomes)), pick)
        if isinstance(source, Tasks) and (scope.after or scope.before):
            kind = type(source)
            run = self._latest(kind(), replace(self._base, during=Anchor(attempts, position)))
            return Select(kind(ids=frozenset({run.id})) if isinstance(run, Step) else source, scope, Exists())
        is_any_step = event.outcomes == DONE and not (event.verb or event.is_task or event.ended_well)
        if is_any_step or not self._latest(attempts, scope):
            return Select(source, scope, Exists())
        if isinstance(source, Tasks) or event.ended_well or event.outcomes not in (DONE, ATTEMPTED):
            return Select(attempts, scope, Every(type(source)(outcomes=source.outcomes)), pick)
        any_such = replace(event, thing=None, links=()) if event.things else replace(event, verb=None)
        return Select(self._source(any_such), scope, Every(source), pick)

    def _records(self) -> Select:
        request, event, phrase, scope = self._request, self._event, self._phrase, self._scope
        source, period = self._source(), phrase.period
        then = self._at(period.point) if period and period.point else None
        is_bare, is_between = event == ANY_EVENT, scope.after and scope.before
        if self._follows_a_task and is_bare and not (phrase.adjacent or phrase.open_ended or is_between):
            source = Runs() if any(each.records is Runs for each in phrase.anchors) else Tasks()  # like follows like
        if isinstance(source, Tasks) and not (request.pick or scope.during):
            if then and not request.every and self._latest(source, then):
                return Select(source, then)
            is_stretch = (period and not period.point) or scope.weekdays
            if not (request.every or request.limit or event.position or (is_stretch and not phrase.anchors)):
                return Select(source, scope, pick=Pick("first") if scope.after else LAST)
        is_free = phrase.open_ended or period or is_between or self._follows_a_task or scope.reach
        if (scope.after or scope.before) and event == Event(position=event.position) and not is_free:
            scope = replace(scope, reach="episode")
        if isinstance(source, LogLines) and not event.position:
            return Select(source, scope, pick=Pick("last", MOST_ROWS))
        if not is_bare or request.pick or not isinstance(source, Steps):
            return self._select(source, scope=scope)
        children = replace(source, level="child")
        if scope.during and isinstance(scope.during.source, Steps) and self._latest(children, scope):
            return Select(children, scope)
        scope = latest_episode(self._timeline) if scope == Scope() else scope
        if then and not self._latest(source, scope) and self._latest(Steps(), then):
            return Select(Steps(), then)
        if _is_inferred(self._latest(Steps(outcomes=OPEN), scope)):
            source = Steps(outcomes=DONE | OPEN)  # a goal that the recording ended on is part of the story
        return self._select(source, scope=scope)

    def _ongoing(self) -> Select:
        period, scope = self._phrase.period, self._scope
        anchor = scope.during if scope.during and scope.during.position == -1 else None
        is_incident = anchor and isinstance(anchor.source, Incidents)
        if anchor and is_incident and (found := self._latest(anchor.source, replace(self._base, place=anchor.place))):
            # It may be told by the very end of a step.
            then = self._leaves.at(self._base, Period("then", None, None), start_of(found) - MICROSECOND)
            return Select(Tasks() if self._event.is_task else Steps(), then)
        if self._event.is_task and not (period and not period.point):
            stamp = period.point if period and period.point else self._now
            return Select(Tasks(), replace(self._at(stamp), now=to_iso(self._now)))
        if period and period.point and self._latest(Steps(), self._at(period.point)):
            return Select(Steps(), self._at(period.point))
        if self._phrase != replace(UNSCOPED, episode=self._phrase.episode):
            request = replace(self._request, events=(replace(self._event, outcomes=DONE),))
            return SelectBinder(self._leaves, self._timeline, request, self._now).select()
        running = Steps(outcomes=RUNNING)
        # A step that a crash left open is not going on, once another episode has begun.
        if isinstance(step := self._latest(running, scope), Step):
            last = self._latest(Steps(level="top"), scope)
            if isinstance(last, Step) and last.episode == step.episode:
                return Select(running, replace(scope, episode=last.episode or None))
        return Select(Steps(), self._at(self._now))

    def _goal(self) -> Select:
        """The latest attempt to go anywhere. For a robot that goes nowhere, its latest goal."""
        period, scope = self._phrase.period, self._scope
        source = self._source(replace(self._event, outcomes=ATTEMPTED))
        assert isinstance(source, Steps)
        if not self._latest(source, Scope()) and _is_inferred(self._latest(Steps(), scope)):
            source = Steps()
        anchor = scope.during if scope.during and scope.during.position == -1 else None
        if anchor and isinstance(anchor.source, Incidents) and (found := self._latest(anchor.source, self._base)):
            scope = self._leaves.at(self._base, Period("then", None, None), start_of(found) - MICROSECOND)
        elif period and period.since and (period.point or not self._latest(source, scope)):
            then = self._at(period.point or period.since)
            scope = then if self._latest(source, then) else scope
        if self._event.outcomes == RUNNING and isinstance(goal := self._latest(source, scope), Step):
            return Select(replace(source, ids=frozenset({goal.id}), outcomes=OPEN), scope, WHERE_TO)
        return self._select(source, scope=scope)

    def _attempts_at_last_goal(self) -> Select | None:
        """A bare "how many times did you try?"."""
        tried = self._tried()
        last = self._latest(Steps(actions=tried, level="top"), self._scope) if tried else None
        if not (isinstance(last, Step) and _is_inferred(last)) or self._request.group:
            return None
        same = Steps(actions=frozenset({last.action}), to=frozenset(last.args[-1:]) or None)
        return Select(same, self._scope, Count(), Pick("attempts"))

    def _why(self) -> Select:
        """Why it failed or, if it did not, for what task it was done."""
        event = self._event
        if event.records not in (Steps, Tasks, Runs):
            return self._select(self._source())
        if not (event.negated or event.outcomes in (FAILED, CANCELLED) or (event.step and event.step.reason)):
            source = self._source()
            return self._select(source, measure=WHICH_TASK if isinstance(source, Steps) else WHY)
        outcomes = CANCELLED if event.outcomes == CANCELLED else FAILED | CANCELLED if event.negated else FAILED
        source = self._source(replace(event, outcomes=outcomes))
        if not self._latest(source, self._scope):
            other = self._latest(self._source(replace(event, outcomes=ATTEMPTED)), self._scope)
            if isinstance(other, Step) and (event.negated if other.outcome is Outcome.UNKNOWN else _says_why(other)):
                source = self._source(replace(event, outcomes=frozenset({other.outcome})))
        return self._select(source)

    def _share(self, wanted: Share) -> Select:
        """A rate is of the attempts that ended. The part keeps whatever the whole says, and it does not."""
        whole, part = self._request.events
        if part == Event(outcomes=part.outcomes, ended_well=part.ended_well):
            whole = Event(records=Tasks) if whole == ANY_EVENT and self._request.group is Field.TASK else whole
            source = self._source(replace(whole, outcomes=ATTEMPTED - OPEN))
            if isinstance(source, Steps) and not source.actions and (tried := self._tried()) < {*self._leaves.senses}:
                source = replace(source, actions=tried or frozenset({"try"}))
            kind = type(source) if isinstance(source, Tasks) else Steps
            return self._select(source, measure=Share(kind(outcomes=part.outcomes), wanted.weight))
        if self._request.group not in (None, Field.TASK, Field.EPISODE, Field.RUN, Field.ROBOT, *CALENDAR):
            raise NotUnderstoodError("I can give each one's count or success rate, but not its share")
        is_another_deed = whole.verb and part.verb and part.verb.family not in (whole.verb.family, "go")
        if is_another_deed or (not whole.verb and self._leaves.placed(part, Scope()).place):
            raise NotUnderstoodError("I cannot tell of what that is a share")
        part = replace(part, outcomes=ATTEMPTED) if whole.outcomes != DONE and part.outcomes == DONE else part
        part = replace(part, verb=part.verb or whole.verb, thing=part.thing or whole.thing)
        matching = self._source(part)
        whole = replace(whole, records=Tasks) if isinstance(matching, Tasks) and whole == ANY_EVENT else whole
        return self._select(self._source(whole), measure=Share(matching, wanted.weight))

    def _of_a_field(self) -> Select:
        request, event, wanted = self._request, self._event, self._request.wanted
        if wanted == WHEN and event.says("arrive", "reach", literal=False):
            return self._select(self._source(), measure=WHEN_ENDED)
        if wanted == WHERE and event.goes and not (event.position or self._phrase.adjacent or event.links):
            return self._select(self._source(), measure=WHERE_TO, pick=None)
        source = self._source()
        is_of_runs = request.field in (Field.TASK, Field.EPISODE, Field.RUN) and not (event.step or request.across)
        if is_of_runs and isinstance(source, Steps):
            source = replace(self._leaves.steps(replace(event, literal=False), self._base), level="any")
        if request.field not in OF_THINGS:
            is_of_all = request.place == ROOM and not (event.position or request.limit)
            return self._select(source, pick=None) if is_of_all else self._select(source)
        is_ranked = request.across and request.group is request.field
        if isinstance(source, Incidents) and source.kinds:
            return self._select(source)
        if not isinstance(source, Steps):
            if is_ranked:
                return self._select(source, group_by=Field.NAME)
            return self._select(source, measure=Count() if isinstance(wanted, Count) else Values(Field.NAME))
        if is_ranked:
            return self._select(source, group_by=request.field if event.verb else Field.ACTION)
        listed = Values(request.field or Field.OBJECT, request.besides, absent=event.negated)
        if not isinstance(wanted, Count):
            return self._select(source, measure=listed)
        # valve_3 is one valve however often it is inspected, while each "apple" that is put away is another.
        is_kind = request.field is Field.OBJECT and not all(name[-1].isdigit() for name in source.object or ())
        counts_steps = is_kind and not (request.every or event.negated)
        return self._select(source, measure=Count() if counts_steps else Count(listed))

    def _sighted(self) -> Select:
        """Handling a thing is seeing it."""
        source, wanted = self._source(), self._request.wanted
        assert isinstance(source, Sightings)
        if abs(self._event.position or 1) > 1:
            raise NotUnderstoodError("I can tell the first and last time that I saw a thing, but do not count glances")
        if wanted == WHERE and not self._leaves.as_typed:
            source = replace(source, placed=True)
        if source.types and not (source.attributes or self._leaves.as_typed or self._latest(source, self._scope)):
            handled = Steps(involving=source.types, outcomes=DONE, level="any")
            if wanted == WHERE:
                senses = self._leaves.senses
                moves = frozenset(a for a in senses if senses[a].effect in (Effect.TAKE, Effect.PUT))
                handled = Steps(actions=moves or None, object=source.types, outcomes=DONE, level="any")
            if self._latest(handled, self._scope):
                return self._select(handled)
        return self._select(source)
