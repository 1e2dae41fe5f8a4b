"""The two answers that an either/or question offers, from its words alone."""

import re

from envqa_research.suites.wording import WORDINGS

_EITHER_OR = re.compile(r"(?:was there|did you|which did you do first,) (.+?) or (.+)\?")
_PHRASES = [
    (action, re.compile(f"{wording.verb} {wording.rest.format('the (.+)', '(?:the )?(.+)', prep='[io]n')}"))
    for action, wording in sorted(WORDINGS.items(), key=lambda item: -len(item[1].rest))
]


def offered_answers(question: str) -> list[str]:
    """Empty for any other question."""
    match = _EITHER_OR.fullmatch(question)
    return [_short_form(option) for option in match.groups()] if match else []


def _short_form(option: str) -> str:
    for action, phrase in _PHRASES:
        if match := phrase.fullmatch(option):
            return " ".join((action.lower(), *(name.replace(" ", "") for name in match.groups())))
    return option.partition(" ")[2].replace(" ", "")
