"""A second process for questions that read much of the memory, so that quick ones do not wait behind them.

A thread would not do: each of a quick question's many calls into SQLite would wait for the interpreter.
"""

import os
import pickle
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from envqa.answering.loading import ModelSettings
from envqa.answering.router import Postponed, Router
from envqa.english.lexicon.site import Site
from envqa.nodes.supervisor import module_command
from envqa.records import InputError
from envqa.store import Store

_NICENESS = 5


class LongQuestions:
    """For one thread. The process starts with the first such question, and ends when its input does."""

    def __init__(self, memory: Path, models: ModelSettings, site: Site) -> None:
        self._settings = memory, models, site
        self._process: subprocess.Popen[bytes] | None = None

    def consult(self, postponed: Postponed, due: float) -> Postponed:
        """`due` is by the monotonic clock. Raises TimeoutError, InputError."""
        if self._process is None or self._process.poll() is not None:
            command, pipe = module_command(__name__), subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump((self._settings, postponed), process.stdin)
            process.stdin.flush()
            is_ready = select.select([process.stdout], [], [], max(due - time.monotonic(), 0))[0]
            reply: Postponed | str | None = pickle.load(process.stdout) if is_ready else None
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.stop()
            raise InputError("The process for long questions ended, perhaps for lack of memory.") from None
        if reply is None:
            self.stop()  # or it would hold up the next
            raise TimeoutError
        if isinstance(reply, str):
            raise InputError(reply)
        return reply

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()


def main() -> None:
    os.nice(_NICENESS)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    router, memory = None, None
    with suppress(EOFError, BrokenPipeError):
        while True:
            (path, models, site), postponed = pickle.load(sys.stdin.buffer)
            reply: object
            try:
                router, memory = router or Router(models, site), memory or Store(path, writable=False)
                with memory.snapshot():
                    reply = router.consult_for_another(postponed, memory)
            except InputError as error:
                reply = str(error)
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main()
