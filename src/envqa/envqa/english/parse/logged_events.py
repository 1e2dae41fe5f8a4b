"""A question about something that only the log tells of: "did the filter clog?", "when was a pallet lifted?".

Only a line can be found this way. That none has those words is no reason to say no.
"""

import re
from collections.abc import Iterator
from itertools import islice, product

from msgspec.structs import replace

from envqa.english.lexicon.words import singular, split_words, word_set
from envqa.english.parse.log_search import COMPLAINTS, Search, stem, without_tail
from envqa.english.parse.roster import Roster
from envqa.query.sources import LogLines

_OPENINGS = {
    r"how (?:many times|often|many)": "how many warnings",
    r"when|(?:at )?what time": "when was the last warning",
    r"did|was|were|has|have": "were there any warnings",
    r"why|who|(?:(?:in|on|at|to) )?which|what happened (?:to|with)": "list all warnings",
}
_PROBLEMS = re.compile(
    r"(?:(?:was|were) there |did you have )?(?:any|an?) (?:problem|issue|trouble)s? with (?:the |your )?(\w+)"
)
_A_REASON = re.compile(r": | because | due to ")
_A_CIRCUMSTANCE = re.compile(r", | - | \(| (?:after|under|on an?|on \w+ \w+)\b")
_SMALL = word_set("""
    you it its your the a an any ever there get got been robot at all point some to did was were has have someone
    somebody anyone anybody eventually
""")
_BACK = ("recover", "reconnect", "restor", "regain", "reacquir")
_PHRASES = {r"(?:come|came) back(?: up| online)?(?! \w)": "recover", r"(?:drop|dropped|cut) out": "disconnect"}
# How else a log may put it.
_ALIKE = {
    "lose": ("lost",), "disconnect": ("lost",), "recover": _BACK, "reconnect": _BACK, "see": ("detect", "spot", "seen"),
    "saw": ("detect", "spot", "seen"), "seen": ("detect",), "spot": ("detect",), "spott": ("detect",),
    "notic": ("detect",), "find": ("found",), "send": ("sent",), "take": ("taken", "took"),
    "break": ("broke", "broken"), "leav": ("left",), "finish": ("complet",), "complet": ("finish",),
    "clog": ("block",), "block": ("clog",), "elevator": ("lift",), "lift": ("elevator",), "peopl": ("person",),
}  # fmt: skip
_OF_A_LINK = word_set("wifi network connection link signal fix")  # which is lost when it drops
_MOST_TRIED = 12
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
    for phrase, word in _PHRASES.items():
        head = re.sub(rf"\b{phrase}\b", word, head)
    for opening, question in _OPENINGS.items():
        if found := re.match(rf"(?:{opening}) ", head):
            words = [word for word in split_words(head[found.end() :]) if word not in _SMALL]
            words = words[:-1] if "which" in found[0] and words[-1:] in (["for"], ["in"]) else words
            is_a_warning = len(words) > 2 and words[-1] in ("warning", "warnings")
            ways = _spellings(words[:-1] if is_a_warning else words) if len(words) > 1 else ()
            if lines := next(filter(None, (_lines(stems, head, roster) for stems in ways)), None):
                lines = replace(lines, levels=COMPLAINTS) if is_a_warning else lines
                return Search(f"{question} {tail}", lines, False, False, False)
            return None
    return None


def _spellings(words: list[str]) -> Iterator[list[str]]:
    """The question's own words come first."""
    alike = _ALIKE if _OF_A_LINK.isdisjoint(words) else _ALIKE | {"drop": ("lost", "disconnect")}
    each = (
        dict.fromkeys((stem(word), stem(singular(word)), _undoubled(word), *alike.get(stem(word), ())))
        for word in words
    )
    return map(list, islice(product(*each), _MOST_TRIED))


def _undoubled(word: str) -> str:
    """ "Slipped" is of "slip"."""
    return re.sub(r"([bdgmnpt])\1(?:ed|ing)$", r"\1", word) if re.search(r"(.)\1(ed|ing)$", word) else stem(word)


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
        or not all(_has(whole, text, stems, head) and _says(text, stems, head) for whole, text in found)
    ):
        return None
    return LogLines(containing=frozenset(in_names) or None, words=frozenset(stems) - in_names)


def _has(whole: str, text: str, stems: list[str], head: str) -> bool:
    """As whole words. A node's name may give the subject, and no more."""
    words = re.findall(r"[^\W_]+", whole)
    ending = "[a-z]?(?:e?[sd]?|ing)" if head.startswith("why") else "[a-z]?e?[sd]?"  # "why" grants that it was done
    endings = (rf"{re.escape(each)}{'' if each.isdecimal() else ending}" for each in stems)
    is_spelled = all(any(re.fullmatch(pattern, word) for word in words) for pattern in endings)
    return is_spelled and sum(each in text for each in stems) >= max(len(stems) - 1, 2)


def _says(text: str, stems: list[str], head: str) -> bool:
    if head.startswith("what happened"):  # whatever it says is only quoted
        return True
    if head.startswith("why") and not (_A_REASON.search(text) or _A_CIRCUMSTANCE.search(text)):
        return False
    if head.startswith("who") and not re.search(r"ed by \w", text):
        return False
    if "which" in head.split()[:2] and not re.search(rf"\b{re.escape(stems[0])}e? #?(?:[a-z]?\d+|[a-z])\b", text):
        return False  # the line must give its number or its letter
    if re.match("how many (?!times)", head) and re.search(rf"\b{re.escape(stems[0])}e?s\b", text):
        return False  # one line may tell of several
    claim = _A_REASON.split(text)[0] if head.startswith("why") else text
    # In "lift is full, waiting for the next one", the doubt is not of the lift's being full.
    first, _, rest = claim.partition(", ")
    claim = first if len(rest.split()) > 2 and all(each in first for each in stems) else claim
    return ("not" not in stems or head.startswith("why")) and all(stem(w) in stems for w in _DOUBT.findall(claim))
