"""Memories, and things that their frames do and do not show."""

import json
import tarfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from envqa.io.importer import import_paths
from envqa.io.video import jpeg
from envqa.io.video.video_file import VideoFile
from envqa.ithor.names import english
from envqa.records import Frame, Sighting
from envqa.records.answers import area_of
from envqa.records.camera import CameraImage
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.player import Player
from envqa_sim.room_names import room_kind
from envqa_sim.scripts.loading import load_scripts
from envqa_vision.vlm.search import spread

LABELS = yaml.safe_load(Path(__file__).with_name("sight_labels.yaml").read_text())
SEEN_FROM = 0.01  # of some frame
EMBEDDED_EPISODES, EMBEDDED_FRAMES, DROID_FRAMES = 6, 12, 4


@dataclass
class Footage:
    name: str
    source: str  # "real", "unity" or "embedded"
    frames: list[Frame]
    seen: list[str]
    absent: list[str]
    small: list[str] = field(default_factory=list)  # in view, but never on SEEN_FROM of a frame
    boxes: dict = field(default_factory=dict)  # by frame and thing, where that is known


def labelled(data, half):
    for name, things in LABELS[half].items():
        if name.startswith("bags"):
            import_paths([data / name], memory := Store())
            yield Footage(name, "real", list(memory.frames(Span())), **things)
        elif name.endswith(".mp4"):
            yield Footage(name, "unity", _video_frames(data / name)[::2], **things)
        else:
            cameras = map(_video_frames, sorted((data / name).glob("*.mp4")))
            frames = [c[(2 * n + 1) * len(c) // (2 * DROID_FRAMES)] for c in cameras for n in range(DROID_FRAMES)]
            yield Footage(name, "real", frames, **things)


def imported(data):
    """With every key frame, as `envqa import` keeps them."""
    for name, things in LABELS["whole"].items():
        import_paths([data / name], memory := Store())
        yield Footage(name, "real", list(memory.frames(Span())), **things)


def _video_frames(path):
    camera = f"{path.parent.name}/{path.stem}"
    return [
        Frame(id=f"{camera}/{n}", stamp=n * SECOND, camera=camera, jpeg=jpeg.encode(frame.picture()))
        for n, frame in enumerate(VideoFile(path).frames())
    ]


def room_types(data):
    """The types that each kind of iTHOR room can have."""
    kinds = {}
    with tarfile.open(data / "scenes" / "ithor.tar.xz") as tar:
        for file in filter(tarfile.TarInfo.isfile, tar):
            kind = room_kind(Path(file.name).stem.removesuffix("_physics"))
            things = json.load(tar.extractfile(file)).values()
            kinds.setdefault(kind, set()).update(_spoken(thing["objectType"]) for thing in things)
    return kinds


def _spoken(name):
    words = english(name)
    return f"sliced {words.removesuffix(' sliced')}" if words.endswith(" sliced") else words


def unity(data, kinds):
    """ALFRED's own frames. A thing is absent if such a room can have it and no pixel shows it."""
    folder = data / "unity-frames"
    classes = list(map(_spoken, json.loads((folder / "mask_classes.json").read_text())))
    for path in sorted(folder.glob("*/*/traj_data.json")):
        import_paths([path], memory := Store())
        frames, boxes, most = list(memory.frames(Span())), {}, np.zeros(len(classes))
        for frame in frames:
            mask = np.asarray(Image.open(path.parent / "class_masks" / f"{Path(frame.id).stem}.png"))
            most = np.maximum(most, np.bincount(mask.ravel(), minlength=len(classes)) / mask.size)
            boxes |= {(frame.id, classes[n]): _blobs(mask == n) for n in np.unique(mask) if n}
        shares, (episode,) = dict(zip(classes[1:], most[1:], strict=True)), memory.episodes()
        possible = kinds[room_kind(episode.scene)] & set(classes)
        yield _by_share(path.parent.parent.name, "unity", frames, shares, possible, boxes)


def _blobs(mask):
    from scipy import ndimage

    found = ndimage.find_objects(ndimage.label(mask)[0])
    return [area_of((x.start, y.start, x.stop, y.stop), *mask.shape[::-1]) for y, x in found]


def embedded(kinds):
    simulator = EmbeddedSimulator(None, 300)
    for script in load_scripts(f"generated:exploring:{EMBEDDED_EPISODES}", seed=20):
        emissions = list(Player(simulator, frame_period=SECOND).play(script, episode_id=script.label, start=SECOND))
        taken = [each for each in emissions if isinstance(each, CameraImage)]
        images = [taken[at] for at in spread(range(len(taken)), EMBEDDED_FRAMES)]
        frames = {
            image.stamp: Frame(id=f"{script.label}/{n}", stamp=image.stamp, camera="eye", jpeg=jpeg.encode(image.rgb))
            for n, image in enumerate(images)
        }
        boxes = {}
        for each in emissions:
            if isinstance(each, Sighting) and each.stamp in frames:
                boxes.setdefault((frames[each.stamp].id, _spoken(each.type)), []).append(area_of(each.box, 300, 300))
        whole = Footage(script.label, "embedded", list(frames.values()), [], sorted(kinds[room_kind(script.scene)]))
        yield part_of(replace(whole, boxes=boxes), slice(None))
    simulator.close()


def part_of(footage, part):
    """A shorter memory, of footage whose boxes are known."""
    frames, shares = footage.frames[part], {}
    for (frame_id, thing), boxes in footage.boxes.items():
        if any(frame.id == frame_id for frame in frames):
            sizes = ((right - left) * (bottom - top) for left, top, right, bottom in boxes)
            shares[thing] = max(shares.get(thing, 0), *sizes)
    possible = {*footage.seen, *footage.small, *footage.absent} - {"floor"}
    return _by_share(footage.name, footage.source, frames, shares, possible, footage.boxes)


def joined(footage, absent):
    """One long memory."""
    seen = sorted({thing for each in footage for thing in each.seen})
    frames = [replace(frame, episode="", run=0) for each in footage for frame in each.frames]
    return Footage(" + ".join(each.name for each in footage), footage[0].source, frames, seen, absent)


def _by_share(name, source, frames, shares, possible, boxes):
    seen = sorted(thing for thing, share in shares.items() if share >= SEEN_FROM)
    small = sorted(thing for thing, share in shares.items() if 0 < share < SEEN_FROM)
    return Footage(name, source, frames, seen, sorted(possible - {*seen, *small}), small, boxes)
