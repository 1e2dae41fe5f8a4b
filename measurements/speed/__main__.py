"""The speed benchmarks, as `make bench` runs them, for an idle machine."""

import argparse
import os
import platform
import re
import tempfile
from importlib import import_module
from pathlib import Path

from measurements.speed.figures import HEADING

# Each is a module with `measure(folder, quick)`, which yields figures.
BENCHMARKS = (
    "answering",
    "periods",
    "recording",
    "live_steps",
    "importing",
    "log_import",
    "bag_answers",
    "many_bags",
    "t5",
    "cold_start",
)
_DOMAINS = range(50, 101)


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m measurements.speed", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="small sizes, which only show that the benchmarks run")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)!r}")
    # A robot on the same network or machine must not hear the benchmarks' steps.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ.pop("ROS_STATIC_PEERS", None)
    others = [str(domain) for domain in _DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = others[os.getpid() % len(others)]
    modules = [import_module(f"measurements.speed.{name}") for name in arguments.names or BENCHMARKS]
    print(hardware(), HEADING, sep="\n\n", flush=True)
    for module in modules:
        with tempfile.TemporaryDirectory(prefix="envqa-bench-") as folder:
            for figure in module.measure(Path(folder), arguments.quick):
                print(figure.row(), flush=True)


if __name__ == "__main__":
    main()
