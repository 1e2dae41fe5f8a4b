"""The rules for what was seen, and how things stood. The log and the camera answer from the same reading."""

from envqa.english.parse.rules import reworded, rule
from envqa.english.parse.tree import WHAT, WHEN, WHERE
from envqa.query.measures import Exists
from envqa.query.queries import Aspect, By
from envqa.query.sources import Sightings

_SEEN = {"records": Sightings}
_SIDES = {
    "near": "(next to|near|beside)",
    "under": "under",
    "above": "above",
    "behind": "behind",
    "in_front": "in front of",
}

# fmt: off
SIGHT = (
    rule(Aspect.ROOM, "WHAT ([KIND of] (room|place) BE (this|that|it)|KIND of (room|place) BE you in)"),
    rule(Aspect.VIEW, "WHAT [THINGS] (do|can) you see [now]", edge="end"),
    rule(Aspect.VIEW, "describe (what you see|(the|your) (scene|view|room|surroundings))|WHAT [THINGS] could you see"),
    rule(Aspect.CONTENTS, "BE your hand STILL (empty|free) [now]|BE you empty handed", measure="none"),
    rule(Aspect.CONTENTS, "(is|are) there <thing> in your hand [now]", measure="exists"),
    rule(Aspect.PLACE, """
        (is|are) there STILL <thing> [left] IN <thing:place> [now]
        (does|do) <thing:place> (contain|hold|have) <thing> [in it]""", measure="exists"),
    rule(Exists(), "(BE there|DID you see) <thing> [,] or [was there] <thing:other>", event=_SEEN, joint=By.HAPPENED),
    rule(Exists(), """
        (BE there|(has|have) there been|(DID|can) you [ever] see) <thing> [IN <thing:place>|anywhere|around]
        whether (you [have] [ever] see|there BE) <thing> [IN <thing:place>]
        BE <thing> [ever] (see|visible|present|in view|in see)""", event=_SEEN),
    rule(WHERE, """
        where [and when|were you when] [did|have] you [<position>] see <thing> NTH [[,] and when [was (it|that)]]
        where (was|were) <thing> [<position>] see NTH
        where (was|were) <thing> (when|the last time) you [last] see (it|them) [last]""", event=_SEEN),
    rule(WHEN, """
        when [and where] [did|have] you [<position>] see <thing> NTH [[,] and where [were you|was (it|that)] [then]]
        when (was|were) <thing> [<position>] (see|visible|in view) NTH
        when (was|is) the <position> time [that] you see <thing>""", event=_SEEN),
    rule(Aspect.CONTENTS, "what else BE <thing:place>"),
    rule(WHAT, "WHAT [THINGS] [did|have] you see [IN <thing:place>]|WHAT THINGS BE (there|see)", event=_SEEN),
    rule(Aspect.COLOUR, "(WHAT (color|colors) BE|what BE the color of) <handled:thing>|what color <thing> BE"),
    rule(Aspect.MATERIAL, """
        WHAT material BE <handled:thing> [made (of|from)]
        what BE (the material of <handled:thing>|<handled:thing> made (of|from|out of))"""),
)

WORLD = (
    rule(Aspect.CONDITION, "(BE you|whether you BE) STILL <robot_state:state> [now]", measure="exists"),
    rule(Aspect.CONTENTS, """
        WHAT [else|<kind>] (BE you STILL|you BE) (holding|carrying|gripping) [in your hand|on to|onto] [now]
        what have you got
        WHAT [else|<kind>] (BE|(do|did) you (have|hold)|have you got) (in (your|the) hand|(with|on) you) [now]"""),
    rule(Aspect.CONTENTS, """
        (BE you|whether you BE) STILL (holding|carrying) <thing> [now]
        (do you STILL have|have you STILL got) <thing> [in your hand|with you|on you]
        BE <thing> STILL in your hand [now]""", measure="exists"),
    rule(Aspect.PLACE, """
        where (BE you|you BE|did you end up) [now]
        WHAT (room|place) BE you in [now]
        what BE your [current] (location|position)"""),
    rule(Aspect.PLACE, """
        where BE <thing> [located|kept|now|at|last]
        where <thing> BE [located|kept|stored|left|sitting] [now|at]
        where (can|could|do|would|will|should) i (find|get|look for) <thing>
        where (did <thing> (go|end up)|(has|have) <thing> (gone|got to|ended up))
        [what BE] the [current|last known|last] (location|position|place) of <thing>
        who (has|got|received) <thing> [now]
        WHAT (room|place) BE <thing> in [now]
        what BE <thing> (in|on)"""),
    rule(Aspect.LIQUID, "WHAT (liquid|drink) BE in <thing>|what (is|are) <thing> filled with"),
    rule(Aspect.CONTENTS, """
        WHAT [<kind>|else] BE [there|left|now|still|stored] IN <thing:place> [now]
        what (does|did) <thing:place> (contain|hold|have|receive) [in it|on it|inside]
        (anything|LIST ALL THINGS|[list] everything) [that is] IN <thing:place>
        [list] what [THINGS] (is|are) (sitting|lying|kept) IN <thing:place>
        [LIST] the contents of <thing:place>"""),
    rule(Aspect.CONTENTS, "how many <thing> BE [there|left|now] IN <thing:place> [now]", measure="count"),
    rule(Aspect.MEMBERS, """
        how many [<state>] <thing> (BE there|(DID|can) you see)
        how many <thing> (is|are) <state>""", measure="count"),
    rule(Aspect.CONDITION, """
        [in] WHAT (state|condition) BE <thing> [in] [now|when you last see (it|them)]
        [what BE] [the] [current|last known] (state|condition|status) of <thing> [now]
        (has|have) <thing> been <state> [,] or [is it|are they] STILL <state:other_state>
        did you leave <thing> <state> or <state:other_state>
        (BE <thing>|whether <thing> BE) STILL <state> [,] or [is it] STILL <state:other_state> [now]"""),
    rule(Aspect.CONDITION, """
        ((is|are) <thing>|whether <thing> (is|are)) STILL <state> [now]
        ((was|were) <thing>|whether <thing> (was|were)) [still|left] <adjective:state>
        did you leave <thing> <adjective:state>""", measure="exists"),
    rule(Aspect.PLACE, """
        (BE <thing>|whether <thing> BE) STILL IN <thing:place> [now]
        (is|are) <thing> still <thing:place>""", measure="exists"),
    rule(Aspect.MEMBERS, "WHAT [<known_kind:thing>] (is|are) STILL <state> [now]"),
    rule(Aspect.PLACE, "are you STILL (in|at) <thing:place> [now]", measure="exists"),
)

# What few records tell, and a picture does.
_LOOKS = (
    rule(Aspect.SHAPE, "what shape BE <handled:thing>"),
    rule(Aspect.KIND, "what KIND of <thing> (BE (it|that|this|there)|did you see)"),
    rule(Aspect.APPEARANCE, "what DID <handled:thing> look like|describe <handled:thing>"),
    rule(Aspect.WRITING, "what BE written IN <thing>"),
    rule(Aspect.CONDITION, "BE <thing> STILL <look:state>", measure="exists"),
    rule(Aspect.CONDITION, "BE <thing> <look:state> or <look:other_state>"),
    rule(Aspect.CONTENTS, "how many <thing> (DID|can) you see IN <thing:place>", measure="count"),
    *(rule(Aspect.CONTENTS, f"what (BE [there]|did you see) {words} <thing:place>", side=side)
      for side, words in _SIDES.items()),
    *(rule(Aspect.CONTENTS, f"BE there (anything|something) {words} <thing:place>", measure="exists", side=side)
      for side, words in _SIDES.items()),
)
# fmt: on

# Tried last. A camera can look for anything, so here a thing may be any phrase: "a person wearing a hard hat".
OPEN_RULES = tuple(
    reworded(each, "thing", "phrase")
    for each in (*SIGHT, *_LOOKS, *WORLD)
    if "<thing" in each.pattern.text or "<handled" in each.pattern.text
)
# Only for a question that is put to a picture by name.
ANY_QUESTION = rule(Aspect.VIEW, "<caption:thing>")
