"""Workers as actors on a Ray cluster, of which this machine is a node."""

import logging
import math
import os
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

from envqa.records import InputError
from envqa.workers.job import GRACE, Session, WorkerDiedError

_CONNECTING = 5  # seconds
# Ray reads these when it is imported. They apply to this process, and not to the cluster.
_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Otherwise Ray aims a socket at a public DNS server to learn this machine's address, which its node already knows.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Otherwise a wrong address takes minutes to fail.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_CONNECTING),
    "RAY_gcs_server_request_timeout_seconds": str(3 * _CONNECTING),
}
os.environ.update(_ENVIRONMENT | dict(os.environ))

import ray  # noqa: E402


class Cluster:
    def __init__(self, address: str, count: int | None, uses_gpu: bool) -> None:
        self._connection = ExitStack()
        _connect(address)
        # Ray tells of deaths on standard output, which is for a command's results.
        self._connection.enter_context(redirect_stdout(sys.stderr))
        self._connection.callback(ray.shutdown)
        # Every worker needs a CPU, so the GPUs of a node that offers none are of no use.
        offers = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        gpus = int(sum(offer.get("GPU", 0) for offer in offers)) if uses_gpu else 0
        self.size = count or gpus or max(1, int(sum(offer["CPU"] for offer in offers)))
        # More workers than GPUs share them. Ray counts in ten-thousandths.
        share = math.floor(10_000 / math.ceil(self.size / gpus)) / 10_000 if gpus else 0
        self._actor = ray.remote(num_cpus=1, num_gpus=share)(EnvqaWorker)
        self._replies: dict[Any, Any] = {}  # what each busy worker owes
        self._farewells: dict[Any, Any] = {}

    def launch(self) -> Any:
        return self._actor.remote()

    def send(self, worker: Any, request: bytes) -> None:
        self._replies[worker] = worker.reply.remote(request)

    def wait(self, seconds: float) -> Any:
        ready, _ = ray.wait(list(self._replies.values()), timeout=seconds)
        return next((worker for worker, reply in self._replies.items() if reply in ready), None)

    def receive(self, worker: Any) -> bytes:
        try:
            return bytes(ray.get(self._replies.pop(worker)))
        except ray.exceptions.RayError as error:
            ray.kill(worker)  # it may only be out of reach
            raise WorkerDiedError(_cause(error)) from None

    def dismiss(self, worker: Any) -> None:
        self._farewells[worker] = worker.leave.remote()

    def close(self) -> None:
        with self._connection:
            for worker in self._replies:
                ray.kill(worker)
            # A reply fails once its worker is dead, and only then can the worker's drafts be cleared away.
            if owed := [*self._replies.values(), *self._farewells.values()]:
                ray.wait(owed, num_returns=len(owed), timeout=GRACE)


class EnvqaWorker(Session):
    """Ray shows this name in lists of processes."""

    def leave(self) -> None:
        self.close()
        ray.actor.exit_actor()


def _connect(address: str) -> None:
    parts = re.fullmatch(r"(?:\[([\w:.%]+)\]|([\w.-]+)):(\d{1,5})", address, re.ASCII)
    if not parts or int(parts[3]) > 65535:
        raise InputError(f"{address!r} is not the address of a Ray cluster's head, such as 10.0.0.1:6379")
    try:
        socket.create_connection((parts[1] or parts[2], int(parts[3])), _CONNECTING).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{address}: no Ray cluster answers there ({error})") from None
    try:
        with _without_standard_error():
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        cause = str(error.__cause__ or error)
        if "No node info found" in cause:
            raise InputError(f"{address}: this machine is not a node; run: ray start --address {address}") from None
        words = (cause.strip().splitlines()[-1] if "Traceback" in cause else cause).split()
        raise InputError(f"{address}: cannot join a Ray cluster there ({' '.join(words)})") from None


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """Until it has a cluster's log files, Ray's C++ writes there, and its exception then says the same."""
    with open(os.dup(2), "wb") as kept, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 2)


def _cause(error: Exception) -> str:
    """Ray explains at length. The last line names the exception, if there was one."""
    if isinstance(error, ray.exceptions.OutOfMemoryError):
        return "killed for lack of memory"
    last = str(error).strip().splitlines()[-1]
    return "killed or crashed" if "SYSTEM_ERROR" in last else last.partition(". ")[0]
