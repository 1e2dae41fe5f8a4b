"""A question about the robot's stays in a place becomes a query."""

from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.binding.picks import pick_at
from envqa.english.parse.tree import WHEN, WHEN_ENDED, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Exists, Records
from envqa.query.queries import Select
from envqa.query.results import Item, Spell
from envqa.query.scope import Scope
from envqa.query.sources import DONE, Steps, Visits
from envqa.records import Pose
from envqa.records.stamps import MICROSECOND
from envqa.records.timeline import Span, Timeline


class StayBinder:
    def __init__(self, leaves: Leaves, timeline: Timeline) -> None:
        self._leaves, self._timeline = leaves, timeline

    def select(self, request: Request) -> Select | None:
        """None where the steps tell it better."""
        leaves, event, wanted = self._leaves, request.event, request.wanted
        scope, period = leaves.scope(request.scope), request.scope.period
        source = Visits(leaves.names(event.thing) if event.thing else None)
        if request.otherwise:
            if event.is_goal and leaves.latest(Steps(trips=True, to=source.places, level="any"), scope):
                return None
            found = self._leaves.run(Select(source, scope, Exists()))
            arrivals = Steps(trips=True, to=source.places, outcomes=DONE, level="any")
            if found.cause or (found.is_denial and leaves.latest(arrivals, scope)):
                return None
        if period and period.point and wanted == Exists():
            scope = leaves.at(scope, period, period.point)
        position = event.position or (-1 if wanted in (WHEN, WHEN_ENDED) else None)
        leaves.assumes_latest = bool(position and not event.position)
        if position and wanted == WHEN_ENDED:
            position = self.departure(source, scope, position)
        group = request.group if isinstance(request.group, Field) else None
        return Select(source, scope, wanted, (position and pick_at(position)) or None, group, request.across)  # type: ignore[arg-type]

    def departure(self, source: Visits, scope: Scope, position: int) -> int:
        """Of a visit that the robot was seen to end, unlike one on which the record or the scope ends."""
        for at in (position, -2) if position == -1 else (position,):
            found = self._leaves.run(Select(source, scope, Records(), pick_at(at)))
            if not found.rows and at == position:
                return at
            if found.rows and self._has_left(found.evidence[0], scope):
                return at
        raise NotUnderstoodError("my record ends before I left")

    def _has_left(self, visit: Item, scope: Scope) -> bool:
        """Odometry names no place, so only a pose like the visit's own can tell."""
        assert isinstance(visit, Spell)
        last = visit.shown_by[-1]
        assert isinstance(last, Pose)
        poses = self._timeline.poses(Span(episode=scope.episode, since=last.stamp, until=visit.end + MICROSECOND))
        return any(pose.place != visit.name and (pose.place or pose.frame_id == last.frame_id) for pose in poses)
