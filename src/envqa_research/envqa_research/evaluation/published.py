"""The papers' own figures."""

from statistics import fmean
from typing import Any

from envqa_research.suites.suite import DECHANT, Suite

# Table 1 of DeChant, Akinola and Bauer (2022), in the order of the suite's types.
_DECHANT = {
    "paper, seen": (0.935, 0.969, 0.973, 0.993, 0.992, 0.983, 0.942, 0.944, 0.819),
    "paper, unseen": (0.900, 0.940, 0.885, 0.935, 0.969, 0.982, 0.847, 0.811, 0.477),
}
_ENV_QA = {"TSEA": 0.471, "CNN-LSTM": 0.381, "question only": 0.325}


def published(suite: Suite) -> dict[str, Any]:
    """`accuracy` maps the name of a result to its figures by type and overall, as far as they are known."""
    if suite is DECHANT:
        return {
            "note": "The paper's model saw frames alone, rendered by Unity, and other questions. "
            "Its narration BLEU is 93.6 in seen rooms and 77.5 in unseen ones.",
            "accuracy": {
                name: dict(zip(suite.types, column, strict=True)) | {"overall": fmean(column)}
                for name, column in _DECHANT.items()
            },
        }
    figures = ", ".join(f"{name} {100 * figure:.1f}" for name, figure in _ENV_QA.items())
    return {
        "note": f"Env-QA's overall figures, quoted second-hand, are {figures}. "
        "Those models saw Unity's frames of people's play, and the official questions.",
        "accuracy": {"TSEA": {"overall": _ENV_QA["TSEA"]}},
    }
