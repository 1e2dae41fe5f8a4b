"""Words: splitting, inflecting, and the closed classes of English."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from envqa.records.points import POINT, point_name

Words = tuple[str, ...]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> tuple[Words, ...]:
    """From "pick up, grab"."""
    return tuple(tuple(phrase.split()) for phrase in text.split(",") if phrase.strip())


DETERMINERS = word_set("the a an any some your my our his her their its this that these those another")
AUXILIARIES = word_set("do does did have has had be is are was were am been being get got gets getting could can")
QUESTION_WORDS = word_set("what which when where why how who whom")
ORDINALS = {
    word: number
    for number, word in enumerate(
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"], 1
    )
} | {"last": -1, "penultimate": -2}
NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "  # noqa: SIM905
        "seventeen eighteen nineteen twenty".split()
    )
} | {"thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "ninety": "90", "hundred": "100"}

TIME_WORDS = word_set("""
    today yesterday tonight overnight morning afternoon evening night noon midday midnight lunchtime ago am pm oclock
    day seconds sec secs minute minutes min mins hour hours hr hrs h days week weeks weekend fortnight month months
    year years monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun january february
    march april may june july august september october november december jan feb mar apr jun jul aug sep oct nov dec
""")

RUN, RUNS = "run#", "runs#"  # a recording, by whatever word; nobody can type these

# A description may be set aside, but never one with a word of negation, time, order or quantity in it.
GUARDED = QUESTION_WORDS | word_set("""
    not never no none nothing nobody neither nor without except besides apart instead rather unless if only but or
    before after since until while during between ago earlier later early late soon then next previously again
    first last time times once twice every each all both more less than most least often always usually
    today yesterday tomorrow tonight morning afternoon evening night noon midnight dawn dusk sunrise sunset overnight
    seconds minute minutes hour hours day days week weeks weekend weekends weekday weekdays fortnight month months
    year years quarter shift spring summer autumn winter christmas easter holiday holidays lunchtime daytime meantime
    monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays
    sundays january february march april may june july august september october november december am pm oclock
    per versus will would should shall must might because fail failed task tasks run# runs# episode episodes beginning
    you do did does have has had was were
""")

_IRREGULAR = {
    forms[0]: forms[1:]
    for forms in phrases("""
        go went gone, put put put, set set set, cut cut cut, shut shut shut, hit hit hit, let let let, read read read,
        take took taken, give gave given, get got gotten, bring brought brought, leave left left, lay laid laid,
        throw threw thrown, break broke broken, make made made, find found found, drive drove driven, hold held held,
        come came come, run ran run, sweep swept swept, feed fed fed, hang hung hung, speak spoke spoken, say said said,
        tell told told, write wrote written, send sent sent, meet met met, freeze froze frozen, stick stuck stuck,
        shake shook shaken, fly flew flown, light lit lit, build built built, see saw seen, sit sat sat, dig dug dug,
        stand stood stood, catch caught caught, lose lost lost, eat ate eaten, drink drank drunk, sing sang sung,
        spin spun spun, draw drew drawn, buy bought bought, sleep slept slept, wake woke woken, reset reset reset,
        slide slid slid, fall fell fallen, grind ground ground, split split split, pay paid paid, begin began begun,
        be was been, do did done, spread spread spread, spill spilled spilt, tear tore torn,
        wring wrung wrung, keep kept kept, hear heard heard, wind wound wound,
        hide hid hidden, bend bent bent, blow blew blown, burn burned burnt
    """)
}
_IRREGULAR_PLURALS = {"knives": "knife", "shelves": "shelf", "loaves": "loaf", "people": "person", "mice": "mouse"}
_DOUBLING = re.compile(r"^(?:[^aeiou]*|un[^aeiou]+|re[sm][^aeiou]*|transf|prep)[aeiou][^aeiouwxy]$")
_TOKEN = re.compile(
    rf"(?<![\d.]){POINT}(?!\d)|"
    r"\d{4}-\d\d-\d\d|\d+(?::\d\d){1,2}|\d+/\d+(?:/\d+)?|\d+(?:st|nd|rd|th)\b|\d+(?:\.\d+)?|[^\W\d_]+|[,;.?!]"
)
_SNAKE_CASE = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)+")
_COORDINATES = re.compile(r"\( *(-?\d{1,8}(?:\.\d+)?) *, *(-?\d{1,8}(?:\.\d+)?) *\)")
_CONTRACTIONS = (
    (re.compile(r"\b(did|do|does|have|has|had|was|were|is|are|could|would|should)n'?t\b"), r"\1 not"),
    (re.compile(r"\b(can'?t|cannot)\b"), "can not"),
    (re.compile(r"\bwon't\b"), "will not"),
    (re.compile(r"\b(what|where|that|there|when|who|how)'?s\b|\b(it)'s\b"), r"\1\2 is"),
    (re.compile(r"\b(what|where|when|why|how)'d\b"), r"\1 did"),
    (re.compile(r"'ve\b|(?<=\byou)ve\b"), " have"),
    (re.compile(r"'re\b|(?<=\byou)re\b"), " are"),
    (re.compile(r"'ll\b"), " will"),
    (re.compile(r"'d\b"), " had"),
    (re.compile(r"'m\b"), " am"),
    (re.compile(r"'s\b"), ""),
    (re.compile(r"\b([ap])\.m\b\.?"), r"\1m"),
    (re.compile(r"\bo'clock\b"), "oclock"),
    (re.compile(r"(?<=\d\d-\d\d)t(?=\d\d:)"), " "),
    (re.compile(r"(?<=[a-z] )(no\.|number) ?(?=\d)"), ""),
    (re.compile(r"&"), " and "),
    (re.compile(r" [-\u2013\u2014]+ |[\u2013\u2014]|:(?!\d)"), " , "),
)
# One of these is in whatever they rewrite, and most questions have none.
_ANY_CONTRACTION = re.compile(
    r"['.&:\u2013\u2014-]|nt\b|cannot|you[vr]e|number|(?:what|where|that|there|when|who|how)s\b"
)


def split_words(text: str) -> Words:
    """Lower-case words and numbers. Every stop becomes a comma."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    text = _COORDINATES.sub(lambda point: f" {point_name(float(point[1]), float(point[2]))} ", text)
    for pattern, replacement in _CONTRACTIONS if _ANY_CONTRACTION.search(text) else ():
        text = pattern.sub(replacement, text)
    return tuple(["," if word in ";.?!" else NUMBERS.get(word, word) for word in _TOKEN.findall(text)])


@lru_cache(maxsize=1 << 12)
def split_name(name: str) -> Words:
    """`LoadDishwasher`, `hand_over_object` or `valve3` as words."""
    if _SNAKE_CASE.fullmatch(name):  # which has nothing to rewrite, and is most of a large memory's names
        return tuple([NUMBERS.get(word, word) for word in _TOKEN.findall(name)])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return tuple(word for word in split_words(spaced) if word != ",")


def singular(word: str) -> str:
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "atoes")) else word[:-1]


def noun_key(words: Iterable[str]) -> str:
    """The same for "counter top", "countertops" and `CounterTop`, and for "bay 3" and `bay_03`."""
    return "".join(map(word_key, words))


@lru_cache(maxsize=1 << 14)
def word_key(word: str) -> str:
    return "".join(f"{part.lstrip('0')}#" if part.isdecimal() else singular(part) for part in word.split())


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    root = singular(word).removesuffix("ing").removesuffix("ed").removesuffix("e") or word
    return root[:-1] if root[-2:-1] == root[-1] else root


def past(verb: str) -> str:
    head, space, rest = verb.partition(" ")
    return (_IRREGULAR[head][0] if head in _IRREGULAR else _suffixed(head, "ed")) + space + rest


def gerund(verb: str) -> str:
    head, space, rest = verb.partition(" ")
    return _suffixed(head, "ing") + space + rest


def participles(verb: str) -> set[str]:
    return {*_IRREGULAR.get(verb, ()), _suffixed(verb, "ed"), verb + "ed", verb + verb[-1] + "ed"}


@lru_cache(maxsize=4096)
def verb_forms(verb: str) -> frozenset[str]:
    """With both spellings where they differ: traveled and travelled."""
    present = verb[:-1] + "ies" if re.search("[^aeiou]y$", verb) else verb + "es" * bool(re.search("[sxho]$", verb))
    doubled = {verb + verb[-1] + "ing"} if verb.endswith("l") else set()
    return frozenset({verb, present, verb + "s", gerund(verb), *doubled, *participles(verb)})


@lru_cache(maxsize=4096)
def _suffixed(verb: str, suffix: str) -> str:
    if verb.endswith("e") and not (suffix == "ing" and (verb.endswith("ee") or verb == "be")):
        return verb[:-1] + suffix
    if suffix == "ed" and re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    return verb + verb[-1] + suffix if _DOUBLING.match(verb) else verb + suffix


def ordinal(word: str) -> int | None:
    if match := re.fullmatch(r"(\d{1,6})(st|nd|rd|th)", word):
        return int(match[1]) or None
    return ORDINALS.get(word)


def starts_with(words: Words, phrase: Words, at: int = 0) -> bool:
    return words[at : at + len(phrase)] == phrase


def trimmed(words: Words, edges: frozenset[str] = frozenset(",")) -> Words:
    start, end = 0, len(words)
    while start < end and words[start] in edges:
        start += 1
    while end > start and words[end - 1] in edges:
        end -= 1
    return words[start:end]
