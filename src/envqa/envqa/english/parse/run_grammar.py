"""The rules for the runs themselves. "The last run" is read wherever a task may stand, and needs none."""

from envqa.english.parse.rules import rule
from envqa.english.parse.tree import WHEN
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Exists, Records, Values
from envqa.query.sources import FAILED, Runs

_A_RUN = {"records": Runs}
_FAILED = _A_RUN | {"outcomes": FAILED}
_WENT_WELL = _A_RUN | {"ended_well": True}
_KEPT = "[YOU_DID|(did|have) you (make|made|record|recorded|got)|(were|are) recorded|are in (the|your) memory|exist]"

# fmt: off
RULES = (
    rule(Count(), f"how many runs# {_KEPT}", event=_A_RUN),
    rule(Count(), "how many runs# [have|did you] (fail|failed)", event=_FAILED),
    rule(Count(), "how many runs# (succeeded|were successful|went well)", event=_WENT_WELL),
    rule(Records(), f"(WHAT|LIST ALL|ALL) runs# {_KEPT}", event=_A_RUN, every=True),
    rule(Records(), "(WHAT|LIST ALL) (run#|runs#) [that] [has|have] (fail|failed)", event=_FAILED, every=True),
    rule(Records(), "WHAT (run#|runs#) (succeeded|BE successful|went well)", event=_WENT_WELL, every=True),
    rule(Records(), "WHAT (is|was) (the|your) <position> run#|WHAT run# (was|came) [the] <position>", event=_A_RUN),
    rule(Records(), "WHAT run# TOOK SLOWEST|WHAT (is|was) (the|your) SLOWEST run#|WHAT run# is [the] SLOWEST",
         event=_A_RUN, pick="longest"),
    rule(Records(), "WHAT run# TOOK QUICKEST|WHAT (is|was) (the|your) QUICKEST run#|WHAT run# is [the] QUICKEST",
         event=_A_RUN, pick="shortest"),
    rule(Exists(), "(did|has|have) (any|a) [of (the|your)] (run#|runs#) (fail|failed)", event=_FAILED),
    rule(Duration("each"), "how long (did|was|is) (each|every) run# [take|last]", event=_A_RUN, every=True),
    rule(Duration("max"), "how long (did|was|is) (the|your) SLOWEST run# [take|last]", event=_A_RUN, every=True),
    rule(Duration("min"), "how long (did|was|is) (the|your) QUICKEST run# [take|last]", event=_A_RUN, every=True),
    rule(Duration(), "how long (did|do|does|BE) (ALL runs#|a run#) [take|last]", event=_A_RUN, every=True),
    rule(WHEN, "when (were ALL runs#|did (each|every) run# (start|begin))", event=_A_RUN, every=True),
    rule(Values(Field.RUN), """
        [in|during|on] WHAT (run#|runs#) (DID|was|were) <event:part> [in|during]
        WHAT (run#|runs#) (had|has|have|included|involved|contains|contained) <anchor:part>
        LIST ALL runs# (in which|where|during which) <event:part>""", every=True),
    rule(Count(Values(Field.RUN)), """
        in how many runs# DID <event:part>|how many runs# (had|have|included|involved|contained) <anchor:part>"""),
)
# fmt: on
