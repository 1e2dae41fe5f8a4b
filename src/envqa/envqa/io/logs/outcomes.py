"""How a row's step went, from all the columns that have a say."""

import re
from typing import Any, NamedTuple

from envqa.io.logs.columns import Row
from envqa.io.logs.fields import plain_text, text_of
from envqa.io.logs.hints import option
from envqa.io.logs.outcome_columns import OutcomeColumns
from envqa.io.logs.outcome_words import Says, cell_says, flag
from envqa.io.logs.text import quoted
from envqa.records import InputError, Outcome

_MOST_KNOWN = 200


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str
    carries_on: bool = False  # a running row that may only repeat an earlier one


class Verdicts:
    """Of one file, whose rows mostly say what an earlier one did."""

    def __init__(self, columns: OutcomeColumns) -> None:
        self._columns, self._headings, self._known = columns, (*columns.kinds, *columns.doubtful), dict[str, Verdict]()

    def of(self, row: Row, has_end: bool) -> Verdict:
        cells = row.others
        key = repr((has_end, row.fields.get("reason"), *map(cells.get, self._headings)))  # JSON has lists
        if (verdict := self._known.get(key)) is None:
            verdict = _verdict(cells, text_of(row.fields, "reason"), self._columns, has_end)
            if len(self._known) < _MOST_KNOWN:
                self._known[key] = verdict
        return verdict


def _verdict(others: dict[str, Any], reason: str, columns: OutcomeColumns, has_end: bool) -> Verdict:
    said: dict[Says, str] = {}  # with the heading that says it
    for heading, kind in columns.kinds.items():
        if heading not in others:
            continue
        text = _cell_text(others[heading], kind)
        says = cell_says(kind, text)
        if says is None:
            if said.keys() <= {Says.NO_ERROR, Says.ERROR}:
                raise _unknown_word(heading, text)
        elif kind == "event" and says in (Says.STARTED, Says.RUNNING):  # its `status: ok` is not the step's
            return Verdict(Outcome.RUNNING, reason, says is Says.RUNNING)
        else:
            said.setdefault(says, heading)
            if kind in ("error", "exit") and says is not Says.NO_ERROR:
                reason = reason or _error_reason(heading, text)
    if columns.none:
        return Verdict(Outcome.SUCCEEDED, reason)
    if clash := _clash(said):
        cells = " and ".join(f"{heading} is {_cell_text(others[heading], 'error')}" for heading in clash)
        return Verdict(Outcome.UNKNOWN, "; ".join(filter(None, (reason, f"the log disagrees: {cells}"))))
    if outcome := _stated(said):
        return Verdict(outcome, reason, Says.STARTED not in said)
    is_open = columns.spell_success and not has_end
    is_doubtful = any(heading in others for heading in columns.doubtful)
    if is_open or is_doubtful or (reason and Says.NO_ERROR not in said):
        return Verdict(Outcome.UNKNOWN, reason)
    return Verdict(Outcome.SUCCEEDED, reason)


def _clash(said: dict[Says, str]) -> tuple[str, ...]:
    if len(said) < 2:
        return ()
    if Says.SUCCEEDED in said:
        other = said.get(Says.FAILED) or said.get(Says.CANCELLED)
        return (said[Says.SUCCEEDED], other) if other else ()
    if said.keys() - {Says.NO_ERROR, Says.ENDED} == {Says.COMPLETED, Says.ERROR}:
        return said[Says.COMPLETED], said[Says.ERROR]
    return ()


def _stated(said: dict[Says, str]) -> Outcome | None:
    if Says.CANCELLED in said:  # which `success: false` leaves open
        return Outcome.CANCELLED
    # The best column decides whether the step is over, since `success: false` only says "not yet" of a running one.
    first = next(iter(said), None)
    if first in (Says.STARTED, Says.RUNNING):
        return Outcome.RUNNING
    if first is Says.UNKNOWN:
        return Outcome.UNKNOWN
    if Says.FAILED in said:
        return Outcome.FAILED
    if Says.SUCCEEDED in said or Says.COMPLETED in said:
        return Outcome.SUCCEEDED
    if Says.ERROR in said:
        return Outcome.FAILED
    return Outcome.UNKNOWN if Says.UNKNOWN in said else None


def _cell_text(value: Any, kind: str) -> str:
    if kind == "error" and isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        value = "; ".join(str(part) for part in parts if part)
    return plain_text(value, "outcome")


def _error_reason(heading: str, text: str) -> str:
    if re.fullmatch(r"-?\d+(?:\.0)?", text):
        return f"{plain_text(heading, 'heading').replace('_', ' ').lower()} {text.removesuffix('.0')}"
    return "" if flag(text) else text


def _unknown_word(heading: str, text: str) -> InputError:
    cure = f"{option('ignore', heading)} if the column holds none"
    if text.isdigit():
        cure = f"{option('success', heading)} if 1 is a success, {option('error', heading)} if 0 is, or {cure}"
    return InputError(
        f"the outcome {quoted(text)} is not one of {', '.join(Outcome)}, or a usual word for them; give {cure}"
    )
