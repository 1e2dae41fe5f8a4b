"""A question about something that only the log tells of: "did the filter clog?", "when was a pallet lifted?".

Only a line can be found this way. That none has those words is no reason to say no.
"""

import re

from envqa.english.lexicon.words import split_words, word_set
from envqa.english.parse.log_search import Search, stem, without_tail
from envqa.english.parse.roster import Roster
from envqa.query.sources import LogLines

_OPENINGS = {
    "how many warnings": r"how (?:many times|often) (?:did|was|were|has|have)",
    "when was the last warning": r"(?:when|(?:at )?what time) (?:did|was|were)",
    "were there any warnings": r"did|was|were|has|have",
}
_SMALL = word_set("you it its your the a an any ever there get got been robot at all point some to")
# A line with one of these may say that the thing did not happen, or only that it was going to.
_DOUBT = re.compile(
    r"\b(no|not|never|cannot|can|could|unable|fail\w*|without|abort\w*|cancel\w*|skip\w*|refus\w*|reject\w*|denied|if"
    r"|will|would|should|may|wait\w*|try\w*|attempt\w*|request\w*|check\w*|time\w* ?out|until|before|avoid\w*|\w+n't"
    r"|going|about|false|0)\b"
)
_MOST_READ = 500


def logged_event(text: str, roster: Roster) -> Search | None:
    head, tail = without_tail(text.lower().strip(" ?.!"))
    for question, opening in _OPENINGS.items():
        if found := re.match(rf"(?:{opening}) ", head):
            said = [word for word in split_words(head[found.end() :]) if word not in _SMALL]
            lines = LogLines(words=frozenset(map(stem, said))) if len(said) > 1 else None
            if lines and _is_stated(said, roster):
                return Search(f"{question} {tail}", lines, asks_node=False, is_ranked=False, is_plain=False)
    return None


def _is_stated(said: list[str], roster: Roster) -> bool:
    """Some line has all the words, and every such line says that it was so."""
    stems = [stem(word) for word in said]
    lines = (
        (f"{note.source} {note.text}".lower(), note.text.lower())
        for each in stems
        for note in roster.lines_with(each, _MOST_READ)
    )
    found = {(whole, text) for whole, text in lines if all(each in whole for each in stems)}
    return bool(found) and all(_says(whole, text, stems) for whole, text in found)


def _says(whole: str, text: str, stems: list[str]) -> bool:
    words = re.findall(r"[^\W_]+", whole)
    is_spelled = all(any(re.fullmatch(rf"{re.escape(each)}\w?(e?[sd]?)", word) for word in words) for each in stems)
    in_text = sum(each in text for each in stems)  # a node's name may give the subject, and no more
    return is_spelled and in_text >= max(len(stems) - 1, 2) and all(stem(w) in stems for w in _DOUBT.findall(text))
