"""The options that tell what a bag's topics mean, for every command that reads recordings."""

import argparse
from typing import TYPE_CHECKING

from envqa.cli import options

if TYPE_CHECKING:
    from envqa.io.bags.bag_records import BagSettings


def add_robot(parser: "argparse.ArgumentParser | argparse._ArgumentGroup") -> None:
    parser.add_argument(
        "--robot", type=options.path, metavar="FILE", help="the robot's places, and the steps that its topics stand for"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("bags and videos")
    add_robot(group)
    group.add_argument("--robot-name", metavar="NAME", help="whose bags and logs these are, where they do not say")
    group.add_argument(
        "--definitions",
        type=options.path,
        action="append",
        default=[],
        metavar="DIR",
        help="a package or workspace with the .msg files that a bag lacks; may be repeated",
    )
    group.add_argument("--one-run", action="store_true", help="the videos of a folder are the cameras of one run")


def settings(arguments: argparse.Namespace) -> "BagSettings":
    from envqa.io.bags.bag_records import BagSettings, robot_of

    return BagSettings(robot_of(arguments.robot, arguments.robot_name), tuple(arguments.definitions), arguments.one_run)
