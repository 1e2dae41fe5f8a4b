"""TSEA, after section D of the supplement to Gao et al., 2021. The comments number its equations."""

import re
from collections.abc import Mapping, Sequence, Sized
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pack_sequence, pad_packed_sequence, pad_sequence

from envqa.ithor.names import english
from envqa.records.answers import ROLES
from envqa_vision.detection.config import FEATURE_WIDTH
from envqa_vision.models.device import in_float32, to_device
from envqa_vision.tsea.model.config import MOST_WORDS, TseaConfig
from envqa_vision.tsea.model.video import EMPTY, Video, in_focus

_NAME_WORDS = 3
_TIME_WIDTH = 9


class Output(NamedTuple):
    """A row a question."""

    roles: list[Tensor]  # logits, for each role
    attention: Tensor  # over the events: the two first steps', then the last one's
    events: list[Tensor]  # a tensor a video


def words_of(text: str) -> list[str]:
    """Env-QA's own questions spell a name both ways, and GloVe has no "sidetable"."""
    return [part for word in re.findall(r"\w+", text.lower()) for part in english(word).split()]


class WordAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.guide = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.score = nn.Linear(width, 1)

    def forward(self, words: Tensor, question: Tensor, is_padding: Tensor) -> Tensor:
        scores = self.score(words * self.guide(question)[:, None])[..., 0]
        weights = scores.masked_fill(is_padding, -torch.inf).softmax(1)  # (1)
        return (weights[..., None] * words).sum(1)  # type: ignore[no-any-return]  # (2)


class EventAttention(nn.Module):
    def __init__(self, query_width: int, width: int) -> None:
        super().__init__()
        self.query, self.event = nn.Linear(query_width, width), nn.Linear(width, width)
        self.score = nn.Parameter(torch.full((width,), 2 * width**-0.5))

    def forward(self, queries: Tensor, events: Tensor, is_foreign: Tensor) -> tuple[Tensor, Tensor]:
        """`events` are those of every video in the batch, and `is_foreign` hides the other videos' from a question."""
        scores = (self.query(queries) * self.score) @ self.event(events).T
        weights = scores.float().masked_fill(is_foreign, -torch.inf).softmax(1)  # (3), (5)
        return weights @ events, weights  # (4), (6)


class TemporalCnn(nn.Module):
    """Layer normalisation and a separable convolution along time, for each slot."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Parameter(torch.randn(3, width) * 0.5)
        self.mix = nn.Sequential(nn.Linear(width, width), nn.ReLU())

    def forward(self, objects: Tensor) -> Tensor:
        padded = nn.functional.pad(self.norm(objects), (0, 0, 0, 0, 1, 1))
        return objects + self.mix(padded[:-2] * self.taps[0] + padded[1:-1] * self.taps[1] + padded[2:] * self.taps[2])  # type: ignore[no-any-return]


class Tsea(nn.Module):
    def __init__(self, config: TseaConfig, vocabulary: Mapping[str, Sequence[str]], word_width: int) -> None:
        """`vocabulary` has "words", the detector's "names" in English, and each role's values, of which "" is one."""
        super().__init__()
        self.config, self.vocabulary, width = config, vocabulary, config.width
        self._numbers = {word: number for number, word in enumerate(vocabulary["words"], start=1)}  # 0: none
        self.word_vectors: Tensor
        self.register_buffer("word_vectors", torch.zeros(len(self._numbers) + 1, word_width))
        spelled = [[*self._numbered(name), *[0] * _NAME_WORDS][:_NAME_WORDS] for name in (*vocabulary["names"], "", "")]
        self.name_words: Tensor  # the labels of the whole image and of an empty slot count from its end
        self.register_buffer("name_words", torch.tensor(spelled), persistent=False)
        self.drop = nn.Dropout(config.dropout)

        self.word = nn.Linear(word_width, width, bias=False)
        self.feature = nn.Sequential(nn.LayerNorm(FEATURE_WIDTH), nn.Linear(FEATURE_WIDTH, width))
        self.temporal = TemporalCnn(width)
        self.name, self.box = nn.Linear(_NAME_WORDS * width, width), nn.Linear(4, width)
        self.join = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.event = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.time = nn.Linear(_TIME_WIDTH, width)
        self.context = nn.GRU(width, width // 2, bidirectional=True, batch_first=True) if config.event_context else None

        self.reader = nn.GRU(width, width // 2, bidirectional=True, batch_first=True)
        steps = 2 * config.multi_step
        self.parts = nn.ModuleList(WordAttention(width) for _ in range(steps))
        self.first_steps = nn.ModuleList(EventAttention(width, width) for _ in range(steps))
        self.last_step = EventAttention((steps + 1) * width, width)
        self.fuse = nn.Sequential(
            nn.Linear((steps + 3) * width, 2 * width), nn.ReLU(), self.drop, nn.Linear(2 * width, 2 * width), nn.ReLU()
        )
        self.heads = nn.ModuleList(nn.Linear(2 * width, len(vocabulary[role])) for role in ROLES)

    def forward(self, videos: Sequence[Video], questions: Sequence[Sequence[str]]) -> Output:
        """`questions` are given video by video."""
        table = self.word(self.word_vectors)
        by_video = self._events(videos, table)
        events = torch.cat(by_video)
        asked_about, shown_in = (torch.repeat_interleave(_lengths(groups)) for groups in (questions, by_video))
        is_foreign = to_device(asked_about[:, None] != shown_in, table.device)
        words, question, is_padding = self._read([text for own in questions for text in own], table)
        attended = [
            step(part(words, question, is_padding), events, is_foreign)
            for part, step in zip(self.parts, self.first_steps, strict=True)
        ]
        query = torch.cat([*(event for event, _ in attended), question], dim=1)
        event, attention = self.last_step(query, events, is_foreign)
        fused = self.fuse(self.drop(torch.cat([query, event, event * question], dim=1)))
        attentions = torch.stack([*(weights for _, weights in attended), attention], dim=1)
        return Output([head(fused).float() for head in self.heads], attentions, by_video)

    def _numbered(self, text: str) -> list[int]:
        return [self._numbers.get(word, 0) for word in words_of(text)[:MOST_WORDS]] or [0]

    def _read(self, texts: Sequence[str], table: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        numbers = [torch.tensor(self._numbered(text)) for text in texts]
        lengths = _lengths(numbers)
        vectors = nn.functional.embedding(pad_sequence(numbers, batch_first=True).to(table.device), table).float()
        packed = pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
        packed, last = in_float32(self.reader, packed)
        words = pad_packed_sequence(packed, batch_first=True)[0] + vectors
        return words, torch.cat(list(last), dim=1), (torch.arange(words.shape[1]) >= lengths[:, None]).to(table.device)

    def _events(self, videos: Sequence[Video], table: Tensor) -> list[Tensor]:
        names = self.name(table[self.name_words].flatten(1))
        placed = (Video(*(to_device(column, table.device) for column in video)) for video in videos)
        events = [self._events_of(video, names) for video in placed]
        if self.context is None:
            return events
        packed, _ = in_float32(self.context, pack_sequence(events, enforce_sorted=False))
        around = pad_packed_sequence(packed, batch_first=True)[0]
        return [own + others[: len(own)] for own, others in zip(events, around, strict=True)]

    def _events_of(self, video: Video, names: Tensor) -> Tensor:
        """An event is the mean of its frames, and a frame of the objects in focus. Each knows its place in time."""
        kept = in_focus(video) if self.config.focus else video.labels != EMPTY
        objects = self.temporal(self.feature(video.features.float()))[kept]
        objects = self.join(self.drop(objects) + names[video.labels[kept]] + self.box(2 * video.boxes[kept] - 1))
        frames = _means(objects, torch.where(kept)[0], len(kept))
        numbers = video.events if self.config.segmentation else torch.arange(len(frames), device=frames.device)
        events = _means(frames, numbers)
        when = torch.linspace(-1, 1, len(events), device=events.device)[:, None]
        angles = when * torch.tensor([1.5, 3, 6, 12], device=events.device)
        return (self.event(events) + self.time(torch.cat([3 * when, angles.sin(), angles.cos()], dim=1))).float()  # type: ignore[no-any-return]

    def said(self, output: Output) -> list[tuple[tuple[str, ...], float]]:
        """Each question's role values, and their probability."""
        best = [logits.softmax(1).max(1) for logits in output.roles]
        columns = [
            [self.vocabulary[role][i] for i in top.indices.tolist()] for role, top in zip(ROLES, best, strict=True)
        ]
        probabilities = torch.stack([top.values for top in best]).prod(0).tolist()
        return list(zip(zip(*columns, strict=True), probabilities, strict=True))


def _lengths(groups: Sequence[Sized]) -> Tensor:
    return torch.tensor([len(group) for group in groups])


def _means(rows: Tensor, groups: Tensor, least_groups: int = 0) -> Tensor:
    """In float32, since a long sum in half precision stops growing. An empty group's mean is zero."""
    sizes = groups.bincount(minlength=least_groups)
    sums = torch.zeros(len(sizes), rows.shape[1], device=rows.device).index_add(0, groups, rows.float())
    return sums / sizes[:, None].clamp(min=1)
