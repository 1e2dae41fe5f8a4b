"""A `Summary`: a few rows, however much happened."""

from collections import Counter

from envqa.engine.selection import AnySelection
from envqa.query.base import Field
from envqa.query.results import Column, Result
from envqa.records import Outcome

_COMMONEST = 5
_COLUMNS = (Column("of", "text"), Column("name", "text"), Column("count", "count"))


def summarised(steps: AnySelection, tasks: AnySelection) -> Result:
    """The row of tasks that has no name is their total. The evidence is the first step and the last."""
    if not steps.latest():
        steps.require_coverage()
        return Result(columns=_COLUMNS)
    runs, named = Counter(tasks.tally(Field.TASK)), steps.timeline.vocabulary().tasks
    outcomes, done = Counter[Outcome](), Counter[str]()
    for (action, outcome), count in steps.attempts().items():
        outcomes[outcome] += count
        done[action] += count * (outcome is Outcome.SUCCEEDED)
    rows = (
        *((Field.OUTCOME, outcome, outcomes[outcome]) for outcome in Outcome),
        *((Field.ACTION, *pair) for pair in (+done).most_common(_COMMONEST)),
        *[(Field.TASK, *pair) for pair in runs.most_common() if pair[0] in named][:_COMMONEST],
        (Field.TASK, None, runs.total()),
    )
    return Result(
        columns=_COLUMNS, rows=rows, evidence=tuple(dict.fromkeys((*steps.iterate(False, 1), steps.latest()[0])))
    )
