"""Other packages' answerers. None of their code runs until one is asked for by name."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint
from typing import Protocol

from envqa import extensions
from envqa.answering.history import History
from envqa.answering.vetting import vetted
from envqa.records import InputError
from envqa.records.answers import Answer, Question
from envqa.records.timeline import Timeline

GROUP = "envqa.answerers"
RESERVED = ("auto", "log", "lm", "t5", "tsea", "perceived", "vlm")
_NAME = re.compile(r"[\w.-]+", re.ASCII)


class Answerer(Protocol):
    """What an `envqa.answerers` entry point names: a class that is made once, with no arguments.

    With the class attribute `frames_only = True` it can read nothing but frames, and evaluations say so.
    """

    def answer(self, question: Question, history: History, /) -> Answer:
        """`history` covers the question's episode, or else all of memory. Do not keep it after returning."""


class Plugin:
    """One name, and whatever claims it. To the router it is an answerer like the others."""

    def __init__(self, name: str, claims: Collection[str]) -> None:
        """Each claim is `module:Class`."""
        self.name, self.claims = name, sorted(claims)
        self._answerer: Answerer | None = None

    @property
    def has_usable_name(self) -> bool:
        return self.name not in RESERVED and bool(_NAME.fullmatch(self.name))

    @property
    def frames_only(self) -> bool:
        return bool(getattr(self.load(), "frames_only", False))

    def load(self) -> type[Answerer]:
        """Imports the class, and does not make one. Raises InputError."""
        what = f"the {self.name} answerer ({' and '.join(self.claims)})"
        if not self.has_usable_name:
            raise InputError(f"{what} needs another name: letters, digits and ._-, and none of {', '.join(RESERVED)}")
        if len(self.claims) > 1:
            raise InputError(f"{what} comes from more than one package; uninstall all but one")
        try:
            with _no_exit():
                loaded: type[Answerer] = EntryPoint(self.name, self.claims[0], GROUP).load()
        except Exception as error:
            raise InputError(f"{what} cannot be loaded: {type(error).__name__}: {error}") from error
        if not isinstance(loaded, type) or not callable(getattr(loaded, "answer", None)):
            raise InputError(f"{what} is not a class with a method answer(question, history)")
        return loaded

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        with _no_exit():
            if self._answerer is None:
                self._answerer = self.load()()
            history = History(timeline, question.episode, frames_only=self.frames_only)
            return vetted(self._answerer.answer(question, history), self.name)


def declared_plugins() -> list[Plugin]:
    """Even those that cannot be used."""
    claims: dict[str, set[str]] = {}
    for point in extensions.declared(GROUP):
        claims.setdefault(point.name, set()).add(point.value)
    return [Plugin(name, claims[name]) for name in sorted(claims)]


def plugins() -> dict[str, Plugin]:
    return {plugin.name: plugin for plugin in declared_plugins() if plugin.has_usable_name}


@contextmanager
def _no_exit() -> Iterator[None]:
    """Research code often parses arguments, and exits, as it is imported."""
    try:
        yield
    except SystemExit as request:
        raise RuntimeError(f"it called exit({request.code!r})") from None
