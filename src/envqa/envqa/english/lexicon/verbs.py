"""Common verbs: their synonyms, and what they do to the world."""

from dataclasses import dataclass

from envqa.ithor.actions import Action
from envqa.query.senses import Effect, Relation


@dataclass(frozen=True, slots=True)
class Family:
    synonyms: str = ""
    effect: Effect = Effect.NONE
    state: str = ""
    implied_by: str = ""  # families whose steps also do this


FAMILIES = {
    "go": Family(
        "goto, walk, drive, navigate, travel, head, visit, approach, come, reach, arrive, enter, fly, proceed, nav",
        Effect.GO,
        implied_by="move",
    ),
    "pick up": Family(
        "pickup, pick, grab, take, grasp, grip, lift, lift up, raise, collect, retrieve, get, remove, gather, "
        "take out, take down, pull out, get out, take up, obtain, snatch, acquire, scoop up, hold",
        Effect.TAKE,
        implied_by="fetch",
    ),
    "fetch": Family("", Effect.TAKE, implied_by="pick up, deliver"),
    "put": Family(
        "place, set, put down, set down, lay, leave, drop, store, stow, deposit, insert, position, stick, sit, rest, "
        "putdown, put away, return, hang, stack, release, stand, stash, add, slide, shelve",
        Effect.PUT,
        implied_by="move, deliver",
    ),
    "move": Family("transfer, relocate, shift, pick and place", Effect.PUT, implied_by="put, deliver"),
    "deliver": Family(
        "bring, carry, transport, drop off, dropoff, serve", Effect.PUT, implied_by="put, move, give, escort"
    ),
    "give": Family("hand over, hand, handover, pass, hand off", Effect.PUT, implied_by="deliver"),
    "escort": Family("guide, lead, accompany", Effect.PUT),
    "replace": Family("change, swap, swap out, exchange, renew"),
    "lubricate": Family("grease, oil, lube"),
    "call": Family("summon, request"),
    "discard": Family("trash, throw away, throw out, dispose of, dispose, toss out", Effect.PUT),
    "throw": Family("toss, hurl, fling, chuck", Effect.PUT),
    "slice": Family("cut, chop, dice, carve, cut up, halve, split", state="sliced"),
    "clean": Family(
        "wash, rinse, scrub, wipe, wash off, rinse off, rinse out, wash out, clean off, wet", state="clean"
    ),
    "heat": Family("warm, microwave, cook, reheat, nuke, heat up, warm up", state="hot"),
    "cool": Family("chill, refrigerate, freeze, cool down, cool off", state="cold"),
    "open": Family("pull open", state="open"),
    "close": Family("shut", state="closed"),
    "turn on": Family(
        "switch on, power on, toggle on, activate, light, start up, start, enable", state="on", implied_by="toggle"
    ),
    "turn off": Family(
        "switch off, power off, toggle off, shut off, shut down, stop, deactivate, disable", state="off"
    ),
    "toggle": Family("flip", implied_by="turn on, turn off"),
    "break": Family("smash, shatter, crack", state="broken"),
    "fill": Family("refill, fill up, top up", Effect.FILL),
    "empty": Family("drain, pour out, dump", Effect.CLEAR, state="empty"),
    "make dirty": Family("dirty, soil, stain, get dirty", state="dirty"),
    "use up": Family("deplete, consume", state="used_up"),
    "tidy": Family("tidy up, clear, declutter", Effect.CLEAR),
    "unload": Family("unpack", Effect.CLEAR),
    "find": Family("locate, look for, search for, search"),
    "push": Family("shove, nudge"),
    "wait": Family("pause, idle, wait for"),
    "lock": Family(state="locked"),
    "unlock": Family(state="unlocked"),
    "dock": Family(state="docked"),
    "undock": Family(state="undocked"),
    "charge": Family("recharge", state="charged"),
    "inspect": Family("check, examine, look over, look at"),
    "photograph": Family("snap"),
    "vacuum": Family("hoover", state="clean"),
    "mop": Family(state="clean"),
    "sweep": Family(state="clean"),
    "disinfect": Family("sanitize, sanitise, sterilize, sterilise", state="clean"),
    "repair": Family("fix, mend", state="intact"),
    "say": Family("speak, announce"),
    "greet": Family("welcome"),
    "stir": Family("mix"),
    "make": Family("prepare, brew"),
    "restart": Family("reboot"),
    "water": Family("irrigate"),
    "collide": Family("collide with, crash, crash into, bump, bump into, run into"),
    "hit": Family(implied_by="collide"),
    "recover": Family(),
    "back up": Family("reverse"),
} | {
    verb: Family()
    for verb in """
        load scan pour pull press fold unfold dry iron feed weigh measure read write follow patrol
        paint weld drill screw unscrew tighten loosen assemble attach detach plug unplug sort pack wrap label calibrate
        spin rotate wave play mow harvest spray dust polish peel boil fry bake toast eat drink shake knock ring send
        sample test map park climb dig build buy sing dance kick spill restock record report
    """.split()  # noqa: SIM905
}

# Read so only in an action's name. In a question about a kitchen, "the lower shelf" and "take it off" mean otherwise.
ACTION_FAMILIES = {
    "lower": ("put", FAMILIES["put"]),
    "take off": ("take off", Family("lift off, launch", state="airborne")),
    "land": ("land", Family(state="landed")),
    "arm": ("arm", Family(state="armed")),
    "disarm": ("disarm", Family(state="disarmed")),
    "sit down": ("sit down", Family("sit")),
    "stand up": ("stand up", Family("stand, get up")),
}
# These take no object: `dock charger` is "dock at the charger".
PREPOSITIONS_OF_VERBS = {
    "dock": "at", "undock": "from", "land": "on", "take off": "from", "hover": "at", "sit down": "on", "sit": "on",
    "stand up": "from", "knock": "on", "wave": "at", "speak": "to", "talk": "to", "look": "at", "point": "at",
    "collide": "with",
}  # fmt: skip

# "How many deliveries", "why did the inspection fail"
NOUNS_OF_VERBS = {
    "delivery": "deliver", "inspection": "inspect", "navigation": "navigate", "trip": "go", "journey": "go",
    "placement": "place", "calibration": "calibrate", "measurement": "measure", "removal": "remove",
    "photo": "photograph", "picture": "photograph", "replacement": "replace", "disinfection": "disinfect",
    "lubrication": "lubricate", "collision": "collide", "recovery": "recover",
}  # fmt: skip
# Words in an action's name that say nothing about it.
FILLERS = frozenset(
    {
        "object",
        "obj",
        "item",
        "location",
        "action",
        "pose",
        "poses",
        "task",
        "skill",
        "base",
        "target",
        "goal",
        "waypoint",
    }
    | {"to", "the", "a", "at", "through"}
)
PARTICLES = frozenset({"up", "down", "over", "on", "off", "out", "in", "away", "back"})

# The papers' actions whose names do not spell their verbs.
HOUSEHOLD_VERBS: dict[str, tuple[str, Relation]] = {
    Action.GOTO: ("go", Relation.TO),
    Action.PICK_UP: ("pick up", Relation.TO),
    Action.TOGGLE: ("turn on", Relation.TO),
    Action.TURN_ON: ("turn on", Relation.TO),
    Action.TURN_OFF: ("turn off", Relation.TO),
    Action.MOVE_OUT: ("move", Relation.FROM),
    Action.PUT_NEAR: ("put", Relation.NEAR),
    Action.THROW_TO_HIT: ("throw", Relation.HIT),
    Action.THROW_TO_BREAK: ("throw", Relation.BREAK),
    Action.FILL: ("fill", Relation.WITH),
    Action.DIRTY: ("make dirty", Relation.TO),
}

# How a question may name a state. "Full" and "complete" each stand for several, which the reasoner tells apart.
STATE_WORDS = {
    "open": "open, opened, ajar",
    "closed": "closed, shut, close",
    "on": "on, turned on, switched on, running, lit",
    "off": "off, turned off, switched off",
    "dirty": "dirty, soiled",
    "clean": "clean, cleaned, washed, rinsed",
    "broken": "broken, smashed, shattered, cracked",
    "intact": "intact, unbroken",
    "sliced": "sliced, cut, chopped, cut up",
    "whole": "whole, unsliced, uncut",
    "complete": "complete",
    "empty": "empty, emptied",
    "full": "full, filled",
    "used_up": "used up",
    "unused": "unused",
    "cooked": "cooked",
    "raw": "raw",
    "hot": "hot, warm, heated",
    "cold": "cold, cool, chilled, cooled",
    "locked": "locked",
    "unlocked": "unlocked",
    "docked": "docked",
    "undocked": "undocked",
    "charged": "charged",
    "armed": "armed",
    "disarmed": "disarmed",
    "airborne": "airborne, in the air",
    "landed": "landed, on the ground",
}
ROBOT_STATES = frozenset({"docked", "undocked", "charged", "armed", "disarmed", "airborne", "landed"})
