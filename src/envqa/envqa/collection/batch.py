"""Many scripts into a folder of bags, on several processes. A run that is interrupted resumes where it stopped."""

import fcntl
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

from envqa.collection.episode_ids import bag_name
from envqa.collection.recording import Tally, record_episode, tally_of_bag
from envqa.ingest.bag_writer import DRAFT_PREFIX
from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa.sim.choice import open_simulator
from envqa.sim.interface import Simulator
from envqa.sim.scripts.loading import Script

Result = tuple[Script, Tally | InputError]


@dataclass(frozen=True)
class SimulatorSettings:
    choice: str
    scenes: Path | None


def collect(simulator: Simulator, scripts: Sequence[Script], out: Path) -> Iterator[Result]:
    with _claimed(out):
        for script in scripts:
            yield script, _collect_one(simulator, script, out)


def collect_in_parallel(
    settings: SimulatorSettings, scripts: Sequence[Script], out: Path, workers: int
) -> Iterator[Result]:
    # Spawned, because an OpenGL context does not survive a fork.
    context = multiprocessing.get_context("spawn")
    with _claimed(out), ProcessPoolExecutor(workers, context, initializer=_start_worker) as pool:
        futures = {pool.submit(_collect_in_worker, settings, script, out): script for script in scripts}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BrokenProcessPool:
            raise InputError(f"{out}: a worker died, perhaps for lack of memory; the same command resumes") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _collect_one(simulator: Simulator, script: Script, out: Path) -> Tally | InputError:
    bag = out / bag_name(script.label)
    try:
        return tally_of_bag(bag) if bag.exists() else record_episode(simulator, script, bag)
    except MissingExtraError as error:
        raise InputError(str(error)) from None
    except InputError as error:
        return InputError(str(error))  # subclasses with other arguments cannot cross between processes
    except OSError:
        raise  # a full disk would fail every other script too
    except Exception as error:  # or every resumed run would stop at this script
        return InputError(f"a fault in envqa: {type(error).__name__}: {error}")


def _collect_in_worker(settings: SimulatorSettings, script: Script, out: Path) -> Tally | InputError:
    return _collect_one(_worker_simulator(settings), script, out)


@cache
def _worker_simulator(settings: SimulatorSettings) -> Simulator:
    simulator, _ = open_simulator(settings.choice, settings.scenes)
    Finalize(None, simulator.close, exitpriority=0)
    return simulator


def _start_worker() -> None:
    """Ctrl-C is for the parent to handle; and if the parent is killed, its workers go too."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """Locks the folder, after which any unfinished bag in it is a dead run's, and can go."""
    out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{out}: another `envqa collect` is writing there") from None
        for draft in out.glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(draft)
        yield
    finally:
        os.close(folder)
