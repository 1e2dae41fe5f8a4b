"""A `Summary`: a few rows, however much happened."""

from collections import Counter

from envqa.engine.selection import AnySelection
from envqa.engine.sources.incidents.alarms import alarm_actions
from envqa.query.base import Field
from envqa.query.results import Column, Result, gravest
from envqa.query.sources import IncidentKind, Incidents, Steps, Tasks
from envqa.records import Outcome

# Failed steps are counted from the totals.
SUMMED_UP = (Steps(level="top"), Tasks(), Incidents(frozenset(IncidentKind) - {IncidentKind.FAILURE}))

_MOST_INCIDENTS = 10
_COMMONEST = 5
_COLUMNS = (Column("of", "text"), Column("name", "text"), Column("count", "count"))


def summarised(steps: AnySelection, tasks: AnySelection, incidents: AnySelection) -> Result:
    """The row of tasks that has no name is their total.

    The evidence is the first step and the last, and the gravest incidents are related.
    """
    found = list(incidents.iterate())
    mishaps = tuple(("incident", *pair) for pair in Counter(each.name for each in found).items())
    told = tuple(gravest(found, _MOST_INCIDENTS))
    if not steps.latest():
        if not found:
            steps.require_coverage()
        return Result(columns=_COLUMNS, rows=mishaps, related=told)
    alarms = alarm_actions(steps.context)
    runs, named = Counter(tasks.tally(Field.TASK)), steps.timeline.vocabulary().tasks
    outcomes, done = Counter[Outcome](), Counter[str]()
    for (action, outcome), count in steps.attempts().items():
        count *= action not in alarms
        outcomes[outcome] += count
        done[action] += count * (outcome is Outcome.SUCCEEDED)
    rows = (
        *mishaps,
        *((Field.OUTCOME, outcome, outcomes[outcome]) for outcome in Outcome),
        *((Field.ACTION, *pair) for pair in (+done).most_common(_COMMONEST)),
        *[(Field.TASK, *pair) for pair in runs.most_common() if pair[0] in named][:_COMMONEST],
        (Field.TASK, None, runs.total()),
    )
    ends = tuple(dict.fromkeys((*steps.iterate(False, 1), steps.latest()[0])))
    return Result(columns=_COLUMNS, rows=rows, evidence=ends, related=told)
