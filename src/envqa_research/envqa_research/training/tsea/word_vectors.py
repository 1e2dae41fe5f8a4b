"""Pretrained vectors for a list of words: from GloVe's text file, or from a language model's input layer."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from envqa.records import InputError
from envqa.records.text_files import as_text
from envqa_vision.models.hub import loading

_MODEL_NAME = re.compile(r"[\w-][\w.-]*/[\w.-]+")
_LONGEST_LINE = 2**16  # bytes


def word_vectors(source: str, words: Sequence[str]) -> Tensor:
    """A row a word, scaled to unit variance. A word that the source lacks gets a fixed random vector."""
    path = Path(source).expanduser()
    if path.is_file():
        found = _from_glove(path, set(words))
    elif path.is_dir() or (_MODEL_NAME.fullmatch(source) and not source.endswith(".txt")):
        found = _from_model(source, words)
    else:
        raise InputError(
            f"{source}: no such file of word vectors; GloVe's are at https://nlp.stanford.edu/projects/glove"
        )
    known = torch.stack(list(found.values()))
    mean, spread = known.mean(0), known.std().clamp(min=1e-6)
    spare = torch.randn(len(words), known.shape[1], generator=torch.Generator().manual_seed(0))
    return torch.stack(
        [(found[word] - mean) / spread if word in found else row for word, row in zip(words, spare, strict=True)]
    )


def _from_glove(path: Path, wanted: set[str]) -> dict[str, Tensor]:
    """A line is a word and its numbers. In the larger files, some words have spaces in them."""
    found: dict[str, Tensor] = {}
    width = 0
    with as_text(path.open("rb")) as text:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), start=1):
            if len(line) == _LONGEST_LINE or "\0" in line:
                raise InputError(f"{path}: line {number}: not GloVe's text format; unpack the archive first")
            word, *rest = line.split(maxsplit=1) or [""]
            if rest and (not width or (word in wanted and word not in found)):
                numbers = rest[0].split()
                width = width or (len(numbers) if len(numbers) > 1 else 0)  # word2vec's files begin with two counts
                if word in wanted and width and len(numbers) <= width:
                    found[word] = _vector(numbers, width, f"{path}: line {number}")
    if not found:
        raise InputError(f"{path}: has no vector for any word of the questions")
    return found


def _vector(numbers: list[str], width: int, place: str) -> Tensor:
    try:
        vector = torch.tensor([float(text) for text in numbers])
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    if len(vector) != width or not vector.isfinite().all():
        raise InputError(f"{place}: should have {width} finite numbers, as the first line has")
    return vector


def _from_model(name: str, words: Sequence[str]) -> dict[str, Tensor]:
    """The mean of a word's pieces."""
    from transformers import AutoModel, AutoTokenizer

    with loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
        table = AutoModel.from_pretrained(name, use_safetensors=True).get_input_embeddings().weight.detach().float()
    return {word: table[tokenizer.encode(word, add_special_tokens=False)].mean(0) for word in words}
