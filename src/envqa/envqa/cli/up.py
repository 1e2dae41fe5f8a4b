import argparse
import signal
import sys
import threading
import time

from envqa.cli import bag_options, options
from envqa.nodes.requirements import require_ros
from envqa.nodes.supervisor import Nodes, Parameters, how_it_ended
from envqa.records.errors import REFUSED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_simulator(parser, "none")
    options.add_extra_topics(parser)
    parser.add_argument(
        "--script",
        default="generated",
        metavar="PATH",
        help="what the simulator plays: a file, a folder, generated[:KIND[:COUNT]] (the default), or none",
    )
    options.add_memory(parser, "~/.ros/envqa/sim.db, or memory.db there with --sim none")
    bag_options.add_robot(parser)
    parser.add_argument("--namespace", default="", help="moves all topics and services")
    parser.add_argument(
        "--disk-budget-mb", type=int, metavar="N", help="the memory's size, at most (default: 10000; 0: no limit)"
    )
    parser.add_argument("--no-encode-ahead", action="store_true", help="run no model until a question needs it")
    options.add_answerer_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    require_ros("Running the nodes")
    options.require_namespace(arguments.namespace)
    stopping = threading.Event()
    # A shell script starts its background jobs with SIGINT ignored, and `timeout` sends its signal twice.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with Nodes(_parameters(arguments), namespace=arguments.namespace) as nodes:
        return _watch(nodes, stopping)


def _parameters(arguments: argparse.Namespace) -> dict[str, Parameters]:
    memory, scenes, robot = (str(path or "") for path in (arguments.memory, arguments.scenes, arguments.robot))
    budget = {} if arguments.disk_budget_mb is None else {"disk_budget_mb": arguments.disk_budget_mb}
    sim = {"sim": arguments.sim, "script": arguments.script, "scenes": scenes, "seed": arguments.seed}
    sim |= {"depth": arguments.depth, "masks": arguments.masks, "tf": arguments.tf}
    shared: Parameters = {"memory": memory, "simulated": arguments.sim != "none"}
    return {
        **({} if arguments.sim == "none" else {"sim": sim}),
        "recorder": {**shared, "robot": robot, **budget},
        "qa": {**shared, "encode_ahead": not arguments.no_encode_ahead, **options.answerer_settings(arguments)},
    }


def _watch(nodes: Nodes, stopping: threading.Event) -> int:
    """A node that refuses its set-up has said why, and ends the run. If one dies, the others carry on."""
    alive = dict(nodes.processes)
    while alive and not stopping.is_set():
        time.sleep(0.1)
        for name in [name for name, process in alive.items() if process.poll() is not None]:
            status = alive.pop(name).returncode
            if status == REFUSED:
                return REFUSED
            print(f"envqa up: the {name} node {how_it_ended(status)}", file=sys.stderr)
    return 0 if stopping.is_set() else 1
