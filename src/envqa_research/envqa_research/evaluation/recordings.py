"""A bag's episodes, and the questions about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from envqa.io.bags import find_bags
from envqa.io.bags.bag_records import read_records, read_truth
from envqa.records import Episode, InputError, Record
from envqa_research.suites.observation import Observation, observations
from envqa_research.suites.questions import DEFAULT_PER_TYPE, GoldQuestion
from envqa_research.suites.suite import Suite

Paper = list[tuple[Episode, list[GoldQuestion]]]  # the questions to put, by episode


@dataclass(frozen=True)
class GeneratedQuestions:
    suite: Suite
    seed: int = 0
    per_type: int = DEFAULT_PER_TYPE

    def paper_for(self, bag: Path, records: Sequence[Record] | None = None) -> Paper:
        """Raises InputError if the bag cannot be asked about."""
        return [
            (observation.episode, self.suite.questions(observation, seed=self.seed, per_type=self.per_type))
            for observation in read_observations(bag, records)
        ]

    def never_asked(
        self, asked: Sequence[GoldQuestion], readable: int, unreadable: Sequence[Path]
    ) -> list[GoldQuestion]:
        """An unreadable bag stands for as many questions of each type as the average readable one, rounded up."""
        each = {kind: -(-sum(question.type == kind for question in asked) // readable) for kind in self.suite.types}
        return [
            GoldQuestion(id=f"{bag}_{kind}_{number}", episode=str(bag), type=kind, text="", answer="")
            for bag in unreadable
            for kind, count in each.items()
            for number in range(count)
        ]


class FiledQuestions:
    """Questions from a file, whose `video_id` is an episode's id or label."""

    def __init__(self, questions: Sequence[GoldQuestion]) -> None:
        self._questions = questions
        self._by_episode: dict[str, list[GoldQuestion]] = defaultdict(list)
        for question in questions:
            self._by_episode[question.episode].append(question)

    def paper_for(self, bag: Path, records: Sequence[Record]) -> Paper:
        episodes = {record.id: record for record in records if isinstance(record, Episode)}
        return [(episode, self._about(episode)) for episode in episodes.values()]

    def _about(self, episode: Episode) -> list[GoldQuestion]:
        return [q for name in sorted({episode.id, episode.label} - {""}) for q in self._by_episode.get(name, ())]

    def never_asked(
        self, asked: Sequence[GoldQuestion], readable: int, unreadable: Sequence[Path]
    ) -> list[GoldQuestion]:
        """Those whose bags could not be read, or are missing."""
        ids = {question.id for question in asked}
        return [question for question in self._questions if question.id not in ids]


def distinct_bags(paths: Iterable[Path]) -> list[Path]:
    return list({bag.resolve(): bag for bag in find_bags(paths)}.values())


def read_observations(bag: Path, records: Iterable[Record] | None = None) -> list[Observation]:
    """`records` are the bag's own, if they have already been read."""
    found = observations(read_records(bag, frames=False) if records is None else records, read_truth(bag))
    if not found:
        raise InputError(f"{bag}: no episode in it has a 'truth' topic, which `envqa collect` records")
    return found
