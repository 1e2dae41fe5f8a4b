"""A request's parameters, checked."""

import re

from envqa.records import InputError

_LAST_STAMP = 2**63 - 2  # leaves room for the stamp after it


class Parameters(dict[str, str]):
    def text(self, name: str) -> str:
        return self.get(name, "")

    def number(self, name: str, least: int, most: int) -> int:
        text = self.text(name)
        if not re.fullmatch(r"-?[0-9]{1,19}", text) or not least <= int(text) <= most:
            raise InputError(f"{name} is {text!r:.40}, and must be a whole number from {least} to {most}")
        return int(text)

    def stamp(self, name: str) -> int:
        return self.number(name, -_LAST_STAMP, _LAST_STAMP)

    def choice(self, name: str, *choices: str) -> str:
        if (text := self.text(name)) not in choices:
            raise InputError(f"{name} is {text!r:.40}, and must be one of {', '.join(choices)}")
        return text
