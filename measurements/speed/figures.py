"""What a benchmark reports: a measurement, beside its baseline from the same run and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """Less is better. The target is either a `ratio` to the baseline or a `limit` in the figure's own unit."""

    work: str
    value: float
    unit: str
    baseline: float | None = None
    ratio: float | None = None  # the value may be so many times the baseline: 1 / 20 for "20 times faster"
    limit: float | None = None

    @property
    def met(self) -> bool:
        within_ratio = self.ratio is None or self.value <= self.ratio * self.baseline
        return within_ratio and (self.limit is None or self.value <= self.limit)

    def row(self) -> str:
        baseline = "" if self.baseline is None else self._amount(self.baseline)
        ratio = _times(self.value / self.baseline) if self.baseline and self.value else ""
        target = _times(self.ratio) if self.ratio else "" if self.limit is None else self._amount(self.limit)
        cells = (self.work, self._amount(self.value), baseline, ratio, target + ("" if self.met else ": **missed**"))
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        return f"{float(f'{round(value, 6):.3g}'):,g} {self.unit}".strip()


HEADING = "| Work | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|"


def _times(ratio: float) -> str:
    return f"{float(f'{ratio:.3g}'):,g}×" if ratio >= 1 else f"{1 / ratio:.3g}× faster"  # noqa: RUF001
