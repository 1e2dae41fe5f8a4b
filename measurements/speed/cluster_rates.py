"""What an episode costs one worker on this machine.

Each command runs on one thread and no GPU, on one episode and then on a sample. The difference leaves out starting.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

ALFRED = 6574 + 251 + 255  # the trajectories with a plan: train, valid_seen and valid_unseen
ONE_CORE = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
HEADING = (
    "| Work | CPU seconds to start | CPU seconds an episode | Frames a CPU second | Peak memory | Disk an episode "
    f"| Core-hours for {ALFRED:,} | Disk for {ALFRED:,} |\n{'|---' * 8}|"
)


class Cost(NamedTuple):
    seconds: float
    memory: int
    disk: int
    said: dict


def cost_of(words, out):
    """The last of the words is the flag that takes the folder to write in."""
    command = [sys.executable, "-m", "envqa", *map(str, words), out, "--json"]
    with subprocess.Popen(command, env=os.environ | ONE_CORE, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`envqa {words[0]}` failed")
    disk = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    return Cost(usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss, disk, json.loads(output))


def row(work, costs, episodes, frames):
    one, all_ = costs
    seconds, disk = (all_.seconds - one.seconds) / (episodes - 1), all_.disk / episodes
    cells = (
        *(work, f"{max(0, one.seconds - seconds):.0f}", f"{seconds:.2f}", f"{frames / episodes / seconds:.0f}"),
        *(f"{all_.memory / 1e9:.1f} GB", f"{disk / 1e6:.2f} MB"),
        *(f"{ALFRED * seconds / 3600:.1f}", f"{ALFRED * disk / 1e9:.1f} GB"),
    )
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trajectories", type=Path, help="a folder of ALFRED's")
    parser.add_argument("--scenes", required=True, help="iTHOR room metadata, from `envqa data rooms`")
    parser.add_argument("--sim", default="embedded", choices=("embedded", "thor"))
    parser.add_argument("--sample", type=int, default=40, metavar="N", help="episodes (default: %(default)s)")
    arguments = parser.parse_args()
    found = sorted(arguments.trajectories.rglob("traj_data.json"), key=lambda f: Random(f"0 {f.parent.name}").random())
    if not 2 <= arguments.sample <= len(found):
        parser.error(f"--sample must be from 2 to {len(found)}, the number of trajectories in {arguments.trajectories}")
    playing = ["--scenes", arguments.scenes, "--sim", arguments.sim, "--out"]
    later_work = {
        "`train t5 --features-only`": "train t5 {} --features-only --cache",
        "`train perceived --features-only`, or `tsea`": "train perceived {} --features-only --cache",
        "`eval --answerer log`": "eval {} --suite dechant --answerer log --out",
        "`eval --answerer t5`": "eval {} --suite dechant --answerer t5 --out",
    }
    with tempfile.TemporaryDirectory() as name:
        bags = {count: Path(name, f"bags-{count}") for count in (1, arguments.sample)}
        costs = [cost_of(["collect", *found[:count], *playing], folder) for count, folder in bags.items()]
        episodes, frames = costs[-1].said["episodes"], costs[-1].said["frames"]
        print(f"{episodes} episodes, {frames:,} frames\n\n{HEADING}\n{row('`collect`', costs, episodes, frames)}")
        for number, (work, template) in enumerate(later_work.items()):
            costs = [
                cost_of([word.format(folder) for word in template.split()], Path(name, f"{number}-{count}"))
                for count, folder in bags.items()
            ]
            print(row(work, costs, episodes, frames), flush=True)


if __name__ == "__main__":
    main()
