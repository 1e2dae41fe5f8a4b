"""From what was typed to words that keep units, signs and the spelling of topics."""

import re
from collections.abc import Callable, Collection

from envqa.english.lexicon.spelling import corrected
from envqa.english.lexicon.words import Words, split_name, split_words, trimmed

_SYMBOLS = tuple(
    (re.compile(pattern), f" {words} ")
    for pattern, words in (
        (r"(?<![a-z_/])m ?/ ?s(ec)?(\^?2|²)", "mpss"),
        (r"(?<![a-z_/])m ?/ ?s(ec)?\b", "mps"),
        (r"(?<![a-z_/])cm ?/ ?s\b", "cmps"),
        (r"(?<![a-z_/])km ?/ ?hr?\b", "kph"),
        (r"(?<![a-z_/])rad ?/ ?s\b", "radps"),
        (r"(°|(?<![a-z_/])deg) ?/ ?s\b", "degps"),
        ("%", "percent"),
        ("[°º]", "degrees"),
        (r"(?<![\w:-])[-\u2212](?=\.?\d)", "minus"),
        (">=?", "above"),
        ("<=?", "below"),
        (r"\bhalf an? (?=met)", "0.5"),
        (r"\ban? (?=met(er|re)\b)", "1"),
        (r"\bsat (?=idle|still|parked|there)", "stood"),
    )
)
_SPELLED = re.compile(r"((?<![\w/])/[a-z][\w/]*(?:\.[a-z]\w*)*|\b[a-z][a-z0-9]*(?:[_/.][a-z0-9]+)+)")
_OPENING = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|well|um|oh|sorry|robot(?= ,)|please|quick question|by the way|btw|also|but|just|,"
    r"|(?:can|could|would|will) you|(?:tell|show|give|remind) (?:me|us)|let me know|do you (?:know|remember|recall)"
    r"|i (?:had like|would like|want|need)(?: to know)?|i wonder|any idea|check|report|confirm) )+"
)
WORDS = frozenset(re.findall("[a-z]+", _OPENING.pattern + " ".join(words for _, words in _SYMBOLS)))


def tokens(text: str, is_known: Callable[[str], bool], known: Callable[[], Collection[str]]) -> Words:
    """The words of a name that was spelled out, as `/lift/max_height`, are in capitals, so that none is grammar."""
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text.lower())
    for pattern, plain in _SYMBOLS:
        text = pattern.sub(plain, text)
    words: list[str] = []
    for at, part in enumerate(_SPELLED.split(text)):
        if at % 2 and part not in ("a.m", "p.m"):
            words += map(str.upper, split_name(part))
        else:
            words += (corrected(word, is_known, known) for word in split_words(part))
    return trimmed(tuple(_OPENING.sub("", " ".join(words) + " ").split()))
