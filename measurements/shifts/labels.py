"""Checks the questions' labels against the generator, and names the lines that no longer agree with it.

python -m measurements.shifts.labels
"""

import math
import sys
from collections.abc import Iterator

from measurements.shifts.facts import fact
from measurements.shifts.shift import Shift
from measurements.shifts.write import SHIFTS
from tests.shifts.judge import FILES, Expectation, Number, Time, YesNo, cases


def agrees(shift: Shift, expect: Expectation) -> bool:
    if not isinstance(expect, YesNo | Number | Time) or not expect.fact:
        return True
    true = fact(shift, expect.fact)
    if isinstance(expect, YesNo):
        return bool(true) == expect.value
    if isinstance(expect, Time):
        return abs((expect.value - shift.start).total_seconds() - true) <= 0.51
    return math.isclose(abs(true) if expect.either_sign else true, expect.value, abs_tol=expect.tolerance / 10)


def disagreements() -> Iterator[str]:
    for name, make in SHIFTS.items():
        shift = make()
        for line, case in enumerate(cases(name), 1):
            if not agrees(shift, case.expect):
                yield f"{FILES[name]}:{line}"


if __name__ == "__main__":
    sys.exit("\n".join(disagreements()) or 0)
