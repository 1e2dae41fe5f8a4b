"""Env-QA's official score. Its quirks are part of the published figures, so each is kept on purpose."""

import re

from envqa_research.suites.env_qa.roles import VOCABULARY, Roles, options_of
from envqa_research.suites.questions import Prediction

# Applied in this order and before lowering the case, anywhere in the text: "hit vase" becomes "hitvase".
_REWRITES = {
    ",": " , ", "\N{FULLWIDTH COMMA}": " , ", "(": " (", "c d": "cd", "t v": "tv", "don't": "do not",
    "doesn't": "does not", "hasn't": "has not", "it's": "it is", "on/in": "on or in", "garbagepen": "garbage can",
} | {
    name.replace(" ", ""): name
    for name in (
        "alarm clock", "butter knife", "credit card", "dining table", "dish sponge", "garbage can", "hand towel",
        "paper towel roll", "pepper shaker", "remote control", "salt shaker", "scrub brush", "shower curtain",
        "shower door", "shower glass", "side table", "soap bar", "soap bottle", "spray bottle", "stove burner",
        "teddy bear", "tennis racket", "tissue box", "toilet paper", "towel holder", "tv stand", "watering can",
        "wine bottle",
    )
}  # fmt: skip


def official_score(question: str, answer: str, prediction: Prediction) -> float:
    predicted = official_roles(question, prediction) if isinstance(prediction, str) else prediction
    return role_overlap(official_roles(question, answer), predicted)


def role_overlap(true: Roles, predicted: tuple[str, ...]) -> float:
    """The roles that are filled and equal, over the roles filled in either; 1 if neither fills any."""
    filled = [(a, b) for a, b in zip(true, predicted, strict=True) if a or b]
    return sum(a == b for a, b in filled) / len(filled) if filled else 1.0


def official_roles(question: str, sentence: str) -> Roles:
    if options := options_of(question):
        return _chosen_option(sentence, options)
    text = _normalised(sentence)
    words = set(text.split())
    found = {role: _positions(values, text, words) for role, values in VOCABULARY.items()}
    roles = {role: min(at, key=lambda value: (at[value], -len(value), value), default="") for role, at in found.items()}
    names = found["objects"]
    last = max(names, key=lambda name: (names[name] + len(name), len(name), name), default="")
    roles["objects"] = "" if last == roles["subjects"] else last
    if "on" in found["prep"] and "turning on" in text:
        roles["prep"] = ""
    return Roles(**roles)


def _chosen_option(sentence: str, options: list[str]) -> Roles:
    if sentence in options[:2]:
        return Roles(order="former" if sentence == options[0] else "latter")
    if "unanswerable" in sentence or "nothing" in sentence:
        return Roles(yes_no="unanswerable")
    former, latter = (len(set(option.split()) & set(sentence.split())) for option in options[:2])
    return Roles(order="former" if former > latter else "latter")


def _normalised(sentence: str) -> str:
    for old, new in _REWRITES.items():
        sentence = sentence.replace(old, new)
    return f" {re.sub(r'[*()?.]', '', sentence.lower())} "


def _positions(values: tuple[str, ...], text: str, words: set[str]) -> dict[str, int]:
    """Where each value occurs. Its words may be in any order, and their places are sought as mere substrings."""
    positions = {}
    for value in values:
        parts = value.split()
        if len(parts) > 1 and f" {''.join(parts)} " in text:
            positions[value] = text.index("".join(parts))
        elif words.issuperset(parts):
            positions[value] = min(map(text.index, parts))
    return positions
