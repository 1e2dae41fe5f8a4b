"""Many scripts into a folder of bags. A run that is interrupted resumes where it stopped."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from envqa.io.export.bag_writer import DRAFT_PREFIX
from envqa.records import InputError
from envqa.records.camera import NO_EXTRAS, Extras
from envqa.records.errors import MissingExtraError
from envqa.workers import Job, Lost, Workers
from envqa_research.datasets.staging import locked
from envqa_sim.choice import open_simulator
from envqa_sim.embedded.render.appearance import PLAIN
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.episode_ids import bag_name
from envqa_sim.interface import Simulator
from envqa_sim.recording import Counts, check_resumable, record_episode, tally_of_bag
from envqa_sim.scripts.alfred.replay import AlfredScript
from envqa_sim.scripts.loading import Script

Result = Counts | str  # or why the script could not be played


@contextmanager
def collecting(
    simulator: Simulator,
    scenes: Path | None,
    scripts: Sequence[Script],
    out: Path,
    workers: Workers,
    *,
    extras: Extras = NO_EXTRAS,
    vary: bool = False,
    look: str = PLAIN,
) -> Iterator[Iterator[Result]]:
    """A result for each script. Workers in other processes open simulators like this one, which is then closed."""
    is_unity = simulator.renderer == "unity"
    if is_unity and look != PLAIN:
        raise InputError(f"only the embedded simulator has the look {look!r}; add --sim embedded")
    if workers.in_this_process:
        own_simulator: Callable[[], Simulator] = lambda: simulator  # noqa: E731
    else:
        own_simulator = partial(_open, "thor" if is_unity else "embedded", scenes, extras.depth, vary)
        simulator.close()
    reads = [script.path for script in scripts if isinstance(script, AlfredScript)]
    reads += [scenes] if scenes and not is_unity else []
    with _claimed(out) as drafts:
        job = Job(partial(_collector, own_simulator, out, extras, look), reads, drafts, uses_gpu=is_unity)
        with workers.map(job, scripts) as results:
            yield (result.why if isinstance(result, Lost) else result for result in results)


def _open(choice: str, scenes: Path | None, depth: bool, vary: bool) -> Simulator:
    return open_simulator(choice, scenes, depth=depth, vary=vary)[0]


@contextmanager
def _collector(
    own_simulator: Callable[[], Simulator], out: Path, extras: Extras, look: str
) -> Iterator[Callable[[Script], Result]]:
    with closing(own_simulator()) as simulator:
        if isinstance(simulator, EmbeddedSimulator):
            simulator.look = look
        yield partial(_collect_one, simulator, out, extras)


def _collect_one(simulator: Simulator, out: Path, extras: Extras, script: Script) -> Result:
    bag = out / bag_name(script.label)
    try:
        if not bag.exists():
            return record_episode(simulator, script, bag, extras)
        check_resumable(bag, simulator.renderer, extras)
        return tally_of_bag(bag)
    except (MissingExtraError, OSError):
        raise  # a full disk, say, would fail every other script too
    except InputError as error:
        return str(error)
    except Exception as error:  # or every resumed run would stop at this script
        return f"a fault in envqa: {type(error).__name__}: {error}"


@contextmanager
def _claimed(out: Path) -> Iterator[Path]:
    """Locks the folder, so that any unfinished bag in it is a dead process's, and can go. Gives a new draft folder."""
    with locked(out, f"{out}: another `envqa collect` is writing there"):
        try:
            yield Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=out))
        finally:
            for draft in out.glob(f"{DRAFT_PREFIX}*"):
                shutil.rmtree(draft, ignore_errors=True)
