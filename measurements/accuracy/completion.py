"""How many scripts and steps the embedded simulator completes, and why the others fail.

python -m measurements.accuracy.completion alfred/valid_seen alfred/valid_unseen --scenes ithor
python -m measurements.accuracy.completion all_instructions.json --scenes ithor --sample 500
python -m measurements.accuracy.completion generated:envqa:100 --render
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from envqa.ithor.room_state import RoomState
from envqa.records import InputError, Outcome, Sighting, Step
from envqa.records.camera import CameraImage
from envqa.records.pddl import short_form
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.player import Player
from envqa_sim.scripts.loading import Script, load_scripts
from tests.envqa_sim.blind import BlindSimulator


@dataclass
class Run:
    steps: list[Step] = field(default_factory=list)  # as they ended
    frames: int = 0
    shown: list[bool] = field(default_factory=list)  # for each step that succeeded: was its first object in view?


def play(simulator: EmbeddedSimulator, script: Script) -> Run:
    run, sighted = Run(), set()
    for emission in Player(simulator, frame_period=1).play(script, episode_id="run", start=0):
        if isinstance(emission, Step) and emission.outcome is not Outcome.RUNNING:
            run.steps.append(emission)
        elif isinstance(emission, CameraImage):
            run.frames += 1
        elif isinstance(emission, Sighting):
            sighted.add(emission.object_id)
        elif isinstance(emission, RoomState) and emission.action:
            if emission.succeeded and emission.object_ids and emission.args[0] != "floor":
                run.shown.append(any(key.startswith(emission.object_ids[0]) for key in sighted))
            sighted = set() if run.steps[-1].end != run.steps[-1].start else sighted
    return run


def choose_scripts(arguments: argparse.Namespace) -> list[Script]:
    scripts = []
    for name in arguments.scripts:
        for script in load_scripts(name, seed=arguments.seed):
            if isinstance(script, InputError):
                raise script
            scripts.append(script)
    if arguments.sample:
        random.Random(arguments.seed).shuffle(scripts)
        scripts = scripts[: arguments.sample]
    return sorted(scripts, key=lambda script: script.scene)  # the simulator keeps the last rooms loaded


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def report(runs: dict[str, Run], causes: int) -> None:
    top_level = {label: [step for step in run.steps if not step.parent_id] for label, run in runs.items()}
    steps = [step for group in top_level.values() for step in group]
    complete = sum(all(step.outcome is Outcome.SUCCEEDED for step in group) for group in top_level.values())
    print("episodes with no failed step:", share(complete, len(runs)))
    print("steps that succeeded:", share(sum(step.outcome is Outcome.SUCCEEDED for step in steps), len(steps)))
    print(f"frames a step: {sum(run.frames for run in runs.values()) / max(len(steps), 1):.1f}")
    failures = defaultdict(list)
    for label, group in top_level.items():
        for step in group:
            if step.outcome is not Outcome.SUCCEEDED:
                failures[f"{step.action}: {step.reason}"].append(f"{label} ({short_form(step)})")
    for cause, count in Counter({cause: len(places) for cause, places in failures.items()}).most_common(causes):
        print(f"{count:5}  {cause}; e.g. {failures[cause][0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scripts", nargs="+", help="files, folders or generated:KIND:COUNT")
    parser.add_argument("--scenes", type=Path, help="the folder of the real rooms' metadata")
    parser.add_argument("--sample", type=int, help="play only this many, after a seeded shuffle")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--render", action="store_true", help="play each again with rendering, and compare")
    parser.add_argument("--causes", type=int, default=30, help="how many causes of failure to list")
    arguments = parser.parse_args()

    try:
        measure(arguments)
    except InputError as error:
        parser.error(str(error))


def measure(arguments: argparse.Namespace) -> None:
    scripts, blind = choose_scripts(arguments), BlindSimulator(arguments.scenes)
    cpu, wall = time.process_time(), time.perf_counter()
    runs = {script.label: play(blind, script) for script in tqdm(scripts, disable=None)}
    print(f"without rendering: {time.process_time() - cpu:.0f} s of CPU, {time.perf_counter() - wall:.0f} s in all")
    report(runs, arguments.causes)
    if arguments.render:
        simulator = EmbeddedSimulator(arguments.scenes)
        drawn = {script.label: play(simulator, script) for script in tqdm(scripts, disable=None)}
        simulator.close()
        same = sum(drawn[label].steps == run.steps for label, run in runs.items())
        print("episodes with the same steps when rendered:", share(same, len(runs)))
        shown = [flag for run in drawn.values() for flag in run.shown]
        print("steps whose object the camera showed:", share(sum(shown), len(shown)))


if __name__ == "__main__":
    main()
