"""Getting stuck, which no robot logs as a step: it shows in reasons, log lines, recoveries and poses."""

import heapq
import math
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from envqa.engine.context import in_pages
from envqa.engine.selection import Selection
from envqa.engine.sources.silences import has_steps, hears_log, is_watched
from envqa.engine.world.goals import short_of_goal, span_of
from envqa.engine.world.positions import Whereabouts, pose_then, whereabouts
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Spell, UnknownError, end_of
from envqa.query.senses import Category, Effect
from envqa.query.sources import UNFINISHED, IncidentKind, Incidents
from envqa.records import Note, Outcome, Pose, Step
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, Span, StepFilter

# As Nav2's progress checker and move_base log it, and as reasons have it.
_SIGNS = ("failed to make progress", "oscillating", "stuck", "blocked", "blocking", "obstructed", "trapped")
_STUCK = re.compile(rf"(?<!not )\b({'|'.join(_SIGNS)})\b", re.I)
_DRIVING_NODE = re.compile(r"nav|planner|controller_server|behaviou?r|recover|base|drive\b", re.I)
_ONE_SPELL = 30 * SECOND  # signs that are closer together tell of the same trouble
# As Nav2's progress checker, with room for a simulation that runs slower than the wall clock.
_PROGRESS_METRES = 0.25
_STANDSTILL = 10 * SECOND


class IncidentSelection(Selection[Incidents, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        return self._spells() if newest_first else reversed(list(self._spells()))

    def own_value(self, record: Spell, field: Field) -> Any:
        return record.reason if field is Field.REASON else record.name

    def locate(self, record: Spell) -> Whereabouts | None:
        """Without a pose, all that is known is where it was going."""
        pose, goal = pose_then(self.timeline, None, record.start), self._goal_of(record)
        return whereabouts(pose) if pose else Whereabouts(thing="", places=(goal,)) if goal else None

    def places_of(self, record: Spell) -> set[str]:
        return {*super().places_of(record), self._goal_of(record), *re.findall(r"\w+", record.reason)} - {""}

    def _goal_of(self, spell: Spell) -> str:
        trips = StepFilter(span=Span(until=spell.start + 1), actions=self.context.actions_with(Effect.GO))
        sign = spell.shown_by[0]
        trip = sign if isinstance(sign, Step) and self._is_trip(sign) else self.context.last_step(trips)
        return self.context.meaning(trip).destination if trip and (trip.end or spell.start) >= spell.start else ""

    def require_coverage(self) -> tuple[Item, ...]:
        context = self.context
        if not (hears_log(context) or (has_steps(context, self.window) and is_watched(context, Category.RECOVERY))):
            raise UnknownError(Cause.NOT_WATCHED, missing=self.source)
        return ()

    def _spells(self) -> Iterator[Spell]:
        """Newest first. Each is told by its earliest sign that gives a cause."""
        spell, kinds = None, (self._remedies(), self._complaints(), self._standstills(), self._logged())
        for sign in heapq.merge(*kinds, key=lambda sign: -sign.start):
            if spell and has_clock(sign.start) and spell.start - sign.start <= _ONE_SPELL:
                spell = replace(sign if sign.reason or not spell.reason else spell, start=sign.start, end=spell.end)
            else:
                yield from filter(None, [spell])
                spell = sign
        yield from filter(None, [spell])

    def _sign(self, stamp: int, shown_by: Step | Note | Pose, reason: str = "") -> Spell:
        episode = getattr(shown_by, "episode", "")
        return Spell(
            name=IncidentKind.STUCK, start=stamp, end=stamp, shown_by=(shown_by,), reason=reason, episode=episode
        )

    def _steps(self, where: StepFilter) -> Iterator[Step]:
        return in_pages(self.timeline, self.window.holding(where), newest_first=True, size=16)

    def _is_trip(self, step: Step) -> bool:
        """A drawer may be stuck too."""
        return self.context.meaning(step).effect is Effect.GO

    def _remedies(self) -> Iterator[Spell]:
        """Clearing a costmap is routine. Spinning or backing up is what a robot does when that has not helped."""
        own = self.context.actions_of(Category.STALL)
        remedies = [action for action in self.context.actions_of(Category.RECOVERY) if "costmap" not in action]
        for step in self._steps(StepFilter(actions=[*remedies, *own])):
            yield self._sign(step.start, step, step.reason if step.action in own else "")

    def _complaints(self) -> Iterator[Spell]:
        for step in self._steps(StepFilter(outcomes=UNFINISHED | {Outcome.UNKNOWN}, reason_words=_SIGNS)):
            if self._is_trip(step) and _STUCK.search(step.reason):
                yield self._sign(end_of(step), step, step.reason)

    def _logged(self) -> Iterator[Spell]:
        span = self.window.of_stamps(with_edge=False)
        for note in self.timeline.notes(span, NoteFilter(words=_SIGNS), newest_first=True):
            if note.level != "info" and _DRIVING_NODE.search(note.source) and _STUCK.search(note.text):
                yield self._sign(note.stamp, note, note.text)

    def _standstills(self) -> Iterator[Spell]:
        """Where no outcome was recorded, the poses are all that there is."""
        for goal in self._steps(StepFilter(outcomes=[Outcome.UNKNOWN])):
            if not self._is_trip(goal) or _STUCK.search(goal.reason) or not short_of_goal(self.context, goal):
                continue
            anchors, signs = dict[str, Pose](), []
            for pose in self.timeline.poses(span_of(self.context, goal)):
                anchor = anchors.setdefault(pose.frame_id, pose)
                if not pose.jumped and pose.stamp - anchor.stamp > _STANDSTILL:
                    signs.append(replace(self._sign(anchor.stamp, anchor), end=pose.stamp))
                elif not pose.jumped and math.dist((pose.x, pose.y), (anchor.x, anchor.y)) <= _PROGRESS_METRES:
                    continue
                anchors[pose.frame_id] = pose
            yield from reversed(signs)
