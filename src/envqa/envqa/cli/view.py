import argparse
import contextlib
import os
import signal
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import bag_options, log_options, options
from envqa.cli.import_ import import_with_progress
from envqa.records import InputError

if TYPE_CHECKING:
    from envqa.viewer.endpoints import Endpoints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--memory", type=options.path, metavar="FILE", help="show this memory, not the running system")
    source.add_argument(
        "--from", dest="recording", type=options.path, metavar="PATH", help="show a bag, a video, a log or a trajectory"
    )
    source.add_argument("--namespace", default="", help="the running system's namespace")
    parser.add_argument("--port", type=_port, help="on 127.0.0.1 (default: 8642 if that is free, else any)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options.add_answerer_settings(parser)
    bag_options.add_arguments(parser)
    log_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.viewer.access import Access
    from envqa.viewer.server import listen, server_on

    if (arguments.robot or arguments.definitions) and not arguments.recording:
        raise InputError("--robot and --definitions tell how to read a bag, so they go with --from")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # however it ends, a temporary memory is removed
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # unless nohup says to go on
            signal.signal(number, signal.default_int_handler)
    endpoints = None
    with listen(arguments.port) as listener, contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        endpoints = _local(arguments, stack) if arguments.memory or arguments.recording else _live(arguments, stack)
        server = server_on(listener, endpoints, access := Access())
        url = f"http://127.0.0.1:{server.port}/?token="
        print(url + access.token, flush=True)
        print("Serving until Ctrl-C.", file=sys.stderr)
        if not arguments.no_browser and _has_screen():
            threading.Thread(target=webbrowser.open, args=(url + access.invite(),), daemon=True).start()
        server.serve_forever()
    if endpoints and endpoints.tickets.waiting:
        os._exit(0)  # a model is thinking or loading, and torch aborts if Python exits under it
    return 0


def _local(arguments: argparse.Namespace, stack: contextlib.ExitStack) -> "Endpoints":
    from envqa.store import Store
    from envqa.viewer.endpoints import Endpoints
    from envqa.viewer.memory_file import MemoryFile
    from envqa.viewer.questions import LocalAsker

    router = options.router(arguments)
    path = (
        arguments.memory or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="envqa-view-"))) / "memory.db"
    )
    with Store(path, writable=arguments.memory is None) as memory:  # which refuses a file that is no memory
        if arguments.recording:
            settings = log_options.settings(arguments), bag_options.settings(arguments)
            import_with_progress([arguments.recording], memory, *settings)
    file = stack.enter_context(contextlib.closing(MemoryFile(path)))
    title = (arguments.memory or arguments.recording).resolve().name
    return Endpoints(file, LocalAsker(router, file), title=title, vocabulary=arguments.vocabulary)


def _live(arguments: argparse.Namespace, stack: contextlib.ExitStack) -> "Endpoints":
    from envqa.nodes.requirements import require_ros

    if given := options.answerer_settings(arguments):
        raise InputError(f"the running QA node has its own {min(given)}; set it there, or give --memory or --from")
    require_ros("Without --memory or --from, viewing")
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


def _port(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
