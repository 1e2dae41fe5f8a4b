"""Env-QA's five types, as its authors and this project word them."""

from envqa_vision.questions.forms import Forms

_ANCHORS = {" before <step>": "before {:event}", " after <step>": "after {:event}"}
_BETWEEN = dict.fromkeys(
    (" after <step> and before <step>", " between <step> and <step>"), "after {:event} and before {:event}"
)
_MOMENTS = {
    " (?:at|in) (?:beginning|start)(?: of video)?": "at the beginning of the video",
    " (?:at|in) (?:end|ending)(?: of video)?": "at the end of the video",
} | _ANCHORS
_PERIODS = {"(?: in video)?": "in the video"} | _ANCHORS | _BETWEEN
_STATES = (
    ("clean", "dirty"), ("open", "closed"), ("on", "off"), ("broken", "complete"), ("sliced", "complete"),
    ("empty", "full"),
)  # fmt: skip


def _under(conditions: dict[str, str], questions: dict[str, str]) -> dict[str, str]:
    return {
        pattern + condition: f"{wording}, {when}?"
        for pattern, wording in questions.items()
        for condition, when in conditions.items()
    }


def _about_a_moment(be: str) -> dict[str, str]:
    return {
        f"where {be} <name>": "where is {:the}",
        **{f"{be} <name> (?:{a} or {b}|{b} or {a})": f"is {{:the}} {a} or {b}" for a, b in _STATES},
        f"{be} <name> <place>": "is {:the} {:at}",
        f"(?:what|what object|which object) {be} <place>": "what object is {:at}",
        f"(?:what|which) liquid {be} in <name>": "what liquid is in {:the}",
        f"how many (?:objects|things) {be}(?: there)? <place>": "how many objects are {:at}",
        f"how many complete <plural> {be} there": "how many complete {:plural} are there",
    }


_ABOUT_A_PERIOD = {
    "(?:what place|which place|where) (?:is|was) <name> moved to": "what place is {:the} moved to",
    "(?:what|what object|which object) (?:is|was) moved to <name>": "what object is moved to {:the}",
    "how many (?:objects|things) (?:are|were) moved to <name>": "how many objects were moved to {:bare}",
    "how many times did <step> happen": "how many times did {:event} happen",
}
_WHICH = "(?:which thing|which|what) (?:happened|happens)"
FORMS = Forms({
    "what (?:color|colour) (?:is|are) <name>": "what color is {:the}?",
    "what is (?:color|colour) of <name>": "what color is {:the}?",
    "what material (?:is|are) <name>(?: made of)?": "what material is {:the}?",
    "what is material of <name>": "what material is {:the}?",
    f"{_WHICH} first <step> or <step>": "which thing happened first, {:event} or {:event}?",
    f"{_WHICH} (?:later|last) <step> or <step>": "which thing happened later, {:event} or {:event}?",
    **_under(_ANCHORS | _BETWEEN, {"what happened": "what happened"}),
    **_under(_MOMENTS, _about_a_moment("(?:is|are|was|were)")),
    **_under({"": "at the end of the video"}, _about_a_moment("(?:is|are)")),
    **_under(_PERIODS, _ABOUT_A_PERIOD),
    "where (?:is|are) <name>": "where is {:the}?",  # alone of those, it was taught without a moment
})  # fmt: skip
