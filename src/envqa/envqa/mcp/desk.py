"""The one thread that opens the subject and works on it, so that the protocol never waits for either."""

import asyncio
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

from envqa.mcp.subjects import Subject
from envqa.records import InputError

PATIENCE_SECONDS = 45.0  # clients commonly give a call 60
_CLOSING_SECONDS = 1.0  # and a server 2 to exit

T = TypeVar("T")
Opener = Callable[[], AbstractContextManager[Subject]]


class Desk:
    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._thread = ThreadPoolExecutor(1, "subject")
        self._stack = ExitStack()
        self._opening: Future[Subject] | None = None
        self._since = 0.0

    def open(self) -> Future[Subject]:
        """Tries again after a failure, since an agent is often started before the robot is."""
        if self._opening is None or (self._opening.done() and self._opening.exception()):
            self._opening, self._since = self._thread.submit(self._open), time.monotonic()
        return self._opening

    async def run(self, job: Callable[[Subject], T]) -> T:
        opening = asyncio.wrap_future(self.open())
        try:
            subject = await asyncio.wait_for(asyncio.shield(opening), PATIENCE_SECONDS)
        except asyncio.TimeoutError:
            raise InputError(
                f"The recording is still being read, after {time.monotonic() - self._since:.0f} s. Make the same call "
                "again. To start at once next time, run `envqa import` on it, and serve that with --memory."
            ) from None
        return await asyncio.wrap_future(self._thread.submit(job, subject))

    def close(self) -> bool:
        """False if the thread is still at work."""
        closing = self._thread.submit(self._stack.close)
        self._thread.shutdown(wait=False)
        return bool(wait([closing], _CLOSING_SECONDS).done)

    def _open(self) -> Subject:
        try:
            return self._stack.enter_context(self._opener())
        except (InputError, OSError) as error:
            print(f"envqa mcp: {error}", file=sys.stderr)
            raise
