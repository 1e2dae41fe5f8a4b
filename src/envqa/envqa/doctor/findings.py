"""Findings, and how to get them from code that may crash or hang, as broken drivers do."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeVar

from envqa.records import InputError

TIMEOUT_SECONDS = 120.0

Result = TypeVar("Result")


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str  # what was found; or what is wrong, with its cure


def finding(name: str, check: Callable[[], str]) -> Finding:
    """`check` says what it found, or raises InputError."""
    try:
        return Finding(name, True, apart(check))
    except InputError as error:
        return Finding(name, False, str(error))


def troubles(findings: Iterable[Finding]) -> list[str]:
    return [found.name for found in findings if not found.ok]


def apart(check: Callable[[], Result], seconds: float = TIMEOUT_SECONDS) -> Result:
    """Runs it in a silent child process. However it fails, that is raised as InputError."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_report, args=(check, sender))
    child.start()
    sender.close()
    try:
        if not receiver.poll(seconds):
            raise InputError(f"the check hung for {seconds:g} s")
        with suppress(EOFError):
            result: Result | InputError = receiver.recv()
            if isinstance(result, InputError):
                raise result
            return result
        child.join()
        status = child.exitcode or 0
        raise InputError(f"the check crashed: {signal.strsignal(-status) if status < 0 else f'status {status}'}")
    finally:
        child.kill()
        child.join()
        receiver.close()


def _report(check: Callable[[], object], sender: Connection) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        sender.send(check())
    except Exception as error:
        text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        sender.send(InputError(" ".join(text.split())))
