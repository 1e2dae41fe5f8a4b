"""Each episode's perceived story: from RAM, from the memory file, or worked out from its frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple, Protocol

from envqa.records import Episode, Frame
from envqa.records.timeline import Span, Timeline
from envqa.records.vocabulary import Vocabulary
from envqa.store import Store, edition_of
from envqa_vision.perceived.model.story import Story, unpacked
from envqa_vision.trained import TrainingDomain, last_frames

MOST_EPISODES = 1000  # that a question about all of memory covers
MOST_FRAMES = 2000  # of a longer episode, the last 1,000 to 2,000 are read
_AT_A_TIME = 48  # frames, so that a question never waits long behind work that is done ahead


class PerceptionModel(Protocol):
    def watch(self, frames: list[Frame], most: int, renderer: str) -> bool: ...

    def story(self, frames: list[Frame], renderer: str) -> Story: ...


class Perception(NamedTuple):
    """A checkpoint, as far as it can be known without loading it."""

    key: str  # under which the memory keeps its stories
    training: TrainingDomain
    vocabulary: Vocabulary  # every action and name that it can perceive
    earlier_keys: Sequence[str] = ()  # of the checkpoints that it replaces


class Stories:
    def __init__(self, perception: Callable[[], Perception], load: Callable[[], PerceptionModel]) -> None:
        self.perception, self._model = perception, cache(load)
        self._known: dict[str, Story] = {}
        self._settled: set[Episode] = set()  # over, and stored or without frames
        self._edition = (0, 0)

    def told(self, episode: Episode | None, timeline: Timeline) -> Story | None:
        """If it has been worked out already. It may outlive the frames, which the disk budget drops first."""
        self._heed_edition(timeline)
        frame_ids, known = timeline.frame_ids(_span(episode)), self._known.get(_key(episode))
        if frame_ids and _is_current(known, frame_ids):
            return known
        perception = self.perception()
        for key in (perception.key, *perception.earlier_keys):
            data = timeline.derived(key, _key(episode))
            if data and known and not frame_ids:
                return known
            stored = unpacked(data) if data else None
            # An earlier checkpoint's story stands only where the frames could not tell it all again.
            if stored and _is_current(stored, frame_ids) and (key == perception.key or len(frame_ids) < stored.frames):
                return self._remember(episode, stored)
        return None

    def story(self, episode: Episode | None, timeline: Timeline) -> Story | None:
        """None if there are no frames. With no episode, of all the frames."""
        return self.told(episode, timeline) or self._tell(episode, *_footage(episode, timeline))

    def familiar(self, timeline: Timeline, most: int | None = MOST_EPISODES) -> list[Episode]:
        """Of the latest episodes, those whose kind of frames the model knows, newest first."""
        latest = islice(timeline.episodes_in(Span(), newest_first=True), most)
        return [episode for episode in latest if self.perception().training.knows(episode)]

    def catch_up(self, memory: Store, *, live: bool = False) -> Iterator[bool]:
        """Perceives the familiar episodes and stores their stories. No lock is held while the model works.

        Yields after each few frames whether that finished an episode. It may be dropped at any yield, and begun again.
        If `live`, older episodes wait until the latest is over, since the model keeps its work on one at a time.
        """
        with memory.snapshot():
            episodes = self.familiar(memory, MOST_EPISODES if live else None)
            self._heed_edition(memory)
        for episode in episodes:
            is_running = live and episode is episodes[0] and episode.end is None
            if episode not in self._settled or episode is episodes[0]:  # a last frame can follow the news of the end
                yield from self._perceive(episode, memory, keep=not is_running)
            if is_running:
                return

    def _perceive(self, episode: Episode, memory: Store, *, keep: bool) -> Iterator[bool]:
        with memory.snapshot():
            forgettings, told = memory.forgettings(), self.told(episode, memory)
            frame_ids, frames = ([], []) if told else _footage(episode, memory)
        while frames and not self._model().watch(frames, _AT_A_TIME, episode.renderer):
            yield False
        story = told or self._tell(episode, frame_ids, frames)
        if keep and story and (frames or episode not in self._settled):
            key, data = self.perception().key, story.packed()
            if memory.derived(key, episode.id) != data:
                memory.keep_derived(key, episode.id, data, forgettings=forgettings)
        if keep:
            self._settled.add(episode)
        if frames:
            yield True

    def _tell(self, episode: Episode | None, frame_ids: list[str], frames: list[Frame]) -> Story | None:
        if not frames or not frame_ids:
            return None
        self._settled.discard(episode)
        story = self._model().story(frames, episode.renderer if episode else "")
        return self._remember(episode, replace(story, last_frame=frame_ids[-1], frames=len(frame_ids)))

    def _heed_edition(self, timeline: Timeline) -> None:
        if (edition := edition_of(timeline)) != self._edition:
            self._known, self._settled, self._edition = {}, set(), edition

    def _remember(self, episode: Episode | None, story: Story) -> Story:
        self._known.pop(_key(episode), None)
        self._known[_key(episode)] = story
        if len(self._known) > MOST_EPISODES + 1:
            del self._known[next(iter(self._known))]
        return story


def _footage(episode: Episode | None, timeline: Timeline) -> tuple[list[str], list[Frame]]:
    """The ids of all its frames, and those to read. That window moves in jumps, so the model can keep its work."""
    frame_ids, half = timeline.frame_ids(_span(episode)), MOST_FRAMES // 2
    return frame_ids, last_frames(episode, timeline, len(frame_ids) - max(0, len(frame_ids) // half - 1) * half)


def _key(episode: Episode | None) -> str:
    return episode.id if episode else ""


def _span(episode: Episode | None) -> Span:
    return Span(episode=episode.id if episode else None)


def _is_current(story: Story | None, frame_ids: list[str]) -> bool:
    return story is not None and frame_ids[-1:] in ([], [story.last_frame]) and len(frame_ids) <= story.frames
