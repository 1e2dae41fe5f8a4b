"""A request's parameters, checked."""

import re

from envqa.records import InputError

_LAST_STAMP = 2**63 - 2  # leaves room for the stamp after it
_MOST_TYPED = 200


class Parameters(dict[str, str]):
    def text(self, name: str) -> str:
        return self.get(name, "")

    def number(self, name: str, least: int, most: int) -> int:
        text = self.text(name)
        if not re.fullmatch(r"-?[0-9]{1,19}", text) or not least <= int(text) <= most:
            raise InputError(f"{name} is {text!r:.40}, and must be a whole number from {least} to {most}")
        return int(text)

    def words(self, name: str) -> str:
        if len(text := self.text(name)) > _MOST_TYPED:
            raise InputError(f"a {name} may have {_MOST_TYPED} characters")
        return text

    def names(self, name: str, most: int) -> list[str]:
        """One to a line."""
        names = list(dict.fromkeys(filter(None, self.text(name).split("\n"))))
        if len(names) > most:
            raise InputError(f"{name} has {len(names)} names, and may have {most}")
        return names

    def key(self, name: str) -> int | None:
        """Of a run or a line, if one is given."""
        return self.number(name, -_LAST_STAMP, _LAST_STAMP) if self.text(name) else None

    def window(self) -> tuple[int, int]:
        """The page's `until` is the last stamp in view, and a span's is the first beyond."""
        since, until = self.stamp("since"), self.stamp("until")
        if until < since:
            raise InputError("until is earlier than since")
        return since, until + 1

    def stamp(self, name: str) -> int:
        return self.number(name, -_LAST_STAMP, _LAST_STAMP)

    def choice(self, name: str, *choices: str) -> str:
        if (text := self.text(name)) not in choices:
            raise InputError(f"{name} is {text!r:.40}, and must be one of {', '.join(choices)}")
        return text
