"""A rule of the grammar, and the phrases that rules share, which they write in capitals."""

import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.parse.patterns import Pattern
from envqa.english.parse.tree import Request, ScopePhrase

_SHARED = {
    "BE": "(is|are|was|were)",
    "DID": "(did|have|has|had|do|does|could)",
    "WHAT": "(what|which)",
    "THINGS": "(thing|things|object|objects|item|items|else)",
    "IN": "(in|on|inside|inside of|on top of|at)",
    "STILL": "[still|now|already]",
    "LIST": "(list|name|enumerate|what are|what were)",
    "ALL": "[all] [of] [the|your]",
    "TAKE": "[did|does|do|has|have] [it|that] (take|takes|took|taken) [you] [to|for]",
    "TOOK": "(took|takes|lasted|was) [you] [the]",
    "SLOWEST": "(longest|slowest|most time)",
    "QUICKEST": "(shortest|quickest|fastest|least time)",
    "OFTEN": "[often|frequently]",
    "KIND": "(kind|sort|type)",
    "RATE": "(rate|ratio|percentage)",
    "SHARE": "(what|which) (share|percentage|percent|fraction|proportion|part) of [all] [of]",
    "CAME": "[thing|step|task|1] (happen|came|was|(did|do) you do|was done)",
    "EITHER": "[,] <anchor:event> [,] or <anchor:second>",
    "OPTIONS": "[,] <thing:option> [,] or <thing:other_option>",
    "TRAVEL": "(go|gone|went|travel|traveled|travelled|drive|driven|drove|move|moved|walk|walked|cover|covered|come"
    "|fly|flew|flown|navigate|navigated|roll|rolled|run|ran)",
    "WELL": "(go (well|ok|okay|smoothly|fine)|succeed|work|successful)",
    "FINISHED": "([that] [did|have] you [have] [successfully] (complete|completed|finish|finished) [successfully]"
    "|(were|have been) [successfully] (completed|finished) [successfully]|succeeded|were successful|went well)",
    "NOT_FINISHED": "((did [you] not|did not you|have you not|were not) (finish|finished|complete|completed)"
    "|(are|were) (unfinished|incomplete))",
    "REACH": "[manage to|successfully|ever|finally] (reach|reached|get to|got to|arrive at|arrived at|achieve|achieved"
    "|complete|completed|finish|finished)",
    "GIVEN": "[were (there|sent|given|set|you given|you sent)|(did|have) you (get|have|had|receive|received)]",
    "LOGGED": "[(were|was|are) there|[(were|was|have been)] (logged|reported|raised|printed)|happen|came up"
    "|[did|have] you (get|got|have|had|log|logged|see|report|reported)] [(in|on) [the|your] (log|logs|rosout)]",
    "A_SHORT": "[a|an|the|your] [quick|short|brief|little|status|progress]",
    "NTH": "[[for the] <position> [time]]",
    "YOU_DID": "[[that] [did|have|had|do|were|are] you [have|had] [been] (do|did|done|doing|perform|performed|complete"
    "|completed|finish|finished|run|ran|carry out|carried out|work on|worked on|working on|get done|execute|executed"
    "|have)|(was|were|have been) (done|performed|completed|there)|are there|happen]",
}


class Rule(Struct, frozen=True):
    pattern: Pattern
    request: Request  # what the wording settles
    event: dict[str, Any]  # and of its event
    adjacent: bool  # whether a lone "before" or "after" means the very next


def rule(
    wanted: Any,
    lines: str,
    *,
    adjacent: bool = False,
    event: dict[str, Any] | None = None,
    edge: Any = None,
    **fields: Any,
) -> Rule:
    """Each line is one way to ask."""
    text = re.sub(
        "[A-Z_]{2,}(?![a-z])", lambda name: _SHARED[name[0]], "|".join(map(str.strip, lines.strip().splitlines()))
    )
    return Rule(Pattern(text), Request(wanted=wanted, scope=ScopePhrase(edge=edge), **fields), event or {}, adjacent)


def reworded(old: Rule, slot: str, by: str) -> Rule:
    """With another reader for those slots, under the same labels."""
    return replace(
        old, pattern=Pattern(re.sub(rf"<{slot}(?::(\w+))?>", lambda m: f"<{by}:{m[1] or slot}>", old.pattern.text))
    )
