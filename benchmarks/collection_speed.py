"""Frames a second and peak memory of `envqa collect` on one core: start-up, planning, labels and writing included."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `envqa collect`.")
    _, words = parser.parse_known_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        command = [sys.executable, "-m", "envqa", "collect", *words, "--sim", "embedded", "--out", out, "--json"]
        counts = json.loads(subprocess.check_output(command))
        seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{counts['episodes']} episodes, {counts['frames']} frames")
    print(f"{counts['frames'] / seconds:.0f} frames a second")
    print(f"{counts['frames'] / (usage.ru_utime + usage.ru_stime):.0f} frames a second of CPU time")
    print(f"{usage.ru_maxrss / 1024:.0f} MB at the peak")


if __name__ == "__main__":
    main()
