"""Options that several subcommands share."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.records import InputError

if TYPE_CHECKING:
    from envqa.answering.loading import ModelSettings
    from envqa.answering.router import Router


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def path(text: str) -> Path:
    """A shell leaves the tilde in `--memory=~/robot.db` alone."""
    return Path(text).expanduser()


def require_namespace(namespace: str) -> None:
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", namespace, re.ASCII):
        raise InputError(f"{namespace!r} is not a ROS namespace such as /robot1")


def add_memory(
    parser: argparse._ActionsContainer, default: str = "~/.ros/envqa/memory.db; a simulator's is sim.db"
) -> None:
    parser.add_argument("--memory", type=path, metavar="FILE", help=f"the memory (default: {default})")


def add_period(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="TIME", help="from this time on, in ISO 8601 (local without a zone)")
    parser.add_argument("--until", metavar="TIME", help="up to but not including this time")


def add_simulator(parser: argparse.ArgumentParser, *more_choices: str) -> None:
    parser.add_argument(
        "--sim",
        choices=("auto", "thor", "embedded", *more_choices),
        default="auto",
        help="auto takes AI2-THOR where it is installed and starts, else the embedded simulator",
    )
    parser.add_argument("--scenes", type=path, metavar="DIR", help="iTHOR room metadata, from `envqa data rooms`")
    parser.add_argument("--seed", type=int, default=0, help="varies generated episodes and the look of rooms")


def add_extra_topics(parser: argparse.ArgumentParser) -> None:
    """Each has the name of the simulator node's parameter."""
    group = parser.add_argument_group("more topics from the simulator")
    group.add_argument("--depth", action="store_true", help="depth images")
    group.add_argument("--masks", action="store_true", help="instance masks, and their legend")
    group.add_argument("--tf", action="store_true", help="where the robot and its camera are, on tf and tf_static")


def add_answerer_settings(parser: argparse.ArgumentParser) -> None:
    """Each has the name of the QA node's parameter."""
    group = parser.add_argument_group("answerers")
    group.add_argument("--vocabulary", type=path, metavar="FILE", help="a site's own synonyms and effects, in YAML")
    add_checkpoints(group, "t5", "tsea", "perceived")
    group.add_argument("--vlm-model", metavar="NAME", help="a Hugging Face model, a folder, or a model on the server")
    group.add_argument("--vlm-server", metavar="URL", help="send frames to this OpenAI-compatible server")
    group.add_argument(
        "--lm-server",
        metavar="URL",
        help="send doubtful questions and the memory's names to this OpenAI-compatible server",
    )
    group.add_argument("--lm-model", metavar="NAME", help="the language model on that server")
    add_search_settings(group)


def add_checkpoints(group: argparse._ActionsContainer, *models: str) -> None:
    for model in models:
        group.add_argument(f"--{model}-checkpoint", type=path, metavar="FILE", help="instead of the shipped one")


def add_search_settings(group: argparse._ActionsContainer) -> None:
    group.add_argument("--search-model", metavar="NAME", help="a Hugging Face model, a folder, or open_clip:NAME")
    group.add_argument("--device", help="where models run: auto (the default), cpu, cuda or cuda:N")


def answerer_settings(arguments: argparse.Namespace) -> dict[str, str]:
    """Those that were given."""
    checkpoints = ("t5_checkpoint", "tsea_checkpoint", "perceived_checkpoint")
    names = ("vocabulary", *checkpoints, "vlm_model", "vlm_server", "lm_server", "lm_model", "search_model", "device")
    return {name: str(value) for name in names if (value := getattr(arguments, name, None))}


def models(arguments: argparse.Namespace) -> "ModelSettings":
    from envqa.answering.loading import ModelSettings

    settings = answerer_settings(arguments)
    settings.pop("vocabulary", None)
    return ModelSettings(**settings)


def router(arguments: argparse.Namespace) -> "Router":
    from envqa.answering.router import Router

    return Router(models(arguments), arguments.vocabulary)
