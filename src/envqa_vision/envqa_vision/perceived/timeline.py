"""Stories as a timeline that the log's reasoner can read. It holds no logged step or sighting."""

import dataclasses
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from envqa.records import Coverage, Episode, Pose, Sighting, Step
from envqa.records.stamps import SECOND
from envqa.records.timeline import WHOLE, Part, Span, Timeline
from envqa.records.types import Loss, Shows
from envqa.records.vocabulary import Vocabulary
from envqa.store import Store
from envqa_vision.perceived.model.story import SURE, Story


class PerceivedTimeline(Store):
    def __init__(self, source: Timeline, vocabulary: Vocabulary) -> None:
        """`source` has the frames. With the model's whole vocabulary, a thing that was not seen gets "no"."""
        super().__init__()
        self.source, self._whole_vocabulary = source, vocabulary
        self.stories: dict[str, Story] = {}
        self._whole: set[str] = set()  # the episodes that were perceived from their start

    def add(self, stories: Iterable[tuple[Episode | None, Story]], admitted: Collection[str] = ()) -> None:
        """`admitted` are types that count as seen, however faint they were."""
        with self.transaction():
            for episode, story in stories:
                self.stories[episode.id if episode else ""] = story
                if episode and story.start < episode.start + SECOND:
                    self._whole.add(episode.id)
                if episode:
                    self.write([Episode(id=episode.id, start=story.start, end=story.end)])
                present = {name for name, chance in story.presence.items() if chance >= SURE}
                present.update(admitted, (step.args[0] for step in story.steps))
                seen: list[Step | Sighting] = [*story.steps, *(s for s in story.sightings if s.type in present)]
                # A run stands for an episode, though its frames name none.
                self.write(dataclasses.replace(each, episode=episode.id) if episode else each for each in seen)

    def vocabulary(self) -> Vocabulary:
        return self._whole_vocabulary

    def frame_id_at(self, episode: str, stamp: int) -> str:
        return self.source.frame_id_at(episode, stamp)

    def pose_at(self, episode: str, stamp: int) -> Pose | None:
        """For evidence only: the reasoner finds no poses here."""
        return self.source.pose_at(episode, stamp)

    def within(self, part: Part) -> "PerceivedTimeline":
        """It has one lane."""
        return self

    def coverage(self, span: Span, shows: Collection[str]) -> list[Coverage]:
        """Steps and sightings are missing wherever frames were, unless those had been perceived before they went."""
        found = (
            self.source.coverage(replace(span, part=WHOLE), [Shows.FRAMES])
            if {Shows.STEPS, Shows.SIGHTINGS} & {*shows}
            else []
        )
        return [each for each in found if each.loss and not (each.loss is Loss.DROPPED and span.episode in self._whole)]

    def forgettings(self) -> int:
        return self.source.forgettings()
