"""The few log lines and steps that may tell of an incident, as the conditions of their partial indexes.

SQLite uses such an index only for a statement that repeats its condition word for word.
"""

from envqa.records.timeline import TROUBLE_WORDS


def _has_a_word(column: str) -> str:
    return "(" + " OR ".join(f"{column} LIKE '%{word}%'" for word in sorted(TROUBLE_WORDS)) + ")"


IN_LINE = _has_a_word("text")
IN_REASON = f"outcome != 'succeeded' AND {_has_a_word('reason')}"
IS_FAILURE = "outcome = 'failed' AND parent_id = ''"
ENDED = 'coalesce("end", start)'
