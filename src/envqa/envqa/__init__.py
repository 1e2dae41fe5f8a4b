"""Ask a ROS 2 robot what it did and saw.

The names in `__all__` are the Python interface (docs/python.md). The modules below this one are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Answerer",
    "Description",
    "Episode",
    "Evidence",
    "Frame",
    "Gap",
    "History",
    "Imported",
    "InputError",
    "Memory",
    "Outcome",
    "Pose",
    "Question",
    "Sighting",
    "Status",
    "Step",
]

if TYPE_CHECKING:
    from envqa.answering.history import History
    from envqa.answering.plugins import Answerer
    from envqa.api import Imported, Memory
    from envqa.engine.description import Description
    from envqa.records import Episode, Frame, InputError, Outcome, Pose, Sighting, Step
    from envqa.records.answers import Answer, Evidence, Gap, Question, Status
else:

    def __getattr__(name: str) -> object:
        """Every command imports this module, and `envqa --help` should not pay for the library."""
        if name not in __all__:
            raise AttributeError(f"module 'envqa' has no attribute {name!r}")
        homes = ("records", "records.answers", "answering.plugins", "api")  # the cheapest first
        modules = (import_module(f"envqa.{home}") for home in homes)
        globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
