"""`envqa doctor`"""

import argparse
import json
import os
import shutil
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from envqa.cli import bag_options, options
from envqa.cli.import_ import printable
from envqa.records import InputError

if TYPE_CHECKING:
    from envqa.doctor.findings import Finding

LONGEST_LISTENING = 3600
_NAME_WIDTH = 28


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the robot's")
    parser.add_argument(
        "--listen", type=float, default=5.0, metavar="SECONDS", help="to the topics (default: 5; 0: do not join ROS)"
    )
    bag_options.add_robot(parser)
    parser.add_argument("--json", action="store_true", help="print each finding as one JSON object")
    options.add_answerer_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.doctor import machine, questions, robot
    from envqa.doctor.findings import Finding, troubles
    from envqa.io.ros.robot.robot_map import read_robot_map

    if not 0 <= arguments.listen <= LONGEST_LISTENING:
        raise InputError(f"--listen takes 0 to {LONGEST_LISTENING} seconds, not {arguments.listen:g}")
    options.require_namespace(arguments.namespace)
    robot_map = read_robot_map(arguments.robot) if arguments.robot else None
    options.router(arguments)  # which refuses a vocabulary as the QA node would
    models = options.models(arguments)

    def show(section: str, findings: Iterable[Finding], more: str = "") -> list[Finding]:
        if not arguments.json:
            print(f"\n{section.capitalize()}{more}".removeprefix("\n" * (section == "installed")), flush=True)
        return [_shown(section, found, as_json=arguments.json) for found in findings]

    installed = show("installed", machine.examine(models))
    lacking = troubles([*installed, *show("weights", machine.contributed("weights", models))])
    sources = None
    if arguments.listen and machine.ROS not in lacking:
        try:
            heard, sources = robot.examine(arguments.namespace, robot_map, arguments.listen)
        except InputError as error:
            heard = [Finding("topics", False, f"cannot join ROS ({error}); check ROS_DOMAIN_ID and RMW_IMPLEMENTATION")]
        domain = os.environ.get("ROS_DOMAIN_ID") or 0
        show("heard", heard, f" in /{arguments.namespace.strip('/')}, ROS domain {domain}, in {arguments.listen:g} s")
    show("questions", questions.examine(sources, lacking))
    return 0


def _shown(section: str, found: "Finding", *, as_json: bool) -> "Finding":
    if as_json:
        print(json.dumps({"section": section, **found._asdict()}), flush=True)
        return found
    start = printable(f"  {'ok' if found.ok else 'NO'}  {found.name:<{_NAME_WIDTH}} ")
    width = max(shutil.get_terminal_size((120, 0)).columns, 80)
    indent = " " * (_NAME_WIDTH + 7)
    # Paths and commands stay whole, so that they can be copied.
    wrapper = textwrap.TextWrapper(width, start, indent, break_long_words=False, break_on_hyphens=False)
    print(wrapper.fill(printable(found.detail)) or start, flush=True)
    return found
