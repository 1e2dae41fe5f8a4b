"""The supplement's figures, the table of numbers, and a page that has both."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from envqa_research.stats import charts
from envqa_research.stats.counts import PAIRS, TOP, Counts, ranked

WORDS_IN_CLOUD = 100
LONGEST_QUESTION = 60  # words; longer ones share a bar

_COLOUR_OF_ACTION = {action: colour for pair, colour in zip(PAIRS, charts.PALETTE, strict=False) for action in pair}


def figures(counts: Counts, types: Sequence[str]) -> dict[str, str]:
    """SVG by name. A figure with nothing in it is left out. `types` are the suite's types of question."""
    drawn = {}
    by_action = {event: _COLOUR_OF_ACTION.get(action, charts.BLUE) for event, action in counts.action_of.items()}
    for name, colours in (("events", by_action), ("objects", {}), ("actions", _COLOUR_OF_ACTION)):
        if found := getattr(counts, name):
            drawn[name] = charts.bars(_title(name, len(found)), ranked(found)[:TOP], colours)
    if counts.answers:
        drawn["question-lengths"] = charts.bars("Questions by their length in words", _lengths(counts))
        drawn["answers"] = charts.bars(_title("answers", len(counts.answers)), ranked(counts.answers)[:TOP])
        if counts.answer_words:
            drawn["answer-words"] = charts.cloud("Words in answers", ranked(counts.answer_words)[:WORDS_IN_CLOUD])
        by_kind = dict(sorted(counts.question_types.items()))
        drawn["question-types"] = charts.grid("Types of question by kind of video", by_kind, types)
    return drawn


def headline(numbers: Mapping[str, Any]) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in numbers["kinds"].items())
    length = f", of {numbers['mean_question_length']:.1f} words on average" if numbers["questions"] else ""
    return f"Videos: {numbers['videos']:,}{f' ({kinds})' * bool(kinds)}. Questions: {numbers['questions']:,}{length}."


def table(numbers: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """The first row is the heading."""
    rows: list[tuple[str, ...]] = [("", "Total", "Distinct", "Evenness", f"1st / {TOP}th", "Most frequent")]
    for name in ("events", "objects", "actions", "answers"):
        if (found := numbers[name])["total"]:
            even = "" if found["evenness"] is None else f"{found['evenness']:.3f}"
            ratio = f"{found['top_ratio']:.1f}" if found["distinct"] >= TOP else ""
            first, count = next(iter(found["counts"].items()))
            most = f"{' '.join(first.split()):.40} ({count / found['total']:.1%})"
            rows.append((name.title(), f"{found['total']:,}", f"{found['distinct']:,}", even, ratio, most))
    return rows


def pairs_line(numbers: Mapping[str, Any]) -> str:
    if numbers["unpaired_share"] is None:
        return ""
    pairs = "; ".join(", ".join(f"{action} {count:,}" for action, count in pair.items()) for pair in numbers["pairs"])
    return f"Opposites: {pairs}. Object by object, {numbers['unpaired_share']:.1%} of these events are unpaired."


def page(title: str, numbers: Mapping[str, Any], drawn: Mapping[str, str]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("stats.html.j2")
    lines = {"headline": headline(numbers), "pairs": pairs_line(numbers)}
    return template.render(title=title, rows=table(numbers), figures=drawn.values(), **lines)


def _title(name: str, distinct: int) -> str:
    return f"The {TOP} most frequent of {distinct:,} {name}" if distinct > TOP else name.title()


def _lengths(counts: Counts) -> list[tuple[str, int]]:
    lengths = counts.question_lengths
    shown = range(min(lengths), min(max(lengths), LONGEST_QUESTION) + 1)
    longer = sum(count for length, count in lengths.items() if length > LONGEST_QUESTION)
    return [(str(length), lengths[length]) for length in shown] + [("more", longer)] * bool(longer)
