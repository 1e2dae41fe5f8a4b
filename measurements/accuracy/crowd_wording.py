"""How well the log answerer understands words that ALFRED's crowd workers wrote.

Each description of a manipulation step becomes "Did you ...?". It is asked of its own episode, where the answer is yes,
and of one where that step did not happen, not even as part of another. Half of those others handle the same object,
with another action or destination. An abstention counts as wrong.

    python -m measurements.accuracy.crowd_wording data/valid_seen data/valid_unseen
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from envqa.answering.log import LogAnswerer
from envqa.io.importer import import_paths
from envqa.ithor.actions import Action
from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.records.answers import Question, Status
from envqa.records.json_files import read_json
from envqa.records.pddl import Deed, short_form
from envqa.store import Store


@dataclass(frozen=True)
class Story:
    label: str
    described: tuple[tuple[Deed, str], ...]
    deeds: frozenset[Deed]  # with what their children did
    handled: frozenset[str]


@dataclass(frozen=True)
class Trial:
    kind: str
    deed: Deed
    question: str
    label: str


def read_story(path: Path) -> Story:
    trajectory = read_trajectory(path)
    described = tuple(
        (step.deed, text)
        for annotation in read_json(path)["turk_annotations"]["anns"]
        for step, text in zip(trajectory.steps, annotation["high_descs"], strict=False)
        if step.deed.action != Action.GOTO and step.deed.args and text.strip()
    )
    deeds = {step.deed for step in trajectory.steps}
    deeds |= {low.deed for step in trajectory.steps for low in step.low_actions if low.deed}
    return Story(trajectory.task_id, described, frozenset(deeds), frozenset(deed.args[0] for deed, _ in described))


def as_question(description: str) -> str:
    text = re.sub(r"\s+", " ", description).strip(" .")
    return f"Did you {text[:1].lower()}{text[1:]}?"


def trials(stories: list[Story], chance: random.Random) -> Iterator[Trial]:
    def others(deed: Deed, *, same_object: bool) -> list[Story]:
        return [s for s in stories if deed not in s.deeds and (deed.args[0] in s.handled) == same_object]

    described = [(story, deed, text) for story in stories for deed, text in story.described]
    # Most episodes that handle an object pick it up, so few pick-ups can have a negative with the same object.
    possible = [number for number, (_, deed, _) in enumerate(described) if others(deed, same_object=True)]
    sharing = set(chance.sample(possible, min(len(possible), len(described) // 2)))
    for number, (story, deed, description) in enumerate(described):
        question, kind = as_question(description), "same object" if number in sharing else "other object"
        yield Trial("own episode", deed, question, story.label)
        if negatives := others(deed, same_object=number in sharing):
            yield Trial(kind, deed, question, chance.choice(negatives).label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="ALFRED splits")
    parser.add_argument("--limit", type=int, help="use only this many trajectories, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print every question that was not answered rightly")
    arguments = parser.parse_args()

    chance = random.Random(arguments.seed)
    paths = sorted(path for folder in arguments.folders for path in folder.rglob(FILE_NAME))
    paths = chance.sample(paths, min(arguments.limit or len(paths), len(paths)))
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ("own episode", "same object", "other object")}
    answerer = LogAnswerer()
    with Store() as memory:
        import_paths(paths, memory)
        for trial in trials([read_story(path) for path in paths], chance):
            episode = memory.episode(trial.label)
            assert episode is not None
            answer = answerer.answer(Question(trial.question, episode.id), memory)
            is_right = answer.answer == ("yes" if trial.kind == "own episode" else "no")
            verdict = "right" if is_right else "wrong" if answer.status is Status.ANSWERED else "abstained"
            counts[trial.kind][verdict] += 1
            if arguments.misses and not is_right:
                print(trial.kind, verdict, short_form(trial.deed), trial.question, answer.sentence, sep=" | ")

    for kind, count in counts.items():
        shares = "  ".join(f"{count[v] / count.total():6.1%} {v}" for v in ("right", "wrong", "abstained"))
        print(f"{kind:12} {count.total():6,} questions  {shares}")
    sides = (counts["own episode"], counts["same object"] + counts["other object"])
    print(f"balanced accuracy {sum(side['right'] / side.total() for side in sides) / 2:.1%}")


if __name__ == "__main__":
    main()
