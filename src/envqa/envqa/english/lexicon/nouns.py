"""Other words for household things."""

import re

from envqa.english.lexicon.words import word_set

# Each of these is the same thing as its key.
SYNONYMS = {
    "alarm clock": "clock, alarm",
    "aluminum foil": "foil, aluminium foil, tin foil",
    "arm chair": "recliner, easy chair, lounge chair",
    "baseball bat": "bat",
    "basket ball": "ball",
    "bathtub": "tub, bath",
    "book": "notebook, novel, textbook",
    "box": "carton",
    "bread": "loaf",
    "cabinet": "cupboard, closet",
    "candle": "candlestick, candle holder",
    "cd": "disc, disk, dvd, compact disc",
    "cell phone": "phone, mobile, mobile phone, smartphone, telephone, iphone",
    "cloth": "rag, washcloth, wash rag, dishcloth",
    "coffee machine": "coffee maker, espresso machine, coffee brewer, keurig",
    "counter top": "counter, worktop, island",
    "credit card": "card, debit card",
    "desk lamp": "table lamp",
    "dining table": "dinner table",
    "dish sponge": "sponge",
    "dresser": "bureau, chest of drawers, credenza, sideboard",
    "elevator": "lift",
    "faucet": "tap",
    "flashlight": "torch",
    "lab": "laboratory",
    "living room": "lounge, sitting room",
    "hallway": "hall, corridor",
    "wrench": "spanner",
    "cart": "trolley",
    "fridge": "refrigerator, freezer, icebox, frig",
    "garbage can": "trash, trash can, bin, garbage, trash bin, garbage bin, waste basket, waste bin, dustbin, rubbish, "
    "rubbish bin, recycling bin, recycling can, recycle bin, waste can, trash basket",
    "house plant": "plant, potted plant",
    "kettle": "teapot, tea kettle",
    "key chain": "key, key ring, car key",
    "ladle": "scoop",
    "laptop": "computer, laptop computer",
    "laundry hamper": "hamper, laundry basket",
    "lettuce": "cabbage",
    "microwave": "microwave oven",
    "mug": "coffee cup, coffee mug",
    "newspaper": "magazine",
    "ottoman": "footrest",
    "painting": "picture",
    "pan": "frying pan, skillet, fry pan",
    "pepper shaker": "pepper",
    "pillow": "cushion",
    "pot": "saucepan",
    "remote control": "remote, controller, tv remote, clicker",
    "salt shaker": "salt",
    "scrub brush": "brush, toilet brush",
    "shelf": "bookshelf, bookcase, shelving",
    "spatula": "turner",
    "side table": "end table, night stand, bedside table, night table",
    "soap bar": "bar of soap, bar soap",
    "soap bottle": "soap dispenser, liquid soap, hand soap, dish soap, lotion, lotion bottle, dispenser",
    "sofa": "couch, settee, loveseat",
    "spray bottle": "sprayer, spray, squirt bottle",
    "statue": "figurine, sculpture, statuette, trophy, figure",
    "stove burner": "stove, burner, stove top, hob, cooktop, range",
    "teddy bear": "teddy, bear",
    "television": "tv, telly",
    "tennis racket": "racket, racquet, tennis racquet",
    "tissue box": "kleenex, kleenex box",
    "toilet": "toilet tank, commode",
    "toilet paper": "toilet roll, tissue roll, toilet paper roll, toilet tissue, tp",
    "toilet paper hanger": "toilet paper holder, toilet roll holder, toilet paper dispenser, paper holder",
    "towel holder": "towel rack, towel rail",
    "vacuum cleaner": "hoover",
    "watch": "wristwatch",
    "watering can": "water can, watering pot",
}

# The simulator puts things in a sink's basin, and people put them in the sink.
PARTS = {"sink": "sink basin", "bathtub": "bathtub basin"}

# What else people may mean by a word. These are tried only where nothing has the word as its own name.
SIMILAR = {
    "cup": "mug",
    "mug": "cup",
    "glass": "cup, glass bottle, vase",
    "pot": "kettle",
    "saucepan": "pan",
    "pan": "pot",
    "pen": "pencil",
    "pencil": "pen",
    "spoon": "ladle",
    "ladle": "spoon",
    "dish": "plate, bowl",
    "saucer": "plate",
    "platter": "plate",
    "container": "bowl, box, cup, pot, vase, garbage can, soap bottle",
    "towel": "cloth",
    "cloth": "hand towel, towel",
    "napkin": "cloth",
    "soap": "soap bar, soap bottle",
    "soap bottle": "spray bottle",
    "paper": "newspaper, toilet paper",
    "roll": "toilet paper",
    "tube": "toilet paper",
    "holder": "toilet paper hanger",
    "jar": "glass bottle, vase",
    "vase": "glass bottle, statue, cup",
    "wine bottle": "glass bottle",
    "glass bottle": "bottle, wine bottle",
    "light": "desk lamp, floor lamp, light switch",
    "desk lamp": "floor lamp",
    "floor lamp": "desk lamp",
    "water": "faucet",
    "sink": "faucet",
    "table": "desk, dresser, tv stand",
    "side table": "dresser, coffee table",
    "coffee table": "dining table, ottoman",
    "dining table": "side table",
    "island": "dining table",
    "dresser": "side table, drawer",
    "cabinet": "drawer, dresser, side table",
    "stand": "side table, dresser",
    "tv stand": "dresser, coffee table",
    "shelf": "cart, side table",
    "rack": "shelf, cart, side table",
    "seat": "arm chair, chair, sofa",
    "oven": "microwave, stove burner",
    "door": "fridge, microwave, cabinet, safe",
    "fruit": "apple, tomato",
    "vegetable": "tomato, potato, lettuce",
    "food": "apple, bread, egg, lettuce, potato, tomato",
    "toast": "bread",
    "slice": "apple, bread, lettuce, potato, tomato",
    "pear": "apple",
    "bar": "soap bar",
    "carafe": "glass bottle",
    "flask": "glass bottle",
    "bowl": "cup, pot",
    "plate": "pan",
    "goblet": "cup",
    "bucket": "garbage can",
    "ledge": "shelf",
    "shelving unit": "shelf, side table",
    "hook": "toilet paper hanger",
    "tissue": "tissue box, toilet paper, cloth",
    "bench": "shelf, side table",
    "towel holder": "hand towel holder",
    "salt shaker": "pepper shaker",
    "pepper shaker": "salt shaker",
    "basket": "garbage can",
    "tray": "plate",
    "cleaner": "spray bottle, soap bottle",
    "wineglass": "cup",
}

# "A slice of apple" and "the top of the table" are about the apple and the table.
PORTIONS = word_set("""
    slice piece half chunk wedge part bit head loaf roll bar set pair top side edge corner middle center centre back
    front bottom end inside interior surface door lid tank basin seat arm cushion shelf rack section area rim level
    tier 1
""")
# Nouns that stand for anything at all.
GENERAL = word_set("anything something thing object item stuff everything anywhere somewhere anyone anybody someone")
CATEGORIES = word_set("""
    tool food supply medicine medication drug drink dish utensil equipment machine device person vegetable fruit grocery
    good part appliance ingredient
""")
GENERAL_PLACES = word_set("place location room spot area destination goal")
ROOMS = re.compile(
    r"((?<!b)(?<!mush)room|kitchen|hall|hallway|corridor|office|study|lounge|lobby|garage|pantry|basement|attic)_?\d*$"
)

# Things are in these, and on other furniture.
CONTAINERS = word_set("""
    bathtub bathtubbasin bowl box cabinet cup drawer fridge garbagecan laundryhamper microwave mug pan pot safe sink
    sinkbasin toaster
""")
FITTINGS = word_set("shelf rack tray drawer")
VESSELS = word_set("bowl box cup mug pan plate pot")  # which are carried with what is in them
SURFACES = word_set("""
    table shelf counter desk floor bench tray rack stand bed sofa chair conveyor pallet cart plate roof pad platform
""")
