"""The things that a match is compared with. `tools/embed_common_things.py` stores their vectors."""

from envqa.ithor.names import with_article
from envqa_vision.models import WEIGHTS

VECTORS = WEIGHTS / "common_things.safetensors"  # the model would take a quarter of a minute over them

_WORDS = """
    wall floor ceiling door window shelf table desk chair sofa bed cabinet drawer counter sink toilet bathtub mirror
    curtain rug lamp picture stairs pipe handle knob shadow light tile pole sign fridge oven microwave
    washing_machine television monitor laptop keyboard phone camera remote_control speaker clock fan printer cable
    power_outlet machine robot gripper cup glass bottle jar can bowl plate pot pan kettle knife fork spoon tray lid
    sponge soap brush towel paper tissue pillow blanket shirt shoe hat bag box basket bin bucket vase candle book
    pen card key scissors tape screwdriver hammer clamp screw rope stick board block ball toy wheel ladder pallet
    cart car truck bicycle apple banana orange tomato potato egg bread vegetable snack plant flower tree grass road
    building rock person hand dog cat bird
"""
THINGS = tuple(word.replace("_", " ") for word in _WORDS.split())
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "gray")


def caption(thing: str) -> str:
    return f"a photo of {with_article(thing)}."


CAPTIONS = tuple(map(caption, (*THINGS, *(f"{colour} object" for colour in COLOURS))))
