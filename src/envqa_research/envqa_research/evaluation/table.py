"""A scorecard or a report as rows and notes, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from envqa.records.answers import Status

MAX_NAMED = 10  # failures of each kind; the JSON names them all
_COLUMNS = {
    "dechant": {
        "accuracy": "exact", "interval": "95% interval", "precision": "precision", "bleu": "BLEU",
        "baseline": "question only",
    },
    "envqa": {
        "accuracy": "official", "interval": "95% interval", "baseline": "question only",
        "strict": "strict", "strict_interval": "95% interval", "strict_baseline": "question only",
    },
}  # fmt: skip


def table_rows(card: Mapping[str, Any]) -> list[list[str]]:
    """The heading first, and the overall row last."""
    figures = _by_row(card)
    columns = [
        (title, {row: values.get(key) for row, values in figures.items()})
        for key, title in _COLUMNS[card["suite"]].items()
    ]
    if len(splits := card.get("splits", {})) > 1:
        columns += [
            (split, {row: values["accuracy"] for row, values in _by_row(part).items()})
            for split, part in splits.items()
        ]
    columns += [(f"{name}*", column) for name, column in card.get("published", {}).get("accuracy", {}).items()]
    columns = [(title, column) for title, column in columns if any(value is not None for value in column.values())]
    return [
        ["type", "n", *(title for title, _ in columns)],
        *([row, str(figures[row]["n"]), *(_cell(column.get(row)) for _, column in columns)] for row in figures),
    ]


def format_table(card: Mapping[str, Any]) -> str:
    rows = table_rows(card)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join((row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:]))).rstrip() for row in rows]
    rule = "-" * len(lines[0])
    return "\n".join((lines[0], rule, *lines[1:-1], rule, lines[-1]))


def format_report(report: Mapping[str, Any]) -> str:
    return "\n".join((headline(report), "", format_table(report), "", *notes(report), *failures(report)))


def headline(report: Mapping[str, Any]) -> str:
    rooms = ", ".join(f"{part['episodes']} in {split} rooms" for split, part in report["splits"].items())
    return (
        f"Answerer '{report['answerer']}', given {report['given']}: {report['overall']['n']} questions on "
        f"{report['episodes']} episodes ({rooms}). Frames: {', '.join(report['renderers'])}."
    )


def notes(report: Mapping[str, Any]) -> Iterator[str]:
    latency = report["latency_ms"]
    statuses = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in report["statuses"].items())
    mistaken = sum(wrong["status"] == Status.ANSWERED for wrong in report["wrong"])
    yield f"Questions: {statuses}; {len(report['wrong'])} not right, of which {mistaken} were answered wrongly."
    yield from step_notes(report)
    yield (
        f"Latency{' through /ask' if report['live'] else ''}: median {latency['median']:.1f} ms, "
        f"95th percentile {latency['p95']:.1f} ms, longest {latency['max']:.1f} ms."
    )
    yield f"The question-only baseline was fitted on {report['baseline_fitted_on']}."
    yield f"Published figures (*) were measured on other frames. {report['published']['note']}"
    if report["answerer"] == "log":
        yield "The log answerer's figures test its correctness. They are no result to set against the papers."
    elif "embedded" in report["renderers"]:
        yield "Frames from the embedded simulator are easier than Unity's."


def step_notes(card: Mapping[str, Any]) -> Iterator[str]:
    if steps := card.get("steps"):
        yield (
            f"Narrated steps: {steps['right']} right and in order, of {steps['told']} told and {steps['true']} true. "
            f"Precision {_cell(steps['precision'])}, recall {_cell(steps['recall'])}, F1 {_cell(steps['f1'])}."
        )


def failures(report: Mapping[str, Any]) -> Iterator[str]:
    """Each of them counts as wrong."""
    errors = [wrong for wrong in report["wrong"] if wrong["status"] == Status.ERROR]
    kinds = {
        "Unreadable bag": [bag["why"] for bag in report["unreadable_bags"]],
        "Never asked, and counted as wrong": [
            f"{count} questions on {episode or 'no video_id'}" for episode, count in report["never_asked"].items()
        ],
        "Failed, and counted as wrong": [f"{wrong['question_id']}: {wrong['sentence']}" for wrong in errors],
    }
    for title, lines in kinds.items():
        yield from (f"{title}: {line}" for line in lines[:MAX_NAMED])
        if len(lines) > MAX_NAMED:
            yield f"{title}: {len(lines) - MAX_NAMED} more, named in the JSON report"


def _by_row(card: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    return {**card["types"], "overall": card["overall"]}


def _cell(value: float | tuple[float, float] | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, float):
        return "-".join(map(_cell, value))
    return "99.9" if 0.999 < value < 1 else f"{100 * value:.1f}"  # 100.0 means that nothing was missed
