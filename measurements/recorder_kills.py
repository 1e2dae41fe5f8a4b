"""Kills the recorder at random moments, and checks after each that the memory opens and has lost nothing.

Run it from the checkout, in a ROS domain of its own: ROS_DOMAIN_ID=101 python -m measurements.recorder_kills
"""

import argparse
import os
import tempfile
from pathlib import Path

from envqa.nodes.client import Client
from tests.faults.kills import Trial

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if os.environ.get("ROS_DOMAIN_ID", "0") == "0":
        parser.error("set ROS_DOMAIN_ID to a domain that no robot uses")
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with tempfile.TemporaryDirectory() as folder, Client() as client:
        trial = Trial(client, Path(folder) / "memory.db", arguments.seed)
        trial.run(arguments.kills)
    moments = ", ".join(f"{count} while {moment}" for moment, count in trial.moments.items())
    print(f"{trial.moments.total()} kills ({moments}): all {trial.published} steps are stored, once each")
