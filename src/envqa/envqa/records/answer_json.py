"""An answer as JSON, with its times as people write them."""

from dataclasses import asdict, replace
from typing import Any

from envqa.records import stamps
from envqa.records.answers import Answer


def shown_rows(answer: Answer) -> list[list[Any]]:
    kinds = [kind for _, kind in answer.columns]
    return [
        [stamps.to_shown(c) if k == "time" and c is not None else c for c, k in zip(row, kinds, strict=True)]
        for row in answer.rows
    ]


def as_json(answer: Answer, with_rows: bool) -> dict[str, Any]:
    fields = asdict(replace(answer, rows=()))
    del fields["columns"], fields["rows"]
    if with_rows:
        fields |= {
            "columns": [{"name": name, "type": kind} for name, kind in answer.columns],
            "rows": shown_rows(answer),
        }
    for evidence in fields["evidence"]:
        evidence.update(start=stamps.to_shown(evidence["start"]), end=stamps.to_shown(evidence["end"]))
        if evidence["pose"]:
            del (
                evidence["pose"]["stamp"],
                evidence["pose"]["episode"],
                evidence["pose"]["run"],
                evidence["pose"]["source"],
            )
    for gap in fields["gaps"]:
        gap.update(start=stamps.to_shown(gap["start"]), end=stamps.to_shown(gap["end"]))
    return fields
