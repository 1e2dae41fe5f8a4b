"""The rules for incidents, timelines and what a recording holds. They are read as those in `grammar` are."""

import re

from msgspec.structs import replace

from envqa.english.lexicon.words import Words
from envqa.english.parse.rules import rule
from envqa.english.parse.tree import ANY_EVENT, WHEN, WHEN_ENDED, WHERE, WHY, Event, Request
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Exists, Records, Values
from envqa.query.queries import Inventory, Story
from envqa.query.sources import CANCELLED, FAILED, RUNNING, Incidents

_ANY = {"records": Incidents, "source": Incidents()}
_OVER = "(released|release|cleared|clear|reset|lifted|over|end|ended|disengaged|deactivated|resolved)"
_HERE = "[(in|on|from) (here|it|this|there|[the|this|your] (bag|file|recording|memory|run#|data))]"
_HELD = (
    f"[(are|were|is|was) [there|recorded|available|published|included]|DID (you|it|[the|this] (bag|recording|run#)) "
    f"(have|record|recorded|read|contain|hold|include|cover|publish)] {_HERE}"
)
_WELL = "[ok|okay|fine|properly|well|normally]"
_ALWAYS = "[[for] the (whole|entire) (time|run#)|all the time|throughout|all along]"
_STOP = re.compile(r"\b(stop|halt|paus|freez|froze|still|stationary|moving)", re.IGNORECASE)

# fmt: off
RULES = (
    rule(WHEN_ENDED, f"when (was|did|were) <incident:event> [get] {_OVER}|when did <returning:event>"),
    rule(WHEN, "when <incident:event> [start|begin]|when <failed_goal:event>"),
    rule(WHERE, "where <incident:event>|where were you (when|during|at the time of) <incident:event>"),
    rule(Count(), "where <incident:event> [the] most OFTEN", group=Field.PLACE, across="most"),
    rule(Duration(), "how long <incident:event> [last|lasted|for]"),
    rule(Duration(), "how long (after <anchor:after> <incident:before>|before <anchor:before> <incident:after>)"),
    rule(Duration("max"), "how long (was|did) (the|your) longest <incident:event> [last]", every=True),
    rule(Values(Field.VALUE), "(how (big|large|far|much)|by how much|what was the size of) <jump:event> [by]"),
    rule(Count(), "(how many|how often|count) <incident:event>"),
    rule(WHY, "(why|what (caused|triggered|led to|was the cause of)) <incident:event>"),
    rule(Count(), """
        what (is|was) (the|your) most (common|frequent) [KIND of] incident""", event=_ANY, group=Field.NAME,
        across="most"),
    rule(Values(Field.OBJECT), "WHAT <faulty:event>", every=True),
    rule(Records(), "WHAT (is|was) <incident:event>|(WHAT|LIST ALL|summarize ALL|about|describe) <incident:event>"),
    rule(Records(), f"""
        [is there|was there] anything [that] (i|you) (should|need to|ought to) (know|worry|look) [about|at] {_HERE}
        what (should i|do i need to) (know|worry|look) [about|at] {_HERE}""",
        event={"outcomes": FAILED, "is_mishap": True}),
    rule(Exists(), "[whether] <incident:event>"),
    rule(Exists(), f"""
        (did|has) <sound:event> (work|worked|(stay|stayed) (up|online)|keep (working|publishing)) {_WELL} {_ALWAYS}
        (was|were) <sound:event> [always] (working {_WELL}|ok|okay|fine|healthy|online|up|publishing) {_ALWAYS}"""),
    rule(Records(), "[what (is|was)] A_SHORT timeline of ALL incidents", event=_ANY),
    rule(WHY, """
        why (DID|BE) (you|it) [suddenly] (stop [moving|driving]|stopped [moving]|halt|halted|pause|paused|freeze)
        why (DID|BE) (you|it) ((stand|standing|sit|sitting) still|stationary|not moving|come to a (stop|halt))
        why BE not (you|it) moving|what made you stop""", event={"outcomes": CANCELLED}, story=Story(of="stop")),
    rule(Story(), """
        [what (is|was)] A_SHORT timeline [of (steps|what happen)] [(of|for|around) <incident:during>]
        (what happen|what was going on) around <incident:during>"""),
    rule(Inventory(), f"""
        (WHAT|LIST ALL) (topics|data) {_HELD}
        what (is|was) (in|inside) (the|this|your) (recording|run#|memory)
        what (does|did) (the|this|your) (recording|run#) (contain|hold|have|include) [in it]
        what (did|have) you (record|recorded)"""),
    rule(Inventory(of="signals"), f"(WHAT|LIST ALL) signals {_HELD}"),
    rule(Inventory(of="days"), f"""
        (which|what|LIST ALL) (days|dates) {_HELD}
        (which|what) (days|dates) do you have (data|records|recordings|runs#) (for|of|from)"""),
)
# fmt: on


def with_story_marked(request: Request, text: str, words: Words) -> Request:
    """ "What happened" may ask for more than steps, and "why did you stop" for more than one that was cancelled."""
    if request.wanted == WHY and request.event == Event(outcomes=CANCELLED) and _STOP.search(text):
        return replace(request, story=Story(of="stop"))
    is_open = request.wanted == Records() and request.event in (ANY_EVENT, Event(outcomes=RUNNING))
    is_plain = not (request.pick or request.limit or request.group or request.second)
    asks = "you" not in words[:4] and not {"happen", "happening", "going", "led", "preceded"}.isdisjoint(words[:4])
    sides = [side for side in (request.scope.after, request.scope.before) if side]
    if is_open and is_plain and not asks and len(sides) == 1 and sides[0].records is Incidents:
        # What it did about an incident is in the moments next to it, and often in no top-level step.
        return replace(request, story=Story(), scope=replace(request.scope, adjacent=not request.scope.open_ended))
    return replace(request, story=Story()) if is_open and is_plain and asks else request
