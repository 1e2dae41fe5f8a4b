"""Each name's vector, from how people would describe the thing."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from envqa.ithor.names import english, with_article
from envqa_research.training.data.cache import key
from envqa_vision.models import tensor_files
from envqa_vision.models.image_text import ImageTextModel

# Where iTHOR's name is not the usual word, or stands for more than one kind of thing.
_DESCRIPTIONS = {
    "alarmclock": "alarm clock, digital clock",
    "apple": "apple, slice of apple",
    "armchair": "armchair",
    "basketball": "basketball",
    "bathtubbasin": "bathtub",
    "box": "cardboard box, open cardboard box",
    "bread": "loaf of bread, slice of bread",
    "cabinet": "cabinet, open cupboard",
    "cart": "trolley with shelves",
    "cd": "compact disc",
    "cellphone": "smartphone",
    "cloth": "crumpled cloth, rag",
    "countertop": "kitchen countertop, bathroom vanity countertop",
    "cup": "cup, drinking glass",
    "desktop": "desktop computer",
    "diningtable": "dining table, table",
    "dishsponge": "kitchen sponge",
    "drawer": "drawer, open drawer",
    "dresser": "dresser, chest of drawers",
    "fridge": "fridge, open refrigerator's shelves",
    "garbagecan": "trash can, waste bin",
    "keychain": "bunch of keys, car key",
    "knife": "kitchen knife",
    "lettuce": "head of lettuce, slice of cabbage",
    "pan": "frying pan",
    "pillow": "pillow, cushion",
    "pot": "cooking pot",
    "potato": "potato, slice of potato",
    "safe": "safe, open safe",
    "sidetable": "side table, nightstand",
    "sinkbasin": "sink, sink basin",
    "soapbar": "bar of soap",
    "soapbottle": "soap dispenser, bottle of dish soap",
    "statue": "statue, figurine",
    "stoveburner": "stove burner, stove top",
    "tissuebox": "box of tissues",
    "toiletpaper": "roll of toilet paper, empty toilet paper tube",
    "toiletpaperhanger": "toilet paper holder",
    "tomato": "tomato, slice of tomato",
    "watch": "wristwatch",
    "living_room": "living room",
    "": "room",
}


def word_vectors(names: Sequence[str], model: str, cache: Path) -> Tensor:
    texts = [
        [f"a photo of {with_article(words)}." for words in _DESCRIPTIONS.get(name, english(name)).split(", ")]
        for name in names
    ]
    if not (file := cache / f"words-{key(model, texts)}.safetensors").exists():
        of_text = ImageTextModel(model).of_text
        means = np.stack([np.mean([of_text(text) for text in own], axis=0) for own in texts])
        tensor_files.write(file, {"words": functional.normalize(torch.from_numpy(means), dim=1)}, {})
    return tensor_files.read(file)["words"]
