"""How well the log answerer answers the questions that people ask of a robot's bag the morning after.

The shifts are made up, and the questions are model-written and model-labelled: see tests/shifts/README.md.
The answerer is given the bag and the names of its places.

    python -m measurements.accuracy.shift_questions development [--show]
    python -m measurements.accuracy.shift_questions held_out
"""

import argparse
import hashlib
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path

import msgspec

import envqa
from measurements.shifts import write
from tests.shifts.judge import Case, Unknown, Verdict, YesNo, cases, judge

SPLITS = {"development": ("warehouse",), "held_out": ("field", "hospital")}
THAT_EVENING = datetime(2026, 3, 2, 22, tzinfo=timezone.utc)
NEXT_MORNING = datetime(2026, 3, 3, 8, tzinfo=timezone.utc)


def generated(name: str) -> Path:
    """The folder with the shift's bag and robot file, written once for each version of the generator."""
    digest = hashlib.sha256(" ".join(version(package) for package in ("numpy", "pillow", "rosbags")).encode())
    for source in sorted(Path(write.__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "shifts"
    folder = cache / f"{name}-{digest.hexdigest()[:16]}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch) / name
            write.write(name, partial)
            try:
                partial.rename(folder)
            except OSError:
                if not folder.exists():  # otherwise another run was quicker
                    raise
    return folder


def answers(name: str) -> Iterator[tuple[Case, envqa.Answer]]:
    folder = generated(name)
    with envqa.Memory() as memory:
        memory.import_files(folder / name, robot=folder / f"{name}.yaml")
        for number, case in enumerate(cases(name)):
            now = THAT_EVENING if re.search(r"\btoday\b", case.question, re.IGNORECASE) else NEXT_MORNING
            yield case, memory.ask(case.question, now=now, conversation=f"question-{number}", answerer="log")


def row(title: str, verdicts: list[Verdict]) -> str:
    counts = Counter(verdicts)
    cells = (f"{verdict} {counts[verdict]:3} ({counts[verdict] / len(verdicts):4.0%})" for verdict in Verdict)
    return f"{title:<16}{len(verdicts):4} questions   {'   '.join(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", choices=SPLITS)
    parser.add_argument("--show", action="store_true", help="list the misses (development only)")
    arguments = parser.parse_args()
    if arguments.show and arguments.split == "held_out":
        parser.error("--show is for development only: held-out questions that have been read are no longer held out")
    os.environ["TZ"] = "UTC"  # the questions' times of day
    time.tzset()

    names = SPLITS[arguments.split]
    results = [(name, case, answer, judge(case.expect, answer)) for name in names for case, answer in answers(name)]
    groups: dict[str, list[Verdict]] = {name: [] for name in names}
    for name, case, answer, verdict in results:
        groups[name].append(verdict)
        groups.setdefault(f"  {case.expect.__struct_config__.tag}", []).append(verdict)
        if arguments.show and verdict is not Verdict.RIGHT:
            print(f"{verdict}: {case.question}\n  expected {msgspec.json.encode(case.expect).decode()}")
            print(f"  {answer.status} [{answer.answer}] {answer.sentence}")
    for title, verdicts in groups.items():
        print(row(title, verdicts))
    print(row("all", [verdict for *_, verdict in results]))
    expected = [case.expect for _, case, _, _ in results]
    yes = sum(isinstance(expect, YesNo) and expect.value for expect in expected)
    unknown = sum(isinstance(expect, Unknown) for expect in expected)
    print(f"Blind baselines: always yes gets {yes} right, and always unknown {unknown}.")


if __name__ == "__main__":
    main()
