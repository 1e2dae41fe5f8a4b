"""The robot histories that the freely worded questions are about."""

import csv
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from envqa.records import Episode, Outcome, Pose, Record, Sighting, Step
from envqa.records.stamps import from_iso

HISTORIES = Path(__file__).parent / "histories"


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_history(name: str) -> Iterator[Record]:
    yield from _episodes_and_steps(HISTORIES / f"{name}.steps.jsonl")
    for number, row in enumerate(read_rows(HISTORIES / f"{name}.sightings.jsonl")):
        yield Sighting(
            id=f"sighting-{number}",
            stamp=from_iso(row["stamp"]),
            type=row["type"],
            place=row.get("place", ""),
            states=tuple(row.get("states", ())),
            attributes=tuple(row.get("attributes", ())),
            episode=row["episode"],
        )
    for row in csv.DictReader((HISTORIES / f"{name}.poses.csv").read_text(encoding="utf-8").splitlines()):
        yield Pose(stamp=from_iso(row["stamp"]), x=float(row["x"]), y=float(row["y"]), episode=row["episode"])


def _episodes_and_steps(path: Path) -> Iterator[Record]:
    for (episode, task), rows in groupby(read_rows(path), key=lambda row: (row["episode"], row["task"])):
        steps = [
            Step(
                id=f"{episode}/{number}",
                action=row["action"],
                args=tuple(row.get("args", ())),
                start=from_iso(row["start"]),
                end=from_iso(row["end"]) if "end" in row else None,
                outcome=Outcome(row["outcome"]),
                reason=row.get("reason", ""),
                episode=episode,
            )
            for number, row in enumerate(rows)
        ]
        yield Episode(id=episode, task=task, start=steps[0].start, end=steps[-1].end)
        yield from steps
