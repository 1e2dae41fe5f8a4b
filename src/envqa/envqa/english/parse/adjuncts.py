"""Parts that may be added to any question, and are taken out before its grammar is read."""

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import GUARDED, TIME_WORDS, Words, phrases, starts_with, trimmed
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.english.parse.query import Period, Thing, Total
from envqa.english.parse.slots import Slots

_EVERY = phrases("every time that, every time, each time, list every time")


def take_times(words: Words, now: int) -> tuple[Words, Period | None]:
    if TIME_WORDS.isdisjoint(words) and not any(word[0].isdigit() for word in words):
        return words, None
    from envqa.english.parse.periods import take_period  # the date library is slow to import

    words, period = take_period(words, now)
    return trimmed(words), period


def take_manner(words: Words) -> tuple[Words, Total | None, bool]:
    """ "In total", "on average" and "every time" may stand anywhere."""
    total, every, rest, at = None, False, [], 0
    while at < len(words):
        if " ".join(words[at : at + 2]) in ("in total", "on average"):
            total, at = Total(" ".join(words[at : at + 2])), at + 2
        elif phrase := next((phrase for phrase in _EVERY if starts_with(words, phrase, at)), None):
            rest += ["when"] if at == 0 else []
            every, at = True, at + len(phrase)
        else:
            rest.append(words[at])
            at += 1
    return trimmed(tuple(rest)), total, every


def take_exception(words: Words, read: Slots) -> tuple[Words, Thing | None]:
    at = words.index("except") if "except" in words else None
    if at == 0 and "," in words:
        rest, thing = words[words.index(",") + 1 :], read("thing", words[1 : words.index(",")])
    else:
        rest, thing = words[:at], read("thing", words[at + 1 :]) if at else None
    return (trimmed(rest), thing) if thing and (thing.names or thing.similar) else (words, None)


def after_lead_in(words: Words, read: Slots, lexicon: Lexicon) -> tuple[Words, Thing | None] | None:
    """Before a comma may stand the topic ("the mug, where is it?"), or small talk that names nothing."""
    if "," not in words:
        return None
    lead, rest = words[: words.index(",")], words[words.index(",") + 1 :]
    thing = read("thing", lead[lead[0] in ("about", "regarding") :])
    if thing and thing.names:
        return (rest, thing) if {"it", "them", "they"} & set(rest) else None
    names_something = any(lexicon.nouns.knows((word,)) or lexicon.verbs.is_recorded((word,)) for word in lead)
    is_condition = (
        lead[0] in PREPOSITION_WORDS or not (GUARDED | TIME_WORDS).isdisjoint(lead) or any(map(str.isdecimal, lead))
    )
    return None if names_something or is_condition else (rest, None)
