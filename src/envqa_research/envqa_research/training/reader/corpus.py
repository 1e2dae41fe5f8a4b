"""Labelled questions and words, and variations of them. `corpus/README.md` has the formats."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from envqa.english.lexicon.words import gerund, past
from envqa.english.reader.shapes import MOST_WORDS, ROLES, SHAPES, Shape, words_in
from envqa.records import InputError

Label = dict[str, Any]
_THING = ROLES.index("thing")
_OPENINGS = ("hey robot ,", "so", "ok", "thanks .", "also", "and", "please", "hi ,", "just curious ,")


class Example(NamedTuple):
    words: list[str]
    roles: list[int]
    shape: int


def labels(file: Path, survey: Path | None) -> list[Label]:
    """Each with its `text`, which a survey's label has only by its row."""
    found = [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    if all("row" not in label for label in found):
        return found
    if survey is None:
        raise InputError(f"{file} labels the survey's questions; give their file as --survey")
    with survey.open(encoding="utf-8-sig", newline="") as table:
        questions = [row["question"] for row in csv.DictReader(table)]
    return [label | {"text": questions[label["row"]]} if "row" in label else label for label in found]


def examples(files: Iterable[Path], survey: Path | None) -> Iterator[Example]:
    for file in files:
        for part in (part for label in labels(file, survey) for part in label.get("parts") or [label]):
            words = words_in(part["text"])[:MOST_WORDS]
            if part["shape"] not in SHAPES:
                raise InputError(f"{file}: {part['shape']!r} is no shape; use one of {', '.join(SHAPES)}")
            roles = [0] * len(words)
            for role in sorted(range(1, len(ROLES)), key=lambda role: ROLES[role] not in ("event", "detail")):
                phrases = part.get(ROLES[role], [])
                for phrase in [phrases] if isinstance(phrases, str) else phrases:
                    for at in _places_of(words_in(phrase), words, roles):
                        roles[at] = role
            yield Example(words, roles, SHAPES.index(Shape(part["shape"])))


def _places_of(phrase: list[str], words: list[str], roles: list[int]) -> list[int]:
    """The tightest, since a phrase's words may stand apart."""
    found = []
    for start in range(len(words)):
        rest = (at for at in range(start, len(words)) if not roles[at])
        places = [next((at for at in rest if words[at] == word), -1) for word in phrase]
        found += [places] if places and -1 not in places else []
    return min(found, key=lambda places: places[-1] - places[0], default=[])


def varied(example: Example, nouns: list[str], rng: random.Random) -> Example:
    """With other things, slips of the finger and less punctuation, so that the shape goes by the wording."""
    pairs = [(word, 0) for word in rng.choice(_OPENINGS).split()] if rng.random() < 0.05 else []
    swaps, bare = rng.random() < 0.35, rng.random() < 0.3
    for at, (word, role) in enumerate(zip(example.words, example.roles, strict=True)):
        if swaps and role == _THING and SHAPES[example.shape] not in (Shape.VALUE, Shape.HIGHEST, Shape.LOWEST):
            is_head = example.roles[at + 1 : at + 2] != [role]
            noun = rng.choice(nouns) + "s" * word.endswith("s")
            pairs += [(each, role) for each in words_in(noun)] * is_head
        elif len(word) > 3 and rng.random() < 0.02:
            cut = rng.randrange(1, len(word) - 1)
            pairs.append((word[:cut] + rng.choice(("", word[cut] * 2)) + word[cut + 1 :], role))
        elif not (bare and word in "?,.!"):
            pairs.append((word.replace("'", "") if bare else word, role))
    return Example([word for word, _ in pairs], [role for _, role in pairs], example.shape) if pairs else example


def forms_of(name: str, *, is_verb: bool) -> list[str]:
    if is_verb:
        return [f"to {form}" for form in (name, past(name), gerund(name))]
    return [name, name if name.endswith("s") else name + "es" if name.endswith(("sh", "ch", "x")) else name + "s"]
