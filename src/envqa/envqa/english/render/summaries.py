"""A summary in a few sentences, however much happened."""

from collections.abc import Iterable

from envqa.english.lexicon.senses import Senses
from envqa.english.parse.results import Summary
from envqa.english.render.phrasing import activity, counted, joined, moment, times
from envqa.records.stamps import has_date


def summary_sentences(summary: Summary, senses: Senses, now: int) -> str:
    within = f" in {counted(summary.task_count, 'task')}" if summary.task_count > 1 else ""
    done = f"did {counted(summary.done, 'step')}" if summary.done else "completed nothing"
    parts = (
        f"I {done}{within}{_stretch(summary, now)}.",
        _tasks(summary),
        _actions(summary, senses),
        _failures(summary),
        f"The outcome of {counted(summary.unknown, 'attempt')} was not recorded." if summary.unknown else "",
        f"{summary.cancelled:,} {'was' if summary.cancelled == 1 else 'were'} cancelled." if summary.cancelled else "",
    )
    return " ".join(filter(None, parts))


def task_list(counts: Iterable[tuple[str, int]]) -> str:
    return joined([f'"{task[:80].removesuffix(".")}"' + f" ({times(count)})" * (count > 1) for task, count in counts])


def _failures(summary: Summary) -> str:
    if summary.failed:
        return f"{counted(summary.failed, 'attempt')} failed."
    return "" if summary.failed is None or summary.unknown else "Nothing failed."


def _stretch(summary: Summary, now: int) -> str:
    first, last = (moment(stamp, now) for stamp in (summary.first, summary.last))
    if not (first and last):
        return ""
    (day, _, start), (last_day, _, end) = first.rpartition("at "), last.rpartition("at ")
    if not has_date(summary.first):
        return f" between {start.partition(' on')[0]} and {end}"
    if first == last:
        return f" {first}"
    if day == last_day:
        return f" {day or 'today '}between {start} and {end}"
    return f", starting {first} and ending {last_day or 'today '}at {end}"


def _tasks(summary: Summary) -> str:
    if not summary.tasks:
        return ""
    is_all = sum(count for _, count in summary.tasks) == summary.task_count
    lead = "The task was" if summary.task_count == 1 else "The tasks were" if is_all else "The commonest tasks were"
    return f"{lead} {task_list(summary.tasks)}."


def _actions(summary: Summary, senses: Senses) -> str:
    actions = [f"{activity(senses[action])} ({count:,})" for action, count in summary.actions if action in senses]
    is_all = sum(count for _, count in summary.actions) == summary.done
    return f"{'The' if is_all else 'The commonest'} steps were {joined(actions)}." if actions else ""
