import argparse
import contextlib
import signal
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from envqa.cli import options, sources
from envqa.records.errors import MissingExtraError

if TYPE_CHECKING:
    from envqa.answering.router import Router
    from envqa.mcp.subjects import Subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser, "serve")


def run(arguments: argparse.Namespace) -> int:
    try:
        from envqa.mcp.server import serve
    except ImportError as error:
        raise MissingExtraError("Serving an agent", "mcp", error) from error
    from envqa.mcp.desk import Desk

    sources.check(arguments, "serving")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing needs saving, and the SDK would wait for a line of input
    if not sources.is_live(arguments):
        for path in arguments.recordings or [arguments.memory]:
            path.stat()  # a slip in the agent's settings shows at once, and not at its first call
        serve(Desk(partial(_stored, arguments, options.router(arguments))))
    else:
        options.require_namespace(arguments.namespace)
        serve(Desk(partial(_running, arguments.namespace)))
    return 0


@contextlib.contextmanager
def _stored(arguments: argparse.Namespace, router: "Router") -> Iterator["Subject"]:
    from envqa.mcp.subjects import Stored

    with sources.opened(arguments) as memory:
        yield Stored(memory, router)


@contextlib.contextmanager
def _running(namespace: str) -> Iterator["Subject"]:
    from envqa.mcp.subjects import Running
    from envqa.nodes.client import Client
    from envqa.nodes.running_system import RunningSystem

    with Client(namespace) as client:
        client.wait_for_qa(seconds=10)
        with RunningSystem(client) as system:
            yield Running(system.query, partial(system.memory_path, "run `envqa mcp` there through SSH"))
