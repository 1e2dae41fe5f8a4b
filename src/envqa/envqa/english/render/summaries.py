"""A summary in a few sentences, however much happened."""

from collections.abc import Iterable

from envqa.english.lexicon.words import gerund
from envqa.english.render import incidents
from envqa.english.render.phrasing import counted, joined, moment, times, verb_of
from envqa.query.results import Result, end_of, start_of
from envqa.query.senses import Senses
from envqa.records import Outcome
from envqa.records.stamps import has_date


def summary_sentences(result: Result, senses: Senses, now: int) -> str:
    """Incidents come first."""
    counts = [(name, count) for of, name, count in result.rows if of == "incident"]
    if not counts:
        return _work(result, senses, now, is_clean=True)
    some = f" Here are {len(result.related)} of them." * (sum(count for _, count in counts) > len(result.related))
    lead = f"I had {incidents.by_kind(counts)}.{some} {incidents.listed(result.related, senses, now)}"
    return f"{lead} {_work(result, senses, now, is_clean=False)}" if result.evidence else lead


def _work(result: Result, senses: Senses, now: int, *, is_clean: bool) -> str:
    outcomes, actions, tasks = (
        {name: n for of, name, n in result.rows if of == kind} for kind in ("outcome", "action", "task")
    )
    runs, done, failed = tasks.pop(None), outcomes[Outcome.SUCCEEDED], outcomes.get(Outcome.FAILED)
    unknown, cancelled = outcomes[Outcome.UNKNOWN], outcomes[Outcome.CANCELLED]
    lead = (
        "The task was" if runs == 1 else "The tasks were" if sum(tasks.values()) == runs else "The commonest tasks were"
    )
    steps = joined([f"{gerund(verb_of(senses[action]))} ({count:,})" for action, count in actions.items()])
    stretch = _stretch(start_of(result.evidence[0]), end_of(result.evidence[-1]), now)
    did = f"did {counted(done, 'step')}" if done else "completed nothing"
    parts = (
        f"I {did}{f' in {runs:,} tasks' * (runs > 1)}{stretch}.",
        tasks and f"{lead} {task_list(tasks.items())}.",
        steps and f"{'The' if sum(actions.values()) == done else 'The commonest'} steps were {steps}.",
        f"{counted(failed, 'attempt')} failed."
        if failed
        else "Nothing failed." * (is_clean and failed == 0 and not unknown),
        unknown and f"The outcome of {counted(unknown, 'attempt')} was not recorded.",
        cancelled and f"{cancelled:,} {'was' if cancelled == 1 else 'were'} cancelled.",
    )
    return " ".join(str(part) for part in parts if part)


def task_list(counts: Iterable[tuple[str, int]]) -> str:
    return joined([f'"{task[:80].removesuffix(".")}"' + f" ({times(count)})" * (count > 1) for task, count in counts])


def _stretch(since: int, until: int, now: int) -> str:
    first, last = (moment(stamp, now) for stamp in (since, until))
    if not (first and last):
        return ""
    (day, _, start), (last_day, _, end) = first.rpartition("at "), last.rpartition("at ")
    if not has_date(since):
        return f" between {start.partition(' on')[0]} and {end}"
    if first == last:
        return f" {first}"
    if day == last_day:
        return f" {day or 'today '}between {start} and {end}"
    return f", starting {first} and ending {last_day or 'today '}at {end}"
