"""The share of episodes whose exported PDDL problem and plan unified-planning's validator accepts."""

import argparse
import random
from collections import Counter
from pathlib import Path

from envqa.io.importer import import_paths
from envqa.records import InputError
from envqa.store import Store
from tests.envqa.io.export.validation import dropped, parse_export, swapped, validate


def judge(episode, memory, chance):
    """Yields the name of each tally that the episode counts towards."""
    try:
        problem, actions = parse_export(episode, memory)
    except InputError as error:
        print(error)
        return
    result = validate(problem, actions)
    if not result:
        print(f"{episode.label}: {result.inapplicable_action or 'the goal is not reached'}")
        return
    yield "valid"
    if len(actions) > 1:
        yield "spoiled"
        if not validate(problem, dropped(actions, chance.randrange(len(actions)))):
            yield "dropped"
        if not validate(problem, swapped(actions, chance.randrange(len(actions) - 1))):
            yield "swapped"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="ALFRED trajectories or bags, or folders of them")
    arguments = parser.parse_args()
    chance = random.Random(0)
    with Store() as memory:
        import_paths(arguments.paths, memory)
        episodes = memory.episodes()
        tally = Counter(name for episode in episodes for name in judge(episode, memory, chance))
    print(f"valid: {tally['valid']} of {len(episodes)} ({tally['valid'] / len(episodes):.1%})")
    print(f"rejected with a random step dropped: {tally['dropped']} of {tally['spoiled']}")
    print(f"rejected with two random neighbours swapped: {tally['swapped']} of {tally['spoiled']}")


if __name__ == "__main__":
    main()
