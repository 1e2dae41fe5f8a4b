"""Each episode's perceived story: from RAM, from the memory file, or worked out from its frames."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Protocol

from envqa.answerers.trained import Training, last_frames
from envqa.memory import Memory
from envqa.models.perception.story import Story, unpacked
from envqa.records import Episode, Frame
from envqa.records.timeline import Span, Timeline, Vocabulary

MOST_EPISODES = 1000  # that a question about all of memory covers
MOST_FRAMES = 2000  # of a longer episode, the last 1,000 to 2,000 are read


class Storyteller(Protocol):
    def story(self, frames: list[Frame]) -> Story: ...


class Perception(NamedTuple):
    """A checkpoint, as far as it can be known without loading it."""

    key: str  # under which the memory keeps its stories
    training: Training
    vocabulary: Vocabulary  # every action and name that it can perceive


class Stories:
    def __init__(self, perception: Callable[[], Perception], load: Callable[[], Storyteller]) -> None:
        self.perception, self._load = perception, load
        self._model: Storyteller | None = None
        self._known: dict[str, Story] = {}
        self._stored: dict[str, Story] = {}
        self._forgettings = 0

    def told(self, episode: Episode | None, timeline: Timeline) -> Story | None:
        """If it has been worked out already. It may outlive the frames, which the disk budget drops first."""
        if (forgettings := timeline.forgettings()) != self._forgettings:
            self._known, self._stored, self._forgettings = {}, {}, forgettings
        key, frame_ids = episode.id if episode else "", timeline.frame_ids(_span(episode))
        if not frame_ids and not timeline.derived(self.perception().key, key):
            return None
        if not _is_current(self._known.get(key), frame_ids):
            data = timeline.derived(self.perception().key, key)
            story = unpacked(data) if data else None
            if story is None or not _is_current(story, frame_ids):
                return None
            self._stored[key] = self._remember(key, story)
        return self._known[key]

    def story(self, episode: Episode | None, timeline: Timeline) -> Story | None:
        """None if there are no frames. With no episode, of all the frames."""
        if story := self.told(episode, timeline):
            return story
        if not (frame_ids := timeline.frame_ids(_span(episode))):
            return None
        # The window moves in large jumps, so that the model can keep its work between them.
        half = MOST_FRAMES // 2
        frames = last_frames(episode, timeline, len(frame_ids) - max(0, len(frame_ids) // half - 1) * half)
        self._model = self._model or self._load()
        story = replace(self._model.story(frames), last_frame=frame_ids[-1], frames=len(frame_ids))
        return self._remember(episode.id if episode else "", story)

    def familiar(self, timeline: Timeline, most: int | None = MOST_EPISODES) -> list[Episode]:
        """Of the latest episodes, those whose kind of frames the model knows, newest first."""
        latest = islice(timeline.runs(Span(), None, newest_first=True), most)
        return [episode for episode in latest if self.perception().training.knows(episode)]

    def catch_up(self, memory: Memory, most: int | None = MOST_EPISODES) -> Iterator[Episode]:
        """Perceives the familiar episodes, and stores those that are over.

        Yields each one that took any work. No lock is held while the model works.
        """
        episodes = self.familiar(memory, most)
        for episode in episodes:
            stored = self._stored.get(episode.id)
            if stored and stored.end >= (episode.end or 0) and episode is not episodes[0]:
                continue
            with memory.snapshot():
                forgettings, told = memory.forgettings(), self.told(episode, memory)
            story = told or self.story(episode, memory)
            is_over = episode.end is not None or episode is not episodes[0]
            if story and is_over and story is not self._stored.get(episode.id):
                memory.keep_derived(self.perception().key, episode.id, story.packed(), forgettings=forgettings)
                self._stored[episode.id] = story
            if story and not told:
                yield episode

    def _remember(self, key: str, story: Story) -> Story:
        self._known.pop(key, None)
        self._known[key] = story
        if len(self._known) > MOST_EPISODES:
            oldest = next(iter(self._known))
            del self._known[oldest]
            self._stored.pop(oldest, None)
        return story


def _span(episode: Episode | None) -> Span:
    return Span(episode=episode.id if episode else None)


def _is_current(story: Story | None, frame_ids: list[str]) -> bool:
    return story is not None and frame_ids[-1:] in ([], [story.last_frame]) and len(frame_ids) <= story.frames
