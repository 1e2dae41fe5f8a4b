"""The Unity player as a process that cannot outlive us."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# Kills its process group once its standard input closes, which happens however this process ends.
_GUARD = ("/bin/sh", "-c", "read -r _; kill -KILL 0")
_LOG_TAIL_BYTES = 2000


class PlayerProcess:
    """The player and whatever it starts, in a process group of their own."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, stdout=output, stderr=output, process_group=0)
            try:
                self.popen = subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    process_group=self._guard.pid,
                )
            except OSError:
                self._end_group()
                raise

    def death(self) -> str:
        """How the player ended, or nothing while it runs."""
        status = self.popen.poll()
        if status is None:
            return ""
        how = f"was killed by signal {-status} ({signal.strsignal(-status)})" if status < 0 else None
        return f"the player {how or f'exited with status {status}'}{self._last_words()}"

    def kill(self) -> None:
        self._end_group()
        self.popen.kill()  # in case it left the group
        self.popen.wait()

    def _end_group(self) -> None:
        if self._guard.returncode is None:  # until the guard is reaped, no other group can have its id
            with suppress(ProcessLookupError):
                os.killpg(self._guard.pid, signal.SIGKILL)
            self._guard.communicate()

    def _last_words(self) -> str:
        with suppress(OSError), self._log.open("rb") as log:
            log.seek(max(self._log_start, self._log.stat().st_size - _LOG_TAIL_BYTES))
            if lines := log.read().decode(errors="replace").strip().splitlines():
                return f"; {self._log} ends with {lines[-1].strip()[:200]!r}"
        return ""
