"""A collection's videos: those recorded in bags, and those that instruction lists would give."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

from envqa.io.bags.bag_records import read_records, read_truth
from envqa.records import Episode, InputError, Outcome, Step
from envqa.records.pddl import Deed
from envqa_research.suites.observation import observations
from envqa_research.suites.questions import GoldQuestion
from envqa_research.suites.suite import Suite
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.room import Room
from envqa_sim.scripts.cues import StepFailedError
from envqa_sim.scripts.generation.generated import GeneratedScript
from envqa_sim.scripts.generation.videos import VIDEO_KINDS, ListWriter
from envqa_sim.scripts.instructions import InstructionScript
from envqa_sim.scripts.script import Script


@dataclass(frozen=True, slots=True)
class Video:
    names: tuple[str, ...]  # by which a file of questions may refer to it
    kind: str
    deeds: Sequence[Deed]
    questions: Sequence[GoldQuestion] = ()


def recorded_videos(bag: Path, suite: Suite, *, seed: int, per_type: int) -> list[Video]:
    """One for each episode, and one for any steps outside episodes. Only a simulator's bag gives questions."""
    records = list(read_records(bag, frames=False))
    episodes = {record.id: record for record in records if isinstance(record, Episode)}
    steps = {(record.run, record.id): record for record in records if isinstance(record, Step)}
    deeds: dict[str, list[Deed]] = {episode_id: [] for episode_id in episodes}
    for step in steps.values():
        if not step.parent_id and step.outcome is Outcome.SUCCEEDED:
            deeds.setdefault(step.episode, []).append(Deed(step.action, step.args))
    if not deeds:
        raise InputError(f"{bag}: holds no episode, and no step that succeeded")
    observed = {seen.episode.id: seen for seen in observations(records, read_truth(bag))}
    videos = []
    for episode_id, done in deeds.items():
        names = (episode_id, episodes[episode_id].label) if episode_id in episodes else (episode_id,)
        if seen := observed.get(episode_id):
            videos.append(Video(names, seen.states[0].kind, done, suite.questions(seen, seed=seed, per_type=per_type)))
        else:
            videos.append(Video(names, "", done))
    return videos


def planned_videos(scripts: Iterable[Script], scenes: Path | None) -> Iterator[Video | InputError]:
    """Nothing is played. A generated list depends on its room, so that alone is loaded."""
    with closing(EmbeddedSimulator(scenes)) as simulator:
        for scene, in_scene in groupby(sorted(scripts, key=lambda script: script.scene), lambda script: script.scene):
            room = None
            for script in in_scene:
                if isinstance(script, InstructionScript):
                    yield Video((script.label,), script.kind, script.deeds)
                elif isinstance(script, GeneratedScript) and script.kind in VIDEO_KINDS:
                    room = room or Room(simulator.reset(scene))
                    yield _drawn(script, room)
                else:
                    yield InputError(
                        f"{script.label}: is no list of instructions; `envqa collect` it, and give the bag"
                    )


def _drawn(script: Script, room: Room) -> Video | InputError:
    try:
        return Video((script.label,), script.kind, ListWriter(room, Random(script.label)).write(script.kind))
    except StepFailedError as failure:
        return InputError(f"{script.label}: {failure}")
