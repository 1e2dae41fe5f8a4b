"""Which columns tell how a step went. One that may, and cannot be read, stops the file."""

import re
from typing import NamedTuple

from envqa.io.logs.headings import TIME_OR_FLAG, read_heading, same_heading, words_of
from envqa.io.logs.hints import option
from envqa.io.logs.outcome_words import Says, cell_says, flag, word_says
from envqa.io.logs.settings import OUTCOME_COLUMNS, ColumnMap
from envqa.io.logs.survey import Survey, Values
from envqa.io.logs.text import quoted
from envqa.records import InputError

# Best first, both the kinds and their names.
_NAMES = {
    "outcome": "outcome result status state conclusion verdict",
    "success": "success succeeded successful ok passed",
    "complete": "complete completed finished ended done",
    "failed": "failed fail aborted timedout",
    "cancelled": "cancelled canceled",
    "event": "event eventtype phase transition lifecycle",
    "exit": "exitcode returncode exitstatus retcode rc",
    "error": "failurereason error errormessage errormsg errortext errors err exception failure fault failreason "
    "errorreason abortreason errorcode errcode faultcode errno",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_RANKS = {name: rank for rank, name in enumerate(_KINDS)}
_ALWAYS_READ = ("outcome", "result", "status", "success", "succeeded")
_STATING = ("outcome", "success", "complete", "event")
# Words that leave a heading about the step itself, as `battery_status` and `episode_success` are not.
_OF_THE_STEP = {"is", "has", "was", "job", "step", "action", "goal", "final", "result", "outcome", "status", "data"}
_HINT = re.compile(
    r"\b(?:outcomes?|results?|status|state|succe\w+|ok|complet\w+|fail\w*|err|errors?|faults?|abort\w*|cancel\w*"
    r"|verdict|exit|delivered|reached|arrived|achieved|verified|^(?:code|timeout|res|ret|retval)$"
    r"|ergebnis|zustand|erfolg\w*|fehler\w*|r[eé]sulta\w+|statut|[eé]tat|erreur|estado|esito|stato|errore"
    r"|статус|результат|ошибка|結果|结果|状態|状态|결과|상태)\b"
)
_MODE = re.compile(
    r"(?!fail|abort|cancel|miss|pend)\w+ing|idle|docked|undocked|charged|full|busy|ready|standby|auto\w*|manual|teleop"
    r"|online|on|off|open|closed|normal|(?!NG|KO|NO)(?-i:[A-Z]{2})",  # the last is a state of the US
    re.IGNORECASE,
)
_GOOD = {Says.SUCCEEDED, Says.COMPLETED}
_BAD = {Says.FAILED, Says.CANCELLED}


class OutcomeColumns(NamedTuple):
    kinds: dict[str, str]  # by heading, best first
    not_times: list[str]  # headings such as `finished`, where they hold no end
    doubtful: list[str]  # unread, which matters only in a row that the others leave open
    spell_success: bool  # so that an empty cell is not their way to say it
    none: bool  # the user says that there is no outcome


def outcome_columns(survey: Survey, mapped: ColumnMap) -> OutcomeColumns:
    """Raises InputError if a success would be assumed beside a column that may say otherwise."""
    named = {own: name for name, wanted in mapped for own in survey.values if same_heading(own, wanted)}
    free = {own: survey.values[own] for own in survey.headings if own in survey.values and own not in named}
    free = {own: values for own, values in free.items() if values.filled}
    not_times = [own for own in free if read_heading(own).name in TIME_OR_FLAG and not _are_times(own, free[own])]
    free = {own: values for own, values in free.items() if own in not_times or "end" not in survey.headings[own]}

    kinds = {own: name for own, name in named.items() if name in OUTCOME_COLUMNS}
    usual = _usual_kinds(free, survey)
    is_settled = any(name in ("outcome", "success", "failed") for name, _ in mapped)
    absent = {name for name, wanted in mapped if not wanted}
    kinds |= {
        own: kind
        for own, kind in usual.items()
        if kind not in absent and (not is_settled or kind in ("error", "event"))
    }
    said = {cell_says(kind, text) for own, kind in kinds.items() for text in survey.values[own].counts}
    doubtful = [] if is_settled else [own for own in free if own not in usual and _may_tell(own, free[own])]
    if Says.SUCCEEDED not in said and not (Says.COMPLETED in said and said & _BAD):
        for own in doubtful:
            if not said & {Says.COMPLETED, *_BAD} or _words(free[own]) & _BAD:
                raise _refusal(own, free[own])
    for own in doubtful if not said & _BAD else ():  # a column that only ever says "ok" may be about something else
        if _words(free[own]) & _BAD:
            raise _refusal(own, free[own])
    return OutcomeColumns(kinds, not_times, doubtful, bool(said & _GOOD), "outcome" in absent)


def _usual_kinds(free: dict[str, Values], survey: Survey) -> dict[str, str]:
    names = {own: _name(own) for own in free}
    if any(read_heading(own).name == "reward" for own in survey.headings):  # where `done` marks an episode's last step
        names = {own: name for own, name in names.items() if name != "done"}
    ranked = sorted((own for own in names if names[own] in _KINDS), key=lambda own: _RANKS[names[own]])
    fitting = {own for own in ranked if _fits(_KINDS[names[own]], free[own], survey.rows)}
    is_stated = any(_KINDS[names[own]] in _STATING and _says(_KINDS[names[own]], free[own]) & _GOOD for own in fitting)
    kinds = {}
    for own in ranked:
        kind = _KINDS[names[own]]
        is_read = read_heading(own).name in _ALWAYS_READ
        if own in fitting or (is_read and (not is_stated or (own == ranked[0] and _says(kind, free[own]) != {None}))):
            kinds[own] = kind
    marks = [own for own in free if own not in kinds and _says("event", free[own]) == {Says.STARTED, Says.ENDED}]
    return kinds | dict.fromkeys(marks, "event")


def _name(heading: str) -> str:
    """`result.status` and `job_status` are a `status`."""
    words = words_of(heading)
    while len(words) > 1 and words[0] in _OF_THE_STEP:
        words = words[1:]
    whole = read_heading(heading).name
    return whole if whole in _KINDS else "".join(words)


def _says(kind: str, values: Values) -> set[Says | None]:
    return {cell_says(kind, text) for text in values.counts}


def _words(values: Values) -> set[Says | None]:
    """Without yes and no, which any column may hold."""
    return {word_says(text) if flag(text) is None else None for text in values.counts}


def _fits(kind: str, values: Values, rows: int) -> bool:
    said = _says(kind, values)
    if kind in ("error", "exit"):
        is_measured = all(_is_number(text) for text in values.counts) and any(map(_is_fraction, values.counts))
        never_clear = values.filled == rows and Says.NO_ERROR not in said
        # Success is 1 to MoveIt, and 200 to HTTP.
        return not is_measured and not (never_clear and not values.counts.keys().isdisjoint(("1", "200")))
    if kind == "event":
        return bool(said & {Says.STARTED, Says.ENDED}) and (None not in said or len(said - {None}) > 1)
    if None not in said:
        return True
    known = sum(count for text, count in values.counts.items() if cell_says(kind, text))
    is_telling = any(cell_says(kind, text) in _GOOD and text != "OK" for text in values.counts)  # not Oklahoma
    return is_telling and 2 * known > values.filled and kind in ("outcome", "success")


def _may_tell(heading: str, values: Values) -> bool:
    said = _words(values)
    if values.alarm or said & _BAD:
        return True
    rest = [text for text in values.counts if not _MODE.fullmatch(text) and word_says(text) not in _GOOD]
    if not rest:
        return False
    if any(word_says(text) in _GOOD and len(text) > 2 and flag(text) is None for text in values.counts):
        return True
    name = " ".join(words_of(heading))
    if name == "timeout" and all(map(_is_number, rest)):
        return False
    if _name(heading) in _KINDS:
        return _name(heading) != "done" or not all(flag(text) is not None for text in rest)
    is_measured = all(map(_is_number, rest)) and any(map(_is_fraction, rest))
    return bool(_HINT.search(name)) and not is_measured


def _are_times(heading: str, values: Values) -> bool:
    if read_heading(heading).name == "completed":  # which may also be a count or a percentage
        return any(re.search(r"\d{9}|\d[:/-]\d", text) for text in values.counts)
    flags = sum(count for text, count in values.counts.items() if cell_says("complete", text))
    return flags < values.filled and not (2 * flags > values.filled and not any(map(_is_number, values.counts)))


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[+-]?\d*[.,]?\d+(?:[eE][+-]?\d+)?", text) is not None


def _is_fraction(text: str) -> bool:
    return re.search(r"[.,]\d*[1-9]", text) is not None


def _refusal(heading: str, values: Values) -> InputError:
    shown = ", ".join(map(quoted, list(dict.fromkeys(filter(None, (values.alarm, *values.counts))))[:3]))
    if all(flag(text) is not None for text in values.counts):
        cure = f"{option('success', heading)} or {option('failed', heading)}, whichever a yes or 1 means"
    elif _words(values) != {None}:
        cure = f"{option('outcome', heading)} if it does"
    else:
        cure = f"{option('outcome', heading)} for words such as failed, {option('error', heading)} if all but 0 fail"
    return InputError(
        f"the column {quoted(heading)} ({shown}) may tell how a step went; give {cure}, or else "
        f"{option('ignore', heading)} (--column outcome= says that no column does)"
    )
