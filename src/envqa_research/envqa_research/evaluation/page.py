"""The report as one self-contained HTML page."""

import base64
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import jinja2
from PIL import Image

from envqa.io.bags.bag_records import read_records
from envqa.records import InputError, Outcome
from envqa.records.pddl import short_form
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from envqa_research.evaluation import table
from envqa_research.suites.suite import SUITES

MAX_EPISODES = 40  # with their frames, some 100 kB each
MAX_FRAMES = 24
THUMBNAIL_PIXELS = 150


def load_template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html.j2")


def render_page(template: jinja2.Template, report: Mapping[str, Any]) -> str:
    by_episode: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for wrong in report["wrong"]:
        by_episode.setdefault((wrong["bag"], wrong["episode"]), []).append(wrong)
    shown = sorted(Random(0).sample(list(by_episode), min(len(by_episode), MAX_EPISODES)))
    return template.render(
        report=report,
        title=SUITES[report["suite"]].title,
        headline=table.headline(report),
        rows=table.table_rows(report),
        notes=list(table.notes(report)),
        failures=list(table.failures(report)),
        episodes=[_episode(*key, by_episode[key]) for key in shown],
        episodes_with_misses=len(by_episode),
    )


def _episode(bag: str, episode: str, misses: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    cited = {evidence["image_id"] for miss in misses for evidence in miss["evidence"]}
    frames = []
    with Store() as memory, suppress(InputError, OSError):  # the bag may have gone since it was asked about
        memory.write(read_records(Path(bag)))
        for frame_id, caption in _storyboard(memory, episode, cited)[:MAX_FRAMES]:
            if frame := memory.frame(frame_id):
                frames.append({"caption": caption, "jpeg": _thumbnail(frame.jpeg), "cited": frame_id in cited})
    return {"bag": bag, "id": episode, "misses": misses, "frames": frames}


def _storyboard(memory: Store, episode: str, cited: set[str]) -> list[tuple[str, str]]:
    """The first frame, the last of each step, and those given as evidence; an even spread if there are no steps."""
    frame_ids = memory.frame_ids(Span(episode=episode))
    captions: dict[str, list[str]] = {frame_id: ["start"] for frame_id in frame_ids[:1]}
    steps = list(memory.steps(StepFilter(span=Span(episode=episode), top_level=True)))
    for number, step in enumerate(steps, start=1):
        outcome = "" if step.outcome is Outcome.SUCCEEDED else f" ({step.outcome})"
        frame_id = memory.frame_id_at(episode, step.end or step.start)
        captions.setdefault(frame_id, []).append(f"{number}. {short_form(step)}{outcome}")
    others = cited if steps else cited | set(frame_ids[:: len(frame_ids) // MAX_FRAMES + 1])
    return [(key, "; ".join(captions.get(key, ()))) for key in frame_ids if key in captions or key in others]


def _thumbnail(jpeg: bytes) -> str:
    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    image.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    data = io.BytesIO()
    image.save(data, "JPEG", quality=80)
    return base64.b64encode(data.getvalue()).decode()
