"""The answers that a question offers and the steps that it names, from its words alone."""

import re

from envqa.ithor.wording import WORDINGS

_EITHER_OR = re.compile(r"(?:was there|did you|which did you do first,) (.+?) or (.+)\?")
_TEMPORAL = re.compile(r"did you (.+?) before (.+)\?|what did you do just (?:before|after) (.+)\?")
_PHRASES = [
    (action, re.compile(f"(?:{verb}|{gerund}) {rest.format('the (.+)', '(?:the )?(.+)', prep='[io]n')}"))
    for action, (verb, gerund, rest) in sorted(WORDINGS.items(), key=lambda item: -len(item[1].rest))
]


def offered_answers(question: str) -> list[str]:
    """Empty for any other question."""
    match = _EITHER_OR.fullmatch(question)
    return [_short_form(option) for option in match.groups()] if match else []


def named_steps(question: str) -> list[str]:
    """Those of a temporal question, in short form."""
    match = _TEMPORAL.fullmatch(question)
    return [_short_form(step) for step in match.groups() if step] if match else offered_answers(question)


def _short_form(option: str) -> str:
    for action, phrase in _PHRASES:
        if match := phrase.fullmatch(option):
            return " ".join((action.lower(), *(name.replace(" ", "") for name in match.groups())))
    return option.partition(" ")[2].replace(" ", "")
