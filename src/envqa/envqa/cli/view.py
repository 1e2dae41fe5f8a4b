import argparse
import contextlib
import os
import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import options, serving, sources

if TYPE_CHECKING:
    from envqa.viewer.endpoints import Endpoints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser, "show")
    serving.add_arguments(parser, "8642 if that is free, else any")


def run(arguments: argparse.Namespace) -> int:
    from envqa.viewer.access import Access
    from envqa.viewer.server import listen, server_on

    sources.check(arguments, "viewing")
    serving.on_ending(signal.default_int_handler)  # however it ends, a temporary memory is removed
    endpoints = None
    with listen(arguments.port) as listener, contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        endpoints = _live(arguments, stack) if sources.is_live(arguments) else _local(arguments, stack)
        server = server_on(listener, endpoints, access := Access())
        serving.announce(server.port, access, "Serving until Ctrl-C.", open_browser=not arguments.no_browser)
        server.serve_forever()
    if endpoints and endpoints.tickets.waiting:
        os._exit(0)  # a model is thinking or loading, and torch aborts if Python exits under it
    return 0


def _local(arguments: argparse.Namespace, stack: contextlib.ExitStack) -> "Endpoints":
    from envqa.viewer.endpoints import Endpoints
    from envqa.viewer.memory_file import MemoryFile
    from envqa.viewer.questions import LocalAsker

    router = options.router(arguments)
    path = (
        arguments.memory or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="envqa-view-"))) / "memory.db"
    )
    with sources.opened(arguments, path):  # which fills it, or refuses a file that is no memory
        pass
    file = stack.enter_context(contextlib.closing(MemoryFile(path)))
    return Endpoints(file, LocalAsker(router, file), title=sources.title(arguments), vocabulary=arguments.vocabulary)


def _live(arguments: argparse.Namespace, stack: contextlib.ExitStack) -> "Endpoints":
    from envqa.nodes.client import Client
    from envqa.nodes.running_system import RunningSystem
    from envqa.viewer.endpoints import Endpoints
    from envqa.viewer.memory_file import MemoryFile

    client = stack.enter_context(Client(arguments.namespace))
    client.wait_for_qa(seconds=10)
    system = stack.enter_context(RunningSystem(client))
    system.memory_path()  # which refuses one on another host
    file = stack.enter_context(contextlib.closing(MemoryFile(system.memory_path)))
    return Endpoints(file, system, title=system.service, troubles=system.troubles)
