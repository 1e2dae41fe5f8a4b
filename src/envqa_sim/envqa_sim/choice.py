"""Which simulator to run."""

from pathlib import Path

from envqa.records import InputError
from envqa_sim.interface import FRAME_SIZE, Simulator
from envqa_sim.thor.simulator import ThorSimulator

CHOICES = ("auto", "thor", "embedded")


def open_simulator(
    choice: str, scenes: Path | None, frame_size: int = FRAME_SIZE, *, depth: bool = False
) -> tuple[Simulator, str]:
    """The simulator, and a line that says which it is and why. Only the embedded one reads `scenes`."""
    if choice not in CHOICES:
        raise InputError(f"there is no simulator {choice!r}; choose one of {', '.join(CHOICES)}")
    if choice == "embedded":
        return _embedded(scenes, frame_size, depth), "using the embedded simulator, as asked"
    thor = ThorSimulator(frame_size, depth=depth)
    try:
        build = thor.start()
    except InputError as obstacle:
        if choice == "thor":
            raise
        return _embedded(scenes, frame_size, depth), f"using the embedded simulator, because {obstacle}"
    why = "as asked" if choice == "thor" else "because it is installed and started"
    return thor, f"using AI2-THOR, {why}: {build}"


def rooms_for_generated_scripts(simulator: Simulator) -> list[str] | None:
    """None stands for generated rooms, which AI2-THOR does not have."""
    return list(simulator.rooms) if isinstance(simulator, ThorSimulator) else None


def _embedded(scenes: Path | None, frame_size: int, depth: bool) -> Simulator:
    from envqa_sim.embedded.simulator import EmbeddedSimulator

    return EmbeddedSimulator(scenes, frame_size, depth=depth)
