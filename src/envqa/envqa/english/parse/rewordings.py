"""Other ways to put a question to a robot that has sensors: with "you" for "it", and without idiom or small talk."""

import re
from collections.abc import Iterator

from envqa.english.lexicon.words import TIME_WORDS, split_words
from envqa.english.parse.normal_form import WITH_YOU

# Where "it" is a subject, and stands neither for nothing ("how long did it take") nor for an event ("when did it end").
_IT = re.compile(
    r"\b(?!(?<=how )(?:did it go|was it\W*$))(?:(?P<verb>did|does|has|had|was|is|could)(?P<not>n't| not)? it\b"
    r"(?! (?:take(?! (?:a|an|any|the) )|happen|occur|work\W*$|last\b(?! \w+ \w| move)|true|been since"
    r"|(?:all|that|like|a|an)\b"
    r"|(?:fail|succeed|end|over|released|cleared)\W*$|go (?:well|wrong|ok)|since\b|before\b|after\b|because\b))"
    r"|(?:(?<=when )|(?<=while )|(?<=before )|(?<=after )|(?<=until )|(?<=if )|(?<=whether )|(?<=that )"
    r"|(?<=time )|(?<=thing ))"
    r"it (?!happen|took|ended|occurred|worked)(?P<after>was |is |has )?(?=\w))"
)
_NAMES_A_THING = re.compile(r"\b(?:the|a|an|my|your|our) (?!robot|(?:first|last) time)")
_POINTS_BACK = re.compile(r"\b(that|this|then|there|those|them|so|why)\b")
_CHATTER = re.compile(r"(?:[^.!?:]+?(?:[.!:]| -+| \u2014) +)+")
_WAS_IT = "(?:were you|was it|was the robot)"
_EVER = "(?:ever )?"
_IDIOMS = tuple(
    (re.compile(rf"\b(?:{pattern})\b"), plain)
    for pattern, plain in (
        (rf"(?<=battery ){_EVER}(?:die|run out|run flat|go flat|go dead|run empty)", "fall below 1 percent"),
        (rf"you {_EVER}run out of (?:battery|charge|power)", "the battery fall below 1 percent"),
        (
            rf"did you {_EVER}(?:fully (?:re)?charge|(?:re)?charge (?:fully|completely))",
            "did the battery charge to full",
        ),
        ("(?:got|get|ran|run|became|become) too hot", "overheat"),
        ("(?:was|were) (?:it|this|that) an? (?:clean|good|smooth|normal) (?:run|shift)", "did everything go well"),
        ("(?:(?<=under )|(?<=below )|(?<=above )|(?<=over ))half(?! an?\\b)(?: full)?", "50 percent"),
        ("(?:nav(?:igation)? )?goal(?= (?:took|take) (?:the )?(?:longest|shortest|more|longer|over))", "trip"),
        (r"did you (?:end|finish) up (?P<state>[a-z]+(?:ed|ing))(?=\W*$)", r"were you \g<state> at the end"),
        (
            "(?:what|which) (?P<name>mode|state) (?:came|was) (?P<side>before|after)",
            r"what was the \g<name> just \g<side>",
        ),
        ("(?<=how long did you )wait(?= at | in )", "stay"),
        ("when did you last move", "when did you last stop moving"),
        ("did you (?:end|finish)(?: up)? (?P<place>(?:at|in) [^?]+)", r"were you \g<place> at the end"),
        ("what was (?:the|your) (?:final|end) (?:position|pose|location)", "where did you end up"),
        ("plugged in", "charging"),
        ("(?<=times did you )stop at(?= [a-z])", "go to"),
        ("worst(?= wi-? ?fi| signal| rssi)", "lowest"),
        ("^(?:grep|search)(?: for)?(?! the| in| log)", "search the log for"),
        (r"did (?:nav ?2|the nav(?:igation)? stack|the navigator)", "did you"),
        ("(?:your|the) nav ?2|nav ?2(?= goal| recover)", ""),
    )
)


def addressed(text: str) -> str:
    """With "you" wherever "it" can only be the robot, since nothing was named before."""
    it = _IT.search(lower := text.lower())
    return _with_you(lower) if it and not _NAMES_A_THING.search(lower[: it.start()]) else text


def as_of_a_weight(text: str) -> str:
    """For a robot that weighs its load, and logs no step that takes one."""
    text = re.sub(
        rf"(?i)\b{_WAS_IT} (?:carrying (?:anything|something|a load)|loaded)\b", "was the payload above 1", text
    )
    return re.sub(rf"(?i)\b(?:what|how much) {_WAS_IT} carrying\b", "what was the payload", text)


def as_of_a_mode(text: str) -> str:
    """For a robot that tells its mode, and logs no steps."""
    return re.sub(rf"(?i)\bwhat {_WAS_IT} doing\b", "what was the mode", text)


def as_of_an_arm(text: str) -> str:
    """For a robot that is nothing but an arm."""
    text = re.sub(r"(?i)\b(?<=wrong) with the arm\b", "", text)
    return re.sub(
        r"(?i)\b(did|was|is|has) the arm\b(?= (?:do|doing|mov|idle|stop|fail|collid|hit))", r"\1 the robot", text
    )


def rewordings(text: str) -> Iterator[str]:
    """The nearest first. They are only for a question that had no good reading as it stood."""
    plain = _with_you(text.lower())
    plain = re.sub(r"\b(was|is|has|does) the robot\b(?!')", lambda found: f"{WITH_YOU[found[1]]} you", plain)
    yield (plain := re.sub(r"\bthe robot\b(?!')", "you", plain))
    yield (plain := _without_chatter(plain))
    for idiom, meant in _IDIOMS:
        plain = idiom.sub(meant, plain)
    yield plain


def _with_you(text: str) -> str:
    def swapped(found: re.Match[str]) -> str:
        if verb := found["verb"]:
            return f"{WITH_YOU.get(verb, verb)}{found['not'] or ''} you"
        return f"you {WITH_YOU[found['after'].strip()]} " if found["after"] else "you "

    return re.sub(r"\bits\b", "your", _IT.sub(swapped, text))


def _without_chatter(text: str) -> str:
    """What is said before the question may go, unless it gives a time or a number, or is pointed back to."""
    if not (chatter := _CHATTER.match(text)):
        return text
    question, words = text[chatter.end() :], {*split_words(chatter[0])} - {"morning", "last", "night", "yesterday"}
    matters = not TIME_WORDS.isdisjoint(words) or re.search(r"\d|last night|yesterday|\bonly\b", chatter[0])
    return text if matters or _POINTS_BACK.search(re.sub(r"\b(was|were) there\b", "", question)) else question
