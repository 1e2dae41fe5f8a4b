"""Parts that may be added to any question, and are taken out before its grammar is read."""

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import GUARDED, TIME_WORDS, Words, phrases, starts_with, trimmed
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.english.parse.slots import Slots
from envqa.english.parse.tree import RECURRING, NotUnderstoodError, Period, Request
from envqa.query.measures import Count, Duration, Share
from envqa.query.scope import Weekday

_DAYS = {str(day): [day] for day in Weekday} | {"weekday": list(Weekday)[:5], "weekend": list(Weekday)[5:]}
_WEEKDAYS = _DAYS | {f"{word}s": days for word, days in _DAYS.items()}
_PARTS_OF_DAYS = frozenset({"mornings", "afternoons", "evenings", "nights", "lunchtimes"})
_EVERY = phrases("every time that, every time, each time, list every time")
_OF_MANNER = frozenset({"total", "average", "time"})


def take_times(words: Words, now: int) -> tuple[Words, Period | None]:
    if TIME_WORDS.isdisjoint(words) and not any(word[0].isdigit() for word in words):
        return words, None
    from envqa.english.parse.periods import take_period  # the date library is slow to import

    words, period = take_period(words, now)
    return trimmed(words), period


def take_weekdays(words: Words) -> tuple[Words, frozenset[Weekday] | None]:
    """ "On Mondays and Fridays", "on a Sunday", "at weekends"."""
    if not _PARTS_OF_DAYS.isdisjoint(words):
        raise NotUnderstoodError(RECURRING)
    found = [
        at for at, word in enumerate(words) if word in _WEEKDAYS and (word[-1] == "s" or "a" in words[at - 1 : at])
    ]
    if not found:
        return words, None
    start, end = found[0], found[-1] + 1
    while words[start - 1 : start] in (("on",), ("at",), ("a",)):
        start -= 1
    if not {"and", "or", ",", "on", "at", "a", *_WEEKDAYS}.issuperset(words[start:end]):
        return words, None
    noun = ("days",) * (words[start - 1 : start] in (("many",), ("which",), ("what",)))  # "how many Mondays"
    return trimmed(words[:start] + noun + words[end:]), frozenset(day for at in found for day in _WEEKDAYS[words[at]])


def take_manner(words: Words) -> tuple[Words, str]:
    """ "In total", "on average" and "every time" may stand anywhere."""
    if _OF_MANNER.isdisjoint(words):
        return trimmed(words), ""
    manner, rest, at = "", [], 0
    while at < len(words):
        if " ".join(words[at : at + 2]) in ("in total", "on average"):
            manner, at = words[at + 1], at + 2
        elif phrase := next((phrase for phrase in _EVERY if starts_with(words, phrase, at)), None):
            rest += ["when"] if at == 0 else []
            manner, at = manner or "each", at + len(phrase)
        else:
            rest.append(words[at])
            at += 1
    return trimmed(tuple(rest)), manner


def in_manner(request: Request, manner: str) -> Request | None:
    """The mean of a count or a distance is over groups, which the question has yet to name."""
    wanted = request.wanted
    if manner == "each":
        return replace(request, every=True, wanted=Duration("each") if wanted == Duration() else wanted)
    if isinstance(wanted, Duration) and manner == "average":
        return replace(request, wanted=Duration("mean"), every=True, across="mean" if request.every else None)
    if isinstance(wanted, Share) or (manner == "total" and (isinstance(wanted, Count) or request.measure == "count")):
        return request
    if not request.is_aggregate or request.across:
        return None
    return replace(request, every=True) if manner == "total" else replace(request, across="mean")


def take_exception(words: Words, read: Slots) -> tuple[Words, Thing | None]:
    if "but" in words and words[words.index("but") + 1 :][:1] == ("not",) and words[0] in ("what", "which", "list"):
        rest, thing = take_exception((*words[: words.index("but")], "except", *words[words.index("but") + 2 :]), read)
        return (rest, thing) if thing else (words, None)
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
