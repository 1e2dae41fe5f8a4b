"""A question about something that only the log tells of: "did the filter clog?", "when was a pallet lifted?".

Only a line can be found this way. That none has those words is no reason to say no.
"""

import re

from envqa.english.lexicon.words import split_words, word_set
from envqa.english.parse.log_search import COMPLAINTS, Search, stem, without_tail
from envqa.english.parse.roster import Roster
from envqa.query.sources import LogLines

_OPENINGS = {
    r"how (?:many times|often|many)": "how many warnings",
    r"when|(?:at )?what time": "when was the last warning",
    r"did|was|were|has|have": "were there any warnings",
    r"why|what happened (?:to|with)": "list all warnings",
}
_PROBLEMS = re.compile(
    r"(?:(?:was|were) there |did you have )?(?:any|an?) (?:problem|issue|trouble)s? with (?:the |your )?(\w+)"
)
_A_REASON = re.compile(r": | because | due to ")
_SMALL = word_set(
    "you it its your the a an any ever there get got been robot at all point some to did was were has have"
)
# A line with one of these may say that the thing did not happen, or only that it was going to.
_DOUBT = re.compile(
    r"\b(no|not|never|cannot|can|could|unable|fail\w*|without|abort\w*|cancel\w*|skip\w*|refus\w*|reject\w*|denied|if"
    r"|will|would|should|may|wait\w*|try\w*|attempt\w*|request\w*|check\w*|time\w* ?out|until|before|avoid\w*|\w+n't"
    r"|going|about|false|0)\b"
)
_MOST_READ = 500


def logged_event(text: str, roster: Roster) -> Search | None:
    head, tail = without_tail(re.sub(r"n't\b", " not", text.lower().strip(" ?.!")))
    if found := _PROBLEMS.fullmatch(head):
        part = stem(found[1])
        if any(part in f"{note.source} {note.text}".lower() for note in roster.lines(_MOST_READ, levels=COMPLAINTS)):
            complaints = LogLines(COMPLAINTS, words=frozenset({part}))
            return Search(
                f"were there any warnings {tail}", complaints, asks_node=False, is_ranked=False, is_plain=False
            )
    for opening, question in _OPENINGS.items():
        if found := re.match(rf"(?:{opening}) ", head):
            stems = [stem(word) for word in split_words(head[found.end() :]) if word not in _SMALL]
            lines = _lines(stems, head, roster) if len(stems) > 1 else None
            return Search(f"{question} {tail}", lines, False, False, False) if lines else None
    return None


def _lines(stems: list[str], head: str, roster: Roster) -> LogLines | None:
    """Some line has all the words, and every such line says that it was so."""
    notes = (note for each in stems for note in roster.lines(_MOST_READ, words=[each]))
    found = {(f"{note.source} {note.text}".lower(), note.text.lower()) for note in notes}
    found = {(whole, text) for whole, text in found if all(each in whole for each in stems)}
    # `lift_controller` also has the word when it says "Pallet lowered".
    in_names = {each for each in stems if len({each in text for _, text in found}) > 1}
    found = {(whole, text) for whole, text in found if all(each in text for each in in_names)}
    if (
        len(in_names) > 1
        or not found
        or not all(_has(whole, text, stems) and _says(text, stems, head) for whole, text in found)
    ):
        return None
    return LogLines(containing=frozenset(in_names) or None, words=frozenset(stems) - in_names)


def _has(whole: str, text: str, stems: list[str]) -> bool:
    """As whole words. A node's name may give the subject, and no more."""
    words = re.findall(r"[^\W_]+", whole)
    endings = (rf"{re.escape(each)}{'' if each.isdecimal() else '[a-z]?e?[sd]?'}" for each in stems)
    is_spelled = all(any(re.fullmatch(pattern, word) for word in words) for pattern in endings)
    return is_spelled and sum(each in text for each in stems) >= max(len(stems) - 1, 2)


def _says(text: str, stems: list[str], head: str) -> bool:
    if head.startswith("what happened"):  # whatever it says is only quoted
        return True
    if head.startswith("why") and not _A_REASON.search(text):
        return False
    if re.match("how many (?!times)", head) and re.search(rf"\b{re.escape(stems[0])}e?s\b", text):
        return False  # one line may tell of several
    claim = _A_REASON.split(text)[0] if head.startswith("why") else text
    return ("not" not in stems or head.startswith("why")) and all(stem(w) in stems for w in _DOUBT.findall(claim))
