"""One clause about a signal: what it asks, the statistic, the threshold, and the words that are left to name it."""

import re
from functools import cache
from typing import Any

from msgspec import Struct

from envqa.english.lexicon.signal_words import UNITS, Unit, terms_of
from envqa.english.lexicon.words import ORDINALS, Words, singular, word_set

HAIR = 1e-4  # makes a bound inclusive, also of a number that was sent in single precision
_UNIT = "|".join(sorted(map(" ".join, UNITS), key=len, reverse=True))
_NUMBER = r"(?:minus )?\d+(?:\.\d+)?"
_AMOUNT = (
    rf"(?:(?:the|a|an|its|your) )?(?:limit of )?({_NUMBER})(?: ({_UNIT}))?(?: (?:speed )?(?:limit|mark|threshold))?"
)
_BETWEEN = re.compile(rf"\bbetween ({_NUMBER})(?: (?:{_UNIT}))? and ({_NUMBER}) ({_UNIT})\b")
_COMPARISONS = (
    ("above", "speed", "faster than|quicker than"),
    ("below", "speed", "slower than"),
    ("above", "temperature", "hotter than|warmer than"),
    ("below", "temperature", "colder than|cooler than"),
    ("above", "weight", "heavier than"),
    ("below", "weight", "lighter than"),
    ("below", "range", "closer than|nearer than|within"),
    ("above", "", "above|over|past|beyond|exceed(?:s|ed|ing)?|br(?:eak|oke)|(?:more|higher|greater) than|at least"),
    ("below", "", "below|under|beneath|(?:less|lower|fewer|weaker|worse) than|at most|down to"),
    ("below", "", "(?:drop|dropped|fall|fell|sink|sank|dip|dipped) to"),
    ("above", "", "(?:rise|rose|climb|climbed|up) to"),
    ("reaches", "", "reach(?:es|ed|ing)?|hits?|pass(?:ed)?|cross(?:ed)?|(?:get|got|back|charged?) to"),
)
_ASKS = (
    ("ago", "how long ago"),
    (
        "share",
        "(?:what|which|how much) (?:share|percentage|percent|fraction|proportion|part) of (?:the |your |its )?time",
    ),
    ("share", "(?:share|percentage|percent|fraction|proportion) of (?:the |your |its )?time"),
    (
        "long",
        "how long|how much (?:of the )?time|how many (?:seconds|minutes|hours)|duration|time spent|amount of time",
    ),
    ("count", "how many times|how often|number of times|on how many occasions"),
    ("when", "(?<=^ )when|(?:at )?(?:what|which) (?:time|point|moment)"),
    ("where", "(?<=^ )where(?:abouts)?"),
    ("which", "which"),
    ("many", "how many|number of"),
    ("long", "(?<!first )(?<!last )(?<!any )(?<!whole )(?<!entire )(?<!the )(?<!this )(?<!that )time|uptime"),
)
_WHETHER = re.compile(r" (?:did|was|were|is|are|has|have|had|does|do|any|whether|if|ever) ")
_STATS = (
    ("max", "speed", "fastest|quickest"),
    ("min", "speed", "slowest"),
    ("max", "temperature", "hottest|warmest"),
    ("min", "temperature", "coldest|coolest"),
    ("max", "weight", "heaviest"),
    ("min", "weight", "lightest"),
    ("min", "range", "closest|nearest"),
    ("max", "noise", "loudest"),
    ("max", "tilt", "steepest"),
    ("longest", "", "longest"),
    ("shortest", "", "shortest"),
    ("max", "", "highest|max|maximum|top|peak(?:s|ed)?|greatest|biggest|largest|strongest|hardest|most(?! recent)"),
    ("min", "", "lowest|min|minimum|least|smallest|weakest|fewest|bottom(?:ed)? out"),
    ("mean", "", "(?:on )?average|avg|mean|typical(?:ly)?|usual(?:ly)?"),
)
# "How hot" asks for the highest, unless it names a moment.
_DEGREES = {
    "fast": ("max", "speed"), "quickly": ("max", "speed"), "slow": ("min", "speed"), "hot": ("max", "temperature"),
    "warm": ("max", "temperature"), "cold": ("min", "temperature"), "heavy": ("max", "weight"),
    "close": ("min", "range"), "near": ("min", "range"), "loud": ("max", "noise"), "humid": ("mean", "humidity"),
    "windy": ("max", "wind"), "rainy": ("max", "rain"), "noisy": ("max", "noise"),
    "steep": ("max", "tilt"), "high": ("max", ""), "low": ("min", ""), "full": ("last", ""), "strong": ("max", ""),
    "weak": ("min", ""), "big": ("max", ""), "hard": ("max", ""), "charged": ("last", "battery"), "busy": ("mean", ""),
}  # fmt: skip
_CHANGES = (
    ("fall", r"use[ds]?(?: up)?|consum(?:e|ed|ption)|drain(?:ed)?|los[et]|burn(?:ed|t)?(?: through)?|spen[dt]"),
    ("rise", r"gain(?:ed)?|regain(?:ed)?|recover(?:ed)?|recharged?|add(?:ed)?"),
    ("down", r"drop(?:ped)?|f[ae]ll|decreased?|(?:go|went) down|cool(?:ed)?(?: down| off)?|declined?"),
    ("up", r"r[io]se|increased?|(?:go|went) up|climb(?:ed)?|(?:heat|warm)(?:ed)? up|grow|grew"),
    ("change", "changed?|difference"),
)
_STILL = (
    r"(?:stand(?:ing)?|stood|sit(?:ting)?|stay(?:ed|ing)?|keep|kept|hold) (?:still|idle|around)"
    r"|stationary|idl(?:e|ed|ing)|parked|motionless|(?:at )?(?:a )?standstill|at rest|standing"
    r"|(?<=you )still(?= $)|(?<=it )still(?= $)"
)
_MOVING = r"mov(?:e|ed|es|ing)|driv(?:e|es|ing|en)|drove|in motion|on the move|travel(?:l?ed|l?ing)?|rolling|under way"
_ON = word_set("""
    on true active activated pressed press pushed triggered trigger engaged engage enabled tripped trip asserted set
    running run
""")
_OFF = word_set("off false inactive deactivated disengaged disabled")
_OVER = word_set("released release cleared reset")
# These may be in a signal's name, and do no harm where they are not.
_HINTS = word_set("""
    level levels value values reading readings state status sensor sensors signal topic data field flag button measured
    actual reported recorded logged distance rate strength load angle axis direction count control
""")
_FILLER = word_set("""
    , the a an your its my our their his her this that it they them you we i me robot bot rover drone vehicle machine
    what how much by is are was were be been being am did does has have had get got gets getting gotten go goes went
    gone going come came of in at for to from with there ever any anything something anywhere some point all total
    altogether overall combined please exactly roughly about approximately actually really still just whether if so far
    reach reached hit show showed shown say said read see saw seen report measure achieve achieved manage managed
    spend spent stay stayed become became turned switched somebody someone anyone anybody along either both each
    time times happen happened one ones according known period stretch spell
    experience experienced encounter encountered
""")
_WITH_SPEED = word_set("do doing done fly flying flew walk walking")
_WITH_WEIGHT = word_set(
    "carry carried carrying lift lifted haul hauled hold held thing on board onboard pallet box parcel tote item"
)
_WITH_CURRENT = word_set("draw drew drawn drawing pull pulled")


class Frame(Struct, frozen=True, kw_only=True):
    ask: str = ""  # "whether", or one of `_ASKS`; empty for a value
    stat: str = ""
    leaning: str = ""  # the statistic, if no moment is named
    change: str = ""  # one of `_CHANGES`, or "switch" for each time that a state became another
    above: float | None = None
    below: float | None = None
    reaches: float | None = None  # from whichever side
    unit: Unit | None = None  # of those
    shown_in: Unit | None = None
    activity: str = ""  # "moving" or "still"
    polarity: bool | None = None  # of a flag
    negated: bool = False
    always: bool = False
    edge: str = ""  # of a spell: "start" or "end"
    position: int | None = None
    flow: str = ""  # of a current: "in" or "out"
    terms: frozenset[str] = frozenset()
    hints: frozenset[str] = frozenset()
    words: str = ""  # that name the signal
    is_present: bool = False
    is_active: bool = False  # "did you …", unlike "was it …"
    is_change: bool = False  # "when did it …" is not of a state that the record began in
    is_amount: bool = False
    is_ever: bool = False
    is_plural: bool = False
    is_spelled: bool = False
    is_superlative: bool = False  # "the hottest motor" may ask for a name

    @property
    def has_bounds(self) -> bool:
        return (self.above, self.below, self.reaches) != (None, None, None)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?<= )(?:{pattern}) ")


class Text:
    """Words, from which phrases are taken."""

    def __init__(self, words: Words) -> None:
        self.rest = f" {' '.join(words)} "

    def has(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).search(self.rest)

    def take(self, pattern: str, by: str = "") -> re.Match[str] | None:
        if found := self.has(pattern):
            self.rest = f"{self.rest[: found.start()]}{by}{' ' * bool(by)}{self.rest[found.end() :]}"
        return found

    @property
    def words(self) -> Words:
        return tuple(self.rest.split())


def with_ranges_spelled(words: Words) -> Words:
    """ "Between 20 and 30 percent" is no time of day."""
    return tuple(_BETWEEN.sub(r"above \1 \3 below \2 \3", " ".join(words)).split())


def frame_of(words: Words) -> Frame | None:
    text, implied = Text(words), list[str]()
    parts: dict[str, Any] = {
        "is_present": bool(text.has("is|are|am|now|currently|current(?= [a-z])")) and not text.has("was|were|did"),
        "is_amount": bool(text.has("how much")),
        "is_ever": bool(text.has("ever|any|some")),
        "is_change": bool(text.has("did")),
        "is_active": bool(text.has("(?:did|have|has) (?:you|it|the robot)|did (?:the )?[a-z]+ing take")),
    }
    text.take("(?:(?<=you )|(?<=it )|(?<=robot ))left(?= the [a-z])", "leave")
    text.take("within(?= the [a-z]+ $)", "inside")
    text.take("(?:(?<=left )|(?<=right )|(?<=which )|(?<=front )|(?<=rear ))1(?= $| was| is| did| had)")
    if text.has("which") and not text.has("than"):
        text.take("(?:the )?(?:left or (?:the )?right|front or (?:the )?(?:rear|back))(?: 1)?")
        if found := text.has("(hott|warm|cold|cool|fast|slow|high|low|heavi|light|clos|hard)er"):
            text.take(found[0].strip(), f"{found[1]}est")
    if (
        text.has("total|altogether")
        and text.has("carr(?:y|ied)|lift(?:ed)?|haul(?:ed)?")
        and text.has("how much(?! time)")
    ):
        return None  # no reading is the sum of its loads
    if text.has("(?:you|it|robot) (?:finish|end)(?: up)? (?:at|in)"):
        return None  # of a place, and not of a state that came to an end
    text.take("right now|at the moment|now|currently")
    text.take("(?:(?:in )?(?:either|any|both) directions?|stops included|including (?:the )?stops|in absolute terms)")
    if not (_take_bounds(text, parts, implied) and _take_ask(text, parts, implied)):
        return None
    _take_conditions(text, parts)
    return _with_terms(text, parts, implied)


def _take_bounds(text: Text, parts: dict[str, Any], implied: list[str]) -> bool:
    has_number = any(word[0].isdigit() for word in text.words)
    for side, term, pattern in _COMPARISONS if has_number else ():
        if found := text.take(f"(?:{pattern}) {_AMOUNT}"):
            unit = UNITS[tuple(found[2].split())] if found[2] else None
            if side in parts or (unit and parts.get("unit", unit) != unit):
                return False
            parts |= {side: float(found[1].replace("minus ", "-"))} | ({"unit": unit} if unit else {})
            parts[side] += HAIR * (found[0].startswith("at most") - found[0].startswith("at least"))
            implied += term.split()
    if text.take("fully charged|(?:charged? )?to full", "battery"):
        parts |= {"above": 99.0}
    if parts.keys() & {"above", "below", "reaches"}:
        text.take(
            "drop(?:s|ped|ping)?|f[ae]ll(?:en|s)?|dip(?:ped)?|s[aiu]nk|r[io]sen?|climb(?:ed)?|spiked?|r[au]n|down"
        )
        implied += ["temperature"] * bool(text.take("(?:cool|heat|warm)(?:s|ed)?(?: down| off| up)?"))
        text.take("back|down|up|again")
    if found := text.take(f"in ({_UNIT})(?= $| ,)"):
        parts["shown_in"] = UNITS[tuple(found[1].split())]
    text.take("in (?:seconds|minutes)")
    return True


def _take_ask(text: Text, parts: dict[str, Any], implied: list[str]) -> bool:
    parts["always"] = bool(text.take("always|(?:the )?(?:whole|entire) time|throughout|at all times"))
    parts["always"] |= bool(text.has("(?:stay|remain|keep)(?:ed)?") and _WHETHER.match(text.rest))
    text.take("remain(?:ed)?|keep|at (?:any|some) (?:time|point)|of all time")
    if found := text.take(f"how many ({_UNIT})", "how much"):
        parts["shown_in"] = UNITS[tuple(found[1].split())]
        implied += {parts["shown_in"].term} - {"", "percent"}
    is_whether = _WHETHER.match(text.rest)
    parts["ask"] = next((ask for ask, pattern in _ASKS if text.take(pattern)), "whether" if is_whether else "")
    if is_whether and parts["ask"] != "whether":
        return False
    stats = [(stat, term) for stat, term, pattern in _STATS if text.take(pattern)]
    if len({stat for stat, _ in stats}) > 1:
        return False
    parts |= {"stat": stats[0][0], "is_superlative": bool(stats[0][1])} if stats else {}
    implied += [term for _, term in stats if term]
    if found := text.take(f"how ({'|'.join(_DEGREES)})"):
        parts["leaning"], term = _DEGREES[found[1]]
        parts["is_superlative"] = False
        implied += term.split() + ["?height"] * (found[1] in ("high", "low"))
    if text.has("obstacles?") and text.take("how far(?: away| off)?"):
        parts["leaning"] = "min"
    is_amount = not parts["ask"] and not parts.keys() & {"above", "below", "reaches"}
    if is_amount and text.take("how much did (?:you|it|the robot|the battery) (?:re)?charge", "battery"):
        parts["change"] = "rise"
    if parts["ask"] in ("when", "count", "many", "whether") and text.take(
        "(?:changed?|changes)(?! (?:back )?(?:in)?to )"
    ):
        parts["change"] = "switch"
    for change, pattern in _CHANGES if is_amount else ():
        if found := text.take(pattern):
            parts["change"] = change
            implied += ["temperature"] * found[0].startswith(("heat", "warm", "cool"))
            break
    return not (text.has("how far") or (text.has("take|took") and (parts.keys() & {"above", "below", "reaches"})))


def _take_conditions(text: Text, parts: dict[str, Any]) -> None:
    if found := text.take(f"(?:for the )?({'|'.join(ORDINALS)}|latest|final|most recent(?:ly)?|initial|earliest)"):
        parts["position"] = ORDINALS.get(found[1], 1 if found[1] in ("initial", "earliest") else -1)
    if text.take(r"(?<=battery )left(?= $)|(?<=charge )left|(?:(?<=is )|(?<=was )|(?<=have ))left(?= $| in)|remaining"):
        parts["leaning"] = "last"
    if not parts["ask"] and (found := text.take("(starting|ending|start|end)(?= [a-z])")):
        parts["position"] = 1 if found[1].startswith("start") else -1
    if parts["ask"] == "long":
        text.take("los[et] (?:to|because of|due to|on)")  # it is the time that was lost
    is_of_gps = text.has("gps|gnss|fix|rtk")
    parts["negated"] = bool(
        text.take("not|without|no|los[et]|loss" + "|drop(?:ped)? ?outs?|outages?" * bool(is_of_gps))
    )
    if is_of_gps and text.take("(?:come|came|get|got) back|back|regain(?:ed)?|recover(?:ed)?|return(?:ed)?"):
        parts |= {"negated": True, "edge": "end"}
    text.take("(?:go|went|switch(?:ed)?) back to")
    text.take("(?:take|took|under)(?= (?:manual|remote))" + "|again(?= $)" * (parts["ask"] == "when"))
    is_a_mode = text.has("(?:parked|stationary|standing|standstill) (?:mode|state)")
    if (not is_a_mode and text.take(_STILL)) or (
        parts["ask"] in ("long", "share", "whether") and text.take("stopped(?= $| for| in)")
    ):
        parts["activity"] = "still"
    elif text.take(_MOVING):
        parts["activity"] = "moving"
    if text.take(r"(?:go|goes|went|gone) off"):
        parts["polarity"] = True
    if text.take(r"start(?:s|ed)?|beg[aiu]n"):
        parts["edge"] = "start"
    elif text.take(r"(?<!emergency )(?<! e )stop(?:s|ped)?|finish(?:ed)?|end(?:s|ed)?|(?:is |was )?done"):
        parts["edge"] = "end"
    if parts["ask"] == "long" and not parts.get("activity"):
        text.take("(?:take|took)(?: you| it)? to|(?:take|took|last|lasted)(?= $)")
    if text.take("discharg(?:e|ing)"):
        parts["flow"] = "out"
    elif text.has("current") and text.take("charg(?:e|ing)(?= current)"):
        parts["flow"] = "in"


def _with_terms(text: Text, parts: dict[str, Any], implied: list[str]) -> Frame | None:
    text.take(
        "(?<=the )current(?= (?:battery|speed|temp|mode|state|volt|charge|gps|altitude)[a-z]*)"
        "|(?<=your )current(?= [a-z]+)"
    )
    text.take("(?<=left )side|(?<=right )side|run|ran|running" if implied else "(?<=left )side|(?<=right )side")
    text.take(
        "(?:switch|change|put)(?:ed|d)? (?:back )?(?:in)?to|enter(?:ed)?(?= [a-z]+ (?:mode|state))|(?:go|went) into"
    )
    text.take("(?:turn|turned|switch|switched)(?= on | off | the [a-z ]+ o(?:n|ff) $)")
    text.take("recharg(?:e|ed|ing)|on charge|charging (?:sessions?|cycles?)", "charge")
    if text.has("people|persons?|pedestrians?|humans?"):
        text.take("around|nearby|in view")
        text.take("detect(?:ed)?|spot(?:ted)?|meet|met")
        text.take("at (?:once|a time|1 time|the same time)" if parts.get("stat") == "max" else "at once")
    if parts["ask"] == "many":
        text.take("(?:(?<=you )|(?<=it )|(?<=robot ))(?:make|finish|do)|(?<=were )(?:made|finished)")
    elif parts["ask"] in ("", "which") and not parts.get("change"):
        text.take("(?:(?<=go )|(?<=went ))through(?= $)|(?:visit|visited|use|used)(?= $)")
    text.take("(?<=mode )used|(?:use|used|operated?)(?= (?:in )?[a-z]+ mode)|arrived?(?= (?:on|at) [a-z]+ \\d)")
    said = [word for word in text.words if word not in _FILLER]
    terms = [*terms_of(tuple(map(str.lower, _with_joints_kept(text.words)))), *implied]
    terms += [parts["unit"].term] if "unit" in parts else []
    if "current" in terms and _WITH_CURRENT.intersection(said):
        parts.setdefault("flow", "out")
    harmless = {*_WITH_SPEED} if {"speed", "height", "?height", "altitude"} & {*terms} else set()
    harmless |= _WITH_WEIGHT if {"weight", "payload", "load"} & {*terms} else set()
    harmless |= _WITH_CURRENT if "current" in terms else set()
    flags = [word for word in said if word in _ON | _OFF | _OVER and word not in harmless]
    if (
        parts["ask"] in ("", "which") and flags == ["on"] and not parts.get("stat", "").endswith("est")
    ):  # "on the joint"
        harmless, flags = harmless | {"on"}, [word for word in flags if word != "on"]
    if flags:
        parts["polarity"] = not any(word in _OFF for word in flags)
        parts |= {"edge": "end"} if _OVER.intersection(flags) else {}
    kept = [word for word in _with_joints_kept(text.words) if word not in harmless and word not in flags]
    terms = [term for term in terms_of(tuple(map(str.lower, kept))) if term not in _FILLER or term.upper() in kept]
    spelled = {term for word in kept if word.isupper() for term in terms_of((word.lower(),))}
    hints = {term for term in terms if term in _HINT_TERMS and term not in spelled}
    hints |= {term[1:] for term in implied if term[0] == "?"} | set(terms_of(tuple(flags)))
    hard = frozenset(terms) - hints | {term for term in implied if term[0] != "?"}
    plain = [word for word in kept if word not in _FILLER]
    hints |= {"each"} if text.has("each|both") else set()
    is_plural = text.has("each|both|all the") or any(
        singular(w) != w and w not in ("gps", "amps", "volts") for w in plain
    )
    return Frame(
        **parts,
        terms=hard,
        hints=frozenset(hints),
        words=" ".join(dict.fromkeys((*map(str.lower, plain), *(t for t in implied if t[0] != "?")))),
        is_plural=bool(is_plural) and not spelled,
        is_spelled=bool(spelled),
    )


def _with_joints_kept(words: Words) -> list[str]:
    """Filler goes, except within a phrase such as "state of charge"."""
    joints = {("state", "of"), ("level", "of"), ("rate", "of"), ("told", "to"), ("asked", "to"), ("set", "point")}
    pairs = zip(("", *words), words, (*words[1:], ""), strict=False)
    return [
        w for before, w, after in pairs if w not in _FILLER or ((before, w) in joints and after not in ("the", "your"))
    ]


_HINT_TERMS = frozenset(term for word in _HINTS for term in terms_of((word,)))
WORDS = frozenset(
    re.findall(
        "[a-z]{2,}",
        " ".join((*(row[-1] for row in (*_COMPARISONS, *_ASKS, *_STATS, *_CHANGES)), _STILL, _MOVING, *_DEGREES)),
    )
).union(_ON, _OFF, _OVER, _HINTS, _FILLER, _WITH_WEIGHT, ("moving", "driving", "charging", "exceed", "exceeded"))
