"""A timeline, read with the meanings of its actions."""

from collections.abc import Callable, Collection
from functools import lru_cache

from envqa.language.query import DONE
from envqa.language.senses import Effect, Meaning, Sense, Senses, meaning_of
from envqa.reasoning.windows import Instant, end_of
from envqa.records import Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline

_OVERLAP = 6  # steps about one thing that may be under way together: a parent and its children
_NO_SENSE = Sense(verb="", family="")  # of an action that was first written after the question came
_meaning_of = lru_cache(maxsize=1 << 14)(meaning_of)


class Record:
    def __init__(self, timeline: Timeline, senses: Senses) -> None:
        self.timeline, self.senses = timeline, senses

    def meaning(self, deed: Deed | Step) -> Meaning:
        return _meaning_of(self.senses.get(deed.action, _NO_SENSE), deed.args)

    def actions_with(self, *effects: Effect) -> frozenset[str]:
        """A bare "move" may move the robot or a thing."""
        return frozenset(a for a, sense in self.senses.items() if sense.effect in effects or sense.verb == "move")

    def deeds_about(self, names: frozenset[str], actions: Collection[str] | None) -> list[Deed]:
        """With one of the names as an argument, or as part of the action's own name."""
        implying = [a for a in (self.senses if actions is None else actions) if self.senses[a].implied in names]
        deeds = self.timeline.deeds(actions, names) if names else []
        return list(dict.fromkeys([*deeds, *self.timeline.deeds(implying, None)])) if implying else deeds

    def mentions(self, names: frozenset[str], span: Span) -> bool:
        return next(self.timeline.steps(StepFilter(span=span, mentions=[names]), limit=1), None) is not None

    def changes(self, names: frozenset[str], actions: Collection[str], counts: Callable[[Meaning], bool]) -> list[Deed]:
        return [deed for deed in self.deeds_about(names, actions) if counts(self.meaning(deed))]

    def last_done(self, deeds: list[Deed], instant: Instant) -> Step | None:
        """Of those that had ended by then, the last to end; a child, where it ends with its parent."""
        where = StepFilter(span=instant.past, deeds=deeds, outcomes=DONE, before=instant.before)
        steps = self.timeline.steps(where, newest_first=True, limit=_OVERLAP) if deeds else ()
        return max((s for s in steps if instant.stamp is None or end_of(s) <= instant.stamp), key=end_of, default=None)

    def next_done(self, deeds: list[Deed], instant: Instant) -> Step | None:
        """The first to end of those that had not begun by then."""
        if instant.stamp is None or not deeds:
            return None
        where = StepFilter(span=Span(episode=instant.episode, since=instant.stamp), deeds=deeds, outcomes=DONE)
        return min(self.timeline.steps(where, limit=_OVERLAP), key=end_of, default=None)

    def last_sighting(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Sighting | None:
        where = SightingFilter(span=instant.past, types=names, object_id=object_id or None)
        return next(self.timeline.sightings(where, newest_first=True, limit=1), None)

    def next_sighting(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Sighting | None:
        if instant.stamp is None:
            return None
        span = Span(episode=instant.episode, since=instant.stamp + 1)
        where = SightingFilter(span=span, types=names, object_id=object_id or None)
        return next(self.timeline.sightings(where, limit=1), None)


def is_later(sighting: Sighting, step: Step | None) -> bool:
    return step is None or sighting.stamp >= end_of(step)
