"""The Unity player as a process that cannot outlive us."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# Kills its process group once its standard input closes, which happens however this process ends.
_GUARD = ("/bin/sh", "-c", "read -r _; kill -KILL 0")
_LOG_TAIL_BYTES = 100_000
_LAST_LINES = 30
_PLAYER_LOG = "unity3d/Allen Institute for Artificial Intelligence/AI2-THOR/Player.log"
# A stack trace, or a table of memory use, often follows the line that tells the cause.
_TROUBLE = re.compile(r"error|exception|fail|fatal|unable|cannot|could not|no supported|not supported", re.IGNORECASE)
_NOISE = re.compile(r"#\d|at |\(Filename:|\[ALLOC_|Failed Allocations")


class PlayerProcess:
    """The player and whatever it starts, in a process group of their own."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        self._log = log
        self._player_log = Path(environment.get("XDG_CONFIG_HOME") or Path.home() / ".config") / _PLAYER_LOG
        self._player_log_before = _last_change(self._player_log)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._guard = subprocess.Popen(
                _GUARD, stdin=subprocess.PIPE, stdout=output, stderr=output, preexec_fn=os.setpgrp
            )
            try:
                self.popen = subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    preexec_fn=lambda: os.setpgid(0, self._guard.pid),  # `process_group` needs Python 3.11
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
        """Once Unity is running it writes to a log of its own, afresh each time. Before that, to standard output."""
        is_fresh = _last_change(self._player_log) != self._player_log_before
        return (_cause_in(self._player_log, 0) if is_fresh else "") or _cause_in(self._log, self._log_start)


def _last_change(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return None


def _cause_in(file: Path, start: int) -> str:
    with suppress(OSError), file.open("rb") as log:
        log.seek(max(start, file.stat().st_size - _LOG_TAIL_BYTES))
        lines = map(str.strip, log.read().decode(errors="replace").splitlines())
        if telling := [line for line in lines if line and not _NOISE.match(line)]:
            cause = next(filter(_TROUBLE.search, reversed(telling[-_LAST_LINES:])), telling[-1])
            return f"; {file} says {cause[:200]!r}"
    return ""
