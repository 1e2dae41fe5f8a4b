"""What people do with each kind of object, so that generated tasks are plausible. All names are record names."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


FOOD = _names("apple bread egg lettuce potato tomato")
_DISHES = _names("bowl cup mug pan plate pot")
_CUTLERY = _names("butterknife fork knife ladle spatula spoon")
_KITCHENWARE = _names("bottle dishsponge kettle peppershaker saltshaker winebottle")
_TOILETRIES = _names("candle cloth handtowel soapbar soapbottle spraybottle tissuebox toiletpaper")
_TRINKETS = _names("cd cellphone creditcard keychain pen pencil remotecontrol watch")
_ORNAMENTS = _names("alarmclock statue vase wateringcan")
_READING = _names("book newspaper")
BULKY = _names("baseballbat basketball box laptop pillow teddybear tennisracket")

PORTABLE = FOOD | _DISHES | _CUTLERY | _KITCHENWARE | _TOILETRIES | _TRINKETS | _ORNAMENTS | _READING | BULKY
WASHED = (FOOD - {"bread"}) | _DISHES | _CUTLERY | _names("cloth dishsponge kettle soapbar")
HEATED = (FOOD - {"lettuce"}) | _names("cup mug plate")
COOLED = FOOD | _DISHES | {"winebottle"}
EXAMINED = _TRINKETS | _ORNAMENTS | _READING | BULKY | _names("bowl candle cloth mug plate tissuebox")
CONDIMENTS = _names("bottle peppershaker saltshaker winebottle")
TABLES = _names("countertop diningtable sidetable")  # of a kitchen

# What goes into each portable receptacle.
VESSELS = {
    "bowl": _TRINKETS | _CUTLERY | _names("apple egg potato tomato"),
    "box": _TRINKETS | {"candle"},
    "cup": _names("butterknife fork spoon"),
    "mug": _names("butterknife fork pen pencil spoon"),
    "pan": _CUTLERY | (FOOD - {"bread"}),
    "plate": _TRINKETS | _CUTLERY | _names("apple egg potato tomato"),
    "pot": _CUTLERY | (FOOD - {"bread"}),
}
_PLACES = {
    **dict.fromkeys(("countertop", "diningtable", "sidetable", "coffeetable", "desk", "dresser"), PORTABLE),
    **dict.fromkeys(("sofa", "armchair", "ottoman", "bed"), _TRINKETS | _READING | BULKY),
    "shelf": PORTABLE - BULKY - FOOD - _CUTLERY,
    "tvstand": _TRINKETS | _ORNAMENTS | _READING,
    "cabinet": _DISHES | _KITCHENWARE | _TOILETRIES | _READING,
    "drawer": _CUTLERY | _TRINKETS | _names("cloth dishsponge peppershaker saltshaker soapbar"),
    "fridge": COOLED | {"bottle"},
    "microwave": HEATED | {"bowl"},
    "sinkbasin": WASHED | {"handtowel"},
    "bathtubbasin": _names("cloth dishsponge handtowel soapbar"),
    "toilet": _TOILETRIES,
    "garbagecan": FOOD | _names("cd cloth dishsponge newspaper pen pencil soapbar soapbottle spraybottle toiletpaper"),
    "stoveburner": _names("kettle pan pot"),
    "coffeemachine": _names("mug"),
    "safe": _TRINKETS - {"remotecontrol"},
}
HOLLOW = _names("bathtubbasin cabinet coffeemachine drawer fridge garbagecan microwave safe sinkbasin")


def places_for(name: str) -> frozenset[str]:
    return frozenset(place for place, names in _PLACES.items() if name in names)
