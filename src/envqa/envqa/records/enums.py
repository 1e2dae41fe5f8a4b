"""The standard library's StrEnum, which Python 3.10 lacks."""

from enum import Enum


class StrEnum(str, Enum):
    """Each member is its value as text. `auto()` gives the member's name in lower case."""

    __str__ = str.__str__

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower()
