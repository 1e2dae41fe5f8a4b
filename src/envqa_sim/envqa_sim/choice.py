"""Which simulator to run."""

from pathlib import Path

from envqa.records import InputError
from envqa_sim.interface import FRAME_SIZE, Simulator
from envqa_sim.room_names import FLOOR_PLANS, is_unseen
from envqa_sim.thor.simulator import ThorSimulator

CHOICES = ("auto", "thor", "embedded")


def open_simulator(
    choice: str, scenes: Path | None, frame_size: int = FRAME_SIZE, *, depth: bool = False, vary: bool = False
) -> tuple[Simulator, str]:
    """The simulator, and a line that says which it is and why.

    Only the embedded one reads `scenes`. Its rooms always look as their seed says, and Unity's only with `vary`.
    """
    if choice not in CHOICES:
        raise InputError(f"there is no simulator {choice!r}; choose one of {', '.join(CHOICES)}")
    if choice == "embedded":
        return _embedded(scenes, frame_size, depth), "using the embedded simulator, as asked"
    thor = ThorSimulator(frame_size, depth=depth, vary=vary)
    try:
        build = thor.start()
    except InputError as obstacle:
        if choice == "thor":
            raise
        return _embedded(scenes, frame_size, depth), f"using the embedded simulator, because {obstacle}"
    why = "as asked" if choice == "thor" else "because it is installed and started"
    return thor, f"using AI2-THOR, {why}: {build}"


def rooms_for_generated_scripts(simulator: Simulator) -> list[str] | None:
    """Those that may be trained on. None stands for generated rooms, which AI2-THOR does not have."""
    if not isinstance(simulator, ThorSimulator):
        return None
    return [room for room in simulator.rooms if room in FLOOR_PLANS and not is_unseen(room)]


def _embedded(scenes: Path | None, frame_size: int, depth: bool) -> Simulator:
    from envqa_sim.embedded.simulator import EmbeddedSimulator

    return EmbeddedSimulator(scenes, frame_size, depth=depth)
