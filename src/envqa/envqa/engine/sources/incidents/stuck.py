"""Getting stuck, which no robot logs as a step: it shows in reasons, log lines, recoveries and poses."""

import heapq
import math
import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from envqa.engine.context import Context, in_pages
from envqa.engine.windows import Window
from envqa.engine.world.goals import short_of_goal, span_of
from envqa.query.results import Incident, end_of
from envqa.query.senses import Category, Effect
from envqa.query.sources import UNFINISHED, IncidentKind
from envqa.records import Note, Outcome, Pose, Step
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, StepFilter

# As Nav2's progress checker and move_base log it, and as reasons have it.
_SIGNS = ("failed to make progress", "oscillating", "stuck", "blocked", "blocking", "obstructed", "trapped")
_STUCK = re.compile(rf"(?<!not )\b({'|'.join(_SIGNS)})\b", re.I)
_DRIVING_NODE = re.compile(r"nav|planner|controller_server|behaviou?r|recover|base|drive\b", re.I)
_ONE_SPELL = 30 * SECOND  # signs that are closer together tell of the same trouble
# As Nav2's progress checker, with room for a simulation that runs slower than the wall clock.
_PROGRESS_METRES = 0.25
_STANDSTILL = 10 * SECOND


@lru_cache(maxsize=1 << 10)
def _says_so(node: str, line: str) -> bool:
    return bool(_DRIVING_NODE.search(node) and _STUCK.search(line))


class Stalls:
    def __init__(self, context: Context, window: Window, *, by_reasons: bool) -> None:
        self.context, self.window, self.timeline, self._by_reasons = context, window, context.timeline, by_reasons

    def newest_first(self) -> Iterator[Incident]:
        """Each is told by its earliest sign that gives a cause."""
        complaints = self._complaints() if self._by_reasons else iter(())
        spell, kinds = None, (self._remedies(), complaints, self._standstills(), self._logged())
        for sign in heapq.merge(*kinds, key=lambda sign: -sign.start):
            if spell and has_clock(sign.start) and spell.start - sign.start <= _ONE_SPELL:
                spell = replace(sign if sign.reason or not spell.reason else spell, start=sign.start, end=spell.end)
            else:
                yield from filter(None, [spell])
                spell = sign
        yield from filter(None, [spell])

    def _sign(self, stamp: int, shown_by: Step | Note | Pose, reason: str = "") -> Incident:
        episode = getattr(shown_by, "episode", "")
        return Incident(
            name=IncidentKind.STUCK, start=stamp, end=stamp, shown_by=(shown_by,), reason=reason, episode=episode
        )

    def _steps(self, where: StepFilter) -> Iterator[Step]:
        return in_pages(self.timeline, self.window.holding(where), newest_first=True, size=16)

    def _is_trip(self, step: Step) -> bool:
        """A drawer may be stuck too."""
        return self.context.meaning(step).effect is Effect.GO

    def _remedies(self) -> Iterator[Incident]:
        """Clearing a costmap is routine. Spinning or backing up is what a robot does when that has not helped."""
        own = self.context.actions_of(Category.STALL)
        remedies = [action for action in self.context.actions_of(Category.RECOVERY) if "costmap" not in action]
        for step in self._steps(StepFilter(actions=[*remedies, *own])):
            yield self._sign(step.start, step, step.reason if step.action in own else "")

    def _complaints(self) -> Iterator[Incident]:
        for step in self._steps(StepFilter(outcomes=UNFINISHED | {Outcome.UNKNOWN}, reason_words=_SIGNS)):
            if self._is_trip(step) and _STUCK.search(step.reason):
                yield self._sign(end_of(step), step, step.reason)

    def _logged(self) -> Iterator[Incident]:
        span = self.window.of_stamps(with_edge=False)
        for note in self.timeline.notes(span, NoteFilter(words=_SIGNS), newest_first=True):
            if note.level != "info" and _says_so(note.source, note.text):
                yield self._sign(note.stamp, note, note.text)

    def _standstills(self) -> Iterator[Incident]:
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
