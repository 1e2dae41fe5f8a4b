"""Questions that arrive a line at a time."""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from dataclasses import replace

from envqa.records import InputError, stamps
from envqa.records.answers import Question

MAX_LINE_CHARACTERS = 100_000
_FIELDS = ("question", "episode", "answerer", "now", "conversation")


def standard_input_lines() -> Iterator[str]:
    """The lines that are not blank. One that is too long is cut to just past the limit, where it will be refused."""
    source = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    text = io.TextIOWrapper(source, json.detect_encoding(source.peek()), errors="replace")  # a pipe cannot seek
    while line := text.readline(MAX_LINE_CHARACTERS + 1):
        if line.strip():
            yield line.rstrip("\n")
        while line and not line.endswith("\n"):
            line = text.readline(MAX_LINE_CHARACTERS)


def prompted_lines() -> Iterator[str]:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  # gives input() editing and history
    print("Ask me what I did or saw. Ctrl-D leaves.", file=sys.stderr)
    with contextlib.suppress(EOFError):
        while True:
            if line := input("? ").strip():
                yield line
    print(file=sys.stderr)


def question_from_line(line: str, defaults: Question) -> Question:
    """The line is the question, or a JSON object with `question` and any settings of its own."""
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"A line may have {MAX_LINE_CHARACTERS} characters, and this has more.")
    if not line.lstrip().startswith("{"):
        return replace(defaults, text=_encodable(line))
    try:
        document = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The line starts like JSON but is not: {error}") from None
    given = {name: document[name] for name in _FIELDS if document.get(name) is not None}
    if "question" not in given:
        raise InputError("The JSON object has no 'question'.")
    if wrong := next((name for name, value in given.items() if not isinstance(value, str)), None):
        raise InputError(f"'{wrong}' should be text, not {given[wrong]!r:.40}.")
    settings = {name: _encodable(value) for name, value in given.items()}
    now = stamps.from_iso(moment) if (moment := settings.pop("now", "")) else defaults.now
    return replace(defaults, text=settings.pop("question"), now=now, **settings)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
