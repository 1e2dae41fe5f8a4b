"""Question and prediction files, in Env-QA's official format for both suites."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from envqa.records import InputError
from envqa.records.answers import ROLES
from envqa.records.json_files import read_json
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.suites.suite import ENV_QA, Suite

MAX_TEXT_CHARACTERS = 20_000
_NO_VALUE = "NONE"


def read_questions(path: Path, suite: Suite) -> list[GoldQuestion]:
    questions = [
        GoldQuestion(
            id=question_id,
            episode=_text(entry, "video_id", where) if "video_id" in entry else "",
            type=_type(_text(entry, "question_type", where), suite, where),
            text=_text(entry, "question", where),
            answer=_text(entry, "answer", where),
        )
        for question_id, entry, where in _entries(path)
    ]
    if not questions:
        raise InputError(f"{path}: the list of questions is empty")
    return questions


def read_predictions(path: Path) -> dict[str, Prediction]:
    """By question id. An answer is a sentence, a map of roles, or a list of all eight."""
    return {question_id: _prediction(entry, where) for question_id, entry, where in _entries(path)}


def write_questions(path: Path, questions: Iterable[GoldQuestion], suite: Suite) -> None:
    _write_entries(
        path,
        (
            {
                "question_id": question.id,
                "video_id": question.episode,
                "question": question.text,
                "answer": question.answer,
                "question_type": f"Query{question.type.title()}" if suite is ENV_QA else question.type,
            }
            for question in questions
        ),
    )


def write_predictions(path: Path, predictions: Mapping[str, Prediction]) -> None:
    _write_entries(
        path,
        (
            {"question_id": key, "answer": said if isinstance(said, str) else [value or _NO_VALUE for value in said]}
            for key, said in predictions.items()
        ),
    )


def write_whole(path: Path, text: str) -> None:
    """The file appears complete or not at all."""
    partial = path.parent / f".{path.name}.{os.getpid()}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8", errors="replace")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None


def _write_entries(path: Path, entries: Iterable[Mapping[str, Any]]) -> None:
    write_whole(path, "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n")


def _entries(path: Path) -> Iterator[tuple[str, Mapping[str, Any], str]]:
    """Each entry, with its question id and its place for an error message."""
    document = read_json(path)
    if not isinstance(document, list):
        raise InputError(f"{path}: should be a JSON list of objects with 'question_id' and 'answer'")
    numbers: dict[str, int] = {}
    for number, entry in enumerate(document, start=1):
        where = f"{path}, entry {number}"
        if not isinstance(entry, dict):
            raise InputError(f"{where}: should be an object with 'question_id' and 'answer', not {entry!r:.40}")
        question_id = _text(entry, "question_id", where)
        if numbers.setdefault(question_id, number) != number:
            raise InputError(f"{where}: entry {numbers[question_id]} has the question_id {question_id!r:.80} too")
        yield question_id, entry, where


def _text(entry: Mapping[str, Any], field: str, where: str) -> str:
    if field not in entry:
        raise InputError(f"{where}: the field '{field}' is missing")
    value = entry[field]
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{where}: '{field}' should be text, not {value!r:.40}")
    if len(str(value)) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{where}: '{field}' is longer than the limit of {MAX_TEXT_CHARACTERS} characters")
    return str(value).encode(errors="replace").decode()


def _type(spelled: str, suite: Suite, where: str) -> str:
    """Of the official names only `QueryEvent` is public, so any name that contains a type's own will do."""
    lowered = spelled.lower().replace("count", "number")
    for kind in suite.types:
        if kind == lowered or (suite is ENV_QA and kind in lowered):
            return kind
    raise InputError(f"{where}: {spelled!r:.40} is not a type of the suite '{suite.name}' ({', '.join(suite.types)})")


def _prediction(entry: Mapping[str, Any], where: str) -> Prediction:
    answer = entry.get("answer")
    if isinstance(answer, list):
        if len(answer) != len(ROLES):
            raise InputError(f"{where}: a list needs all {len(ROLES)} roles ({', '.join(ROLES)}), not {len(answer)}")
        answer = dict(zip(ROLES, answer, strict=True))
    if not isinstance(answer, dict):
        return _text(entry, "answer", where)
    if unknown := sorted(answer.keys() - set(ROLES)):
        raise InputError(f"{where}: {unknown[0]!r:.40} is not a role ({', '.join(ROLES)})")
    return tuple("" if answer.get(role) in (None, _NO_VALUE) else _text(answer, role, where) for role in ROLES)
