"""A job, and the part of a worker that is the same wherever it runs."""

import os
import pickle
import socket
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from envqa import __version__
from envqa.records import InputError

GRACE = 5.0  # seconds for a worker to close its session, before it is killed

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job(Generic[Item, Result]):
    """It is pickled on its way to a worker, as are items and results. Doing an item again must be harmless."""

    start: Callable[[], AbstractContextManager[Callable[[Item], Result]]]  # once a worker: loads what items need
    reads: Sequence[Path] = ()
    drafts: Path | None = None  # a new folder in the one that is written to: seeing it proves that one to be shared
    uses_gpu: bool = False
    # So that relative paths, and the code, mean to a worker what they mean here
    directory: Path = field(default_factory=Path.cwd, init=False)
    version: str = field(default=__version__, init=False)


@dataclass(frozen=True)
class Lost:
    """Stands for the result of an item that kills every worker which tries it."""

    why: str


class WorkerDiedError(Exception):
    """The message says how."""


class Backend(Protocol):
    """Carries requests to sessions, one at a time for each, and brings back their replies."""

    size: int  # how many workers to run

    def launch(self) -> object:
        """A new worker. Does not wait for it."""

    def send(self, worker: Any, request: bytes) -> None: ...

    def wait(self, seconds: float) -> object | None:
        """A worker that has replied or died, if one does in that time."""

    def receive(self, worker: Any) -> bytes:
        """Raises WorkerDiedError."""

    def dismiss(self, worker: Any) -> None:
        """Lets an idle worker close its session and end, which makes room for another. Does not wait for it."""

    def close(self) -> None:
        """Ends every worker, busy or not."""


class Session:
    """A worker's life. The first request is the job, and the others are items. A reply is a result and an error."""

    def __init__(self) -> None:
        self._loaded = ExitStack()
        self._do: Callable[[Any], Any] = self._start

    def reply(self, request: bytes) -> bytes:
        error: Exception
        try:
            return pickle.dumps((self._do(pickle.loads(request)), None))
        except InputError as refusal:
            error = InputError(str(refusal))  # a subclass with other arguments could not be unpickled
        except ImportError as missing:
            error = InputError(f"a worker on {socket.gethostname()} lacks a package ({missing})")
        except OSError as failure:
            error = (
                OSError(failure.errno, failure.strerror, failure.filename) if failure.errno else OSError(str(failure))
            )
        except Exception:
            error = RuntimeError(f"in a worker on {socket.gethostname()}:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))

    def close(self) -> None:
        self._loaded.close()

    def _start(self, job: Job[Any, Any]) -> None:
        me = f"a worker on {socket.gethostname()}"
        if job.version != __version__:
            raise InputError(f"{me} has envqa {__version__}, and this is {job.version}")
        with suppress(OSError):  # it need not be shared, if every path is absolute
            os.chdir(job.directory)
        unseen = next((path for path in job.reads if not os.access(path, os.F_OK)), None)
        if job.drafts and not os.access(job.drafts, os.W_OK):
            unseen = job.drafts.parent
        if unseen:
            raise InputError(f"{unseen}: {me} cannot see it; every machine needs it at the same path, as the same user")
        self._do = self._loaded.enter_context(job.start())
