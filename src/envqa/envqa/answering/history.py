"""The public way to read records. It is far smaller than Timeline, which may then go on changing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TypeVar

from envqa.records import Episode, Frame, InputError, Pose, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline

InEpisode = TypeVar("InEpisode", Step, Sighting, Pose, Frame)


class History:
    """The records of one episode, or of a whole memory, in order of time. They are read as they are iterated."""

    def __init__(self, timeline: Timeline, episode: str = "", *, frames_only: bool = False) -> None:
        """Not public: a History comes from `Memory.history`, or is handed to an answerer."""
        self._timeline = timeline
        self._span = Span(episode=episode or None)
        self._frames_only = frames_only

    def episodes(self, *, newest_first: bool = False) -> Iterator[Episode]:
        """A run that has none of its own is one."""
        if self._span.episode:
            return filter(None, [self._log.episode(self._span.episode)])
        return self._log.episodes_in(Span(), newest_first=newest_first, with_runs=True)

    def steps(self, *, newest_first: bool = False) -> Iterator[Step]:
        """Children too. A top-level step has no `parent_id`."""
        return self._in_episodes(self._log.steps(StepFilter(span=self._span), newest_first=newest_first))

    def sightings(self, *, newest_first: bool = False) -> Iterator[Sighting]:
        return self._in_episodes(self._log.sightings(SightingFilter(span=self._span), newest_first=newest_first))

    def poses(self, *, newest_first: bool = False) -> Iterator[Pose]:
        return self._in_episodes(self._log.poses(self._span, newest_first=newest_first))

    def frames(self, *, newest_first: bool = False) -> Iterator[Frame]:
        return self._in_episodes(self._timeline.frames(self._span, newest_first=newest_first))

    def _in_episodes(self, records: Iterator[InEpisode]) -> Iterator[InEpisode]:
        runs = cache(self._timeline.run)
        return (r if r.episode or not (run := runs(r.run)) else replace(r, episode=run.id) for r in records)

    def frame(self, image_id: str) -> Frame | None:
        """The frame that a sighting or a piece of evidence names, if it was kept."""
        return self._timeline.frame(image_id)

    @property
    def _log(self) -> Timeline:
        if self._frames_only:
            raise InputError("an answerer with `frames_only = True` can read nothing but frames")
        return self._timeline
