"""What the commands that serve a page share."""

import argparse
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from envqa.viewer.access import Access


def add_arguments(parser: argparse.ArgumentParser, default_port: str) -> None:
    parser.add_argument("--port", type=_port, help=f"on 127.0.0.1 (default: {default_port})")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def on_ending(handler: Callable[[int, FrameType | None], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # unless nohup says to go on
            signal.signal(number, handler)


def announce(port: int, access: "Access", remark: str, *, open_browser: bool) -> None:
    url = f"http://127.0.0.1:{port}/?token="
    print(url + access.token, flush=True)
    print(remark, file=sys.stderr)
    if open_browser and _has_screen():
        threading.Thread(target=webbrowser.open, args=(url + access.invite(),), daemon=True).start()


def _port(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
