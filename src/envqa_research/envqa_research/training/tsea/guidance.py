"""Where TSEA's attention should go. The paper has no such loss, and ten times the videos."""

from collections.abc import Sequence

import torch
from torch import Tensor

from envqa_research.suites.questions import GoldQuestion
from envqa_research.training.tsea.items import Item
from envqa_vision.tsea.model.video import Video, in_focus


def wanted_rows(item: Item, video: Video, question: GoldQuestion, names: Sequence[str]) -> Tensor:
    """For each of the three steps, a mask of the video's frames. An empty one asks for nothing.

    The first two should find the events that the question names, in its order, and the last its answer.
    """
    wanted = torch.zeros(3, len(video.frames), dtype=torch.bool)
    rest = text = question.text.lower().replace("?", ",").replace(" or ", ", or ").replace(" and before ", ", before ")
    named = sorted((text.index(f" {h.text},"), h) for h in item.happenings if f" {h.text}," in text)
    for step, start in enumerate(sorted({start for start, _ in named})[:2]):
        for happening in (happening for at, happening in named if at == start):
            wanted[step, happening.rows] = True
            rest = rest.replace(happening.text, "")
    for happening in item.happenings:
        if happening.text == question.answer:
            wanted[2, happening.rows] = True
    if not wanted[2].any() and (
        things := [(rest.index(f" {n}"), -len(n), i) for i, n in enumerate(names) if f" {n} " in rest.replace(",", " ")]
    ):
        wanted[2] = (in_focus(video) & (video.labels == min(things)[2])).any(1)
    return wanted
