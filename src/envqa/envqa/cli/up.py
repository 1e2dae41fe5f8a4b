import argparse
import contextlib
import signal
import sys
import time

from envqa.cli import bag_options, options
from envqa.cli.supervisor import Nodes, Parameters, how_it_ended
from envqa.nodes.requirements import require_ros

_REFUSED = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_simulator(parser, "none")
    parser.add_argument(
        "--script",
        default="generated",
        metavar="PATH",
        help="what the simulator plays: a file, a folder, generated[:KIND[:COUNT]] (the default), or none",
    )
    options.add_memory(parser)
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
    memory = {"memory": str(arguments.memory or "")}
    robot = {"robot": str(arguments.robot)} if arguments.robot else {}
    nodes: dict[str, Parameters] = {"recorder": memory | robot, "qa": memory | options.answerer_settings(arguments)}
    if arguments.disk_budget_mb is not None:
        nodes["recorder"] = {**nodes["recorder"], "disk_budget_mb": arguments.disk_budget_mb}
    if arguments.no_encode_ahead:
        nodes["qa"] = {**nodes["qa"], "encode_ahead": False}
    if arguments.sim != "none":
        scenes = str(arguments.scenes or "")
        nodes = {
            "sim": {"sim": arguments.sim, "script": arguments.script, "scenes": scenes, "seed": arguments.seed}
        } | nodes
    for number in (signal.SIGINT, signal.SIGTERM):  # a shell script starts its background jobs with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    with Nodes(nodes, namespace=arguments.namespace) as running, contextlib.suppress(KeyboardInterrupt):
        return _watch(running)
    return 0


def _watch(nodes: Nodes) -> int:
    """A node that refuses its set-up has said why, and ends the run. If one dies, the others carry on."""
    alive = dict(nodes.processes)
    while alive:
        time.sleep(0.1)
        for name in [name for name, process in alive.items() if process.poll() is not None]:
            status = alive.pop(name).returncode
            if status == _REFUSED:
                return _REFUSED
            print(f"envqa up: the {name} node {how_it_ended(status)}", file=sys.stderr)
    return 1
