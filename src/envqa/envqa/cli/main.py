"""Dispatch. Only the chosen subcommand's module is imported, so that the others cost nothing."""

import argparse
import importlib
import io
import keyword
import os
import signal
import sys
from collections.abc import Sequence
from types import ModuleType

from envqa import __version__
from envqa.records.errors import REFUSED, InputError

COMMANDS = {
    "up": "run the simulator, recorder and QA nodes until interrupted",
    "ask": "ask the running system, a memory file or a recording",
    "query": "run a query, written as JSON, against the same",
    "view": "show the running system, a memory file or a recording in a browser",
    "mcp": "serve the same to an agent, by the Model Context Protocol on standard input and output",
    "report": "write one HTML page about a run, a period or a folder of bags",
    "import": "read ALFRED trajectories, bags and action logs into a memory",
    "index": "make a memory's frames searchable and perceive them, as the running system does by itself",
    "export": "write an episode as a PDDL plan, or a memory as a bag",
    "forget": "remove a period, an episode or a camera's frames from a memory, for good",
    "collect": "play scripts in a simulator, and write one bag an episode",
    "drive": "play instructions yourself, in a browser, and write one bag an episode",
    "data": "download ALFRED, the rooms or Env-QA's instructions",
    "stats": "count and draw a collection's events, objects, actions, questions and answers",
    "questions": "generate a benchmark's questions, with their true answers",
    "eval": "replay bags, ask and score",
    "score": "score a file of predictions",
    "train": "train a model on bags, or on ALFRED's or Env-QA's own files",
    "doctor": "say what is installed, which topics are heard, and so what can be asked",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(prog="envqa", description="Ask a robot what it did and saw.")
    parser.add_argument("--version", action="version", version=f"envqa {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # recorded text may hold what the terminal's encoding lacks
    try:
        if not words or words[0] not in COMMANDS:
            parser.parse_args(words)  # which prints the help, the version or the mistake, and exits
        command = _command(words[0])
        command.add_arguments(subparsers.choices[words[0]])
        status: int = command.run(parser.parse_args(words))
        sys.stdout.flush()
    except InputError as error:
        return _refuse(words[0], str(error))
    except BrokenPipeError:  # as in `envqa ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _refuse(words[0], f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def _command(name: str) -> ModuleType:
    from envqa import extensions

    if name in extensions.PROVIDERS[extensions.COMMANDS]:
        return importlib.import_module(extensions.require(extensions.COMMANDS, name, "This command").module)
    return importlib.import_module(f"envqa.cli.{name}{'_' * keyword.iskeyword(name)}")


def _refuse(command: str, cause: str) -> int:
    print(f"envqa {command}: {' '.join(cause.splitlines())}", file=sys.stderr)
    return REFUSED
