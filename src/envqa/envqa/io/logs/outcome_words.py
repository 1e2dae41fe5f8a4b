"""What one cell says about how a step went."""

import re
from enum import Enum, auto
from functools import lru_cache

from envqa.io.logs.fields import plain_name, plain_text


class Says(Enum):
    SUCCEEDED = auto()
    COMPLETED = auto()  # a success, unless another column knows better
    FAILED = auto()
    CANCELLED = auto()
    STARTED = auto()
    RUNNING = auto()
    ENDED = auto()  # and no more than that
    UNKNOWN = auto()
    ERROR = auto()  # which the step may have got over
    NO_ERROR = auto()


_SPELLINGS = {
    Says.SUCCEEDED: "succeeded success successful succeed ok okay pass passed true yes y ✓ ✔",
    Says.COMPLETED: "done complete completed finished",
    Says.FAILED: "failed fail failure error errored fault faulted crashed stuck aborted abort timeout timedout "
    "unsuccessful incomplete rejected false no n ✗ ✘",
    Says.CANCELLED: "cancelled canceled cancel preempted interrupted stopped halted skipped killed",
    Says.STARTED: "started start starting begin began begun",
    Says.RUNNING: "running active executing inprogress ongoing progress feedback",
    Says.ENDED: "end ended finish stop",
    Says.UNKNOWN: "unknown ?",
}
_WORDS = {word: says for says, words in _SPELLINGS.items() for word in words.split()}
_FLAGS = dict.fromkeys(("1", "true", "t", "yes", "y", "✓", "✔"), True)
_FLAGS |= dict.fromkeys(("0", "false", "f", "no", "n", "✗", "✘"), False)
_NO_ERROR = re.compile(
    r"(?:err(?:or)?|e)?(?:0+|0x0+|none|nil|ok)|no(?:error|fault|failure)s?(?:found|reported|detected|occurred)?|\[\]|\{\}|"
)


@lru_cache(maxsize=4096)
def _word(text: str) -> str:
    text = re.sub(r"(?<=\d)[.,]0+$", "", plain_name(plain_text(text, "outcome")).lower())
    return re.sub(
        r"^(?:(?:goal|task|job|mission|action|step)?(?:status|state)?)(?=.)", "", re.sub(r"[\s_.!-]", "", text)
    )


def flag(text: str) -> bool | None:
    return None if re.match(r"-\d|\d*\.\d*[1-9]", text) else _FLAGS.get(_word(text))


def word_says(text: str) -> Says | None:
    """0 and 1 say nothing here: as a status, 0 is success to one program and failure to the next."""
    return _WORDS.get(_word(text))


@lru_cache(maxsize=4096)
def cell_says(kind: str, text: str) -> Says | None:
    """None if the text means nothing in a column of that kind."""
    is_set, word = flag(text), word_says(text)
    if kind in ("error", "exit"):
        is_fine = word in (Says.SUCCEEDED, Says.COMPLETED) or _NO_ERROR.fullmatch(_word(text))
        if is_set is False or (is_fine and not is_set):
            return Says.NO_ERROR
        return Says.FAILED if kind == "exit" else Says.ERROR
    if kind in ("failed", "cancelled"):
        if is_set is None:
            return None if word in (Says.SUCCEEDED, Says.COMPLETED) else word
        return Says[kind.upper()] if is_set else Says.NO_ERROR
    if kind in ("success", "complete") and is_set is not None:
        return (Says.SUCCEEDED if kind == "success" else Says.COMPLETED) if is_set else Says.FAILED
    return word
