"""How a question opens, and so what it asks for. The first rule that fits is taken.

Events, things, tasks and times have grammars of their own, so every rule here combines with all of those. The words
are in normal form: "how many times" has become "how often", and "job" has become "task".
"""

from dataclasses import dataclass, field
from typing import Any

from envqa.language.patterns import Pattern
from envqa.language.query import ATTEMPTED, FAILED, RUNNING, Ask, Total

_BE = "(is|are|was|were)"
_DID = "(did|have|has|had|do|does|could)"
_WHAT = "(what|which)"
_THINGS = "(thing|things|object|objects|item|items|else)"
_IN = "(in|on|inside|inside of|on top of|at)"
_STILL = "[still|now|already]"
_YOU_DID = "[[that] [did|have|had|do|were|are] you [have|had] [been] (do|did|done|doing|perform|performed|complete|completed|finish|finished|run|ran|carry out|carried out|work on|worked on|working on|get done|execute|executed|have)|(was|were|have been) (done|performed|completed|there)|are there|happen]"
_TAKE = "[did|does|do|has|have] [it|that] (take|takes|took|taken) [you] [to|for]"
_LIST = "(list|name|enumerate|what are|what were)"
_ALL = "[all] [of] [the|your]"
_TO_BE_AT = f"{_BE} [located|kept|stored|left|sitting] [now|at]"


@dataclass(frozen=True, slots=True)
class Rule:
    pattern: Pattern
    ask: Ask
    query: dict[str, Any] = field(default_factory=dict)  # fields of the Query that the wording settles
    event: dict[str, Any] = field(default_factory=dict)  # and of its event
    adjacent: bool = False


def _rule(ask: Ask, text: str, *, adjacent: bool = False, event: dict[str, Any] | None = None, **query: Any) -> Rule:
    return Rule(Pattern(text), ask, query, event or {}, adjacent)


_ANY_TASK = {"is_task": True}

_ORDER = (
    _rule(Ask.WHICH_FIRST, f"{_WHAT} [thing|step|task|1] (happen|came|was|did you do|was done) (first|earlier|sooner) [,] <anchor:event> [,] or <anchor:second>"),
    _rule(Ask.WHICH_LATER, f"{_WHAT} [thing|step|task|1] (happen|came|was|did you do|was done) (later|last|second|more recently) [,] <anchor:event> [,] or <anchor:second>"),
    _rule(Ask.WHICH_FIRST, f"{_WHAT} <event> (first|earlier) [,] <thing:option> [,] or <thing:other_option>"),
    _rule(Ask.WHICH_LATER, f"{_WHAT} <event> (later|last) [,] <thing:option> [,] or <thing:other_option>"),
    _rule(Ask.WHICH_FIRST, f"{_DID} <event> or <anchor:second> first"),
    _rule(Ask.WHICH_LATER, f"{_DID} <event> or <anchor:second> last"),
    _rule(Ask.WHICH_FIRST, f"({_DID}|was|were) <event> (before or after|after or before) <anchor:second>"),
)  # fmt: skip

_TASKS = (
    _rule(Ask.CURRENT, f"{_WHAT} task (are you [working] [on|doing]|is [now] (running|in progress|going on)) [now]|what is (the|your) [current] task [now]", event=_ANY_TASK),
    _rule(Ask.TASKS, f"{_WHAT} (is|was) <task:event> {_YOU_DID}"),
    _rule(Ask.TASKS, f"({_WHAT}|{_LIST} {_ALL}|{_ALL}) tasks {_YOU_DID}", event=_ANY_TASK, every=True),
    _rule(Ask.TASKS, f"({_LIST}|{_ALL}) [the|your] <position> <number:limit> tasks {_YOU_DID}", event=_ANY_TASK),
    _rule(Ask.TASKS, f"{_WHAT} task ({_YOU_DID}|came|was|was it) [<position>]|what (was|is) the task {_YOU_DID}", event=_ANY_TASK, adjacent=True),
    _rule(Ask.TASKS, f"({_WHAT}|{_LIST} {_ALL}) (task|tasks) [that] [has|have] (fail|failed)", event=_ANY_TASK | {"outcomes": FAILED}, every=True),
    _rule(Ask.TASKS, f"{_WHAT} (task|tasks) (included|include|includes|involved|involve|involves|contained|had|used|required|needed) <anchor:part>", every=True),
    _rule(Ask.TASKS, f"[in|during|for] {_WHAT} (task|tasks) {_DID} <event:part> [in|during]", every=True),
    _rule(Ask.COUNT_TASKS, f"how many [different] tasks {_YOU_DID}", event=_ANY_TASK),
    _rule(Ask.COUNT_TASKS, "how many tasks [have] (fail|failed)", event=_ANY_TASK | {"outcomes": FAILED}),
    _rule(Ask.COUNT_TASKS, "how many tasks (included|include|involved|involve|contained|had) <anchor:part>"),
    _rule(Ask.COUNT_TASKS, f"in how many tasks {_DID} <event:part>"),
    _rule(Ask.LONGEST, f"{_WHAT} task (took|takes|lasted|was) [you] [the] (longest|most time)|{_WHAT} was (the|your) longest task", event=_ANY_TASK),
    _rule(Ask.SHORTEST, f"{_WHAT} task (took|takes|lasted|was) [the] (shortest|least time|quickest|fastest)|{_WHAT} was (the|your) (shortest|quickest|fastest) task", event=_ANY_TASK),
    _rule(Ask.COMMONEST, f"{_WHAT} task {_YOU_DID} [the] most [often|frequently]|{_WHAT} (is|was) (the|your) most (common|frequent) task", event=_ANY_TASK),
    _rule(Ask.STEPS, f"({_WHAT}|{_LIST} {_ALL}) steps [did you (take|do)|were [there|involved]] (of|in|for|to) <named_task:during>", every=True),
    _rule(Ask.STEPS, f"{_WHAT} steps did <named_task:during> (involve|include|have|take)|how did you <named_task:during>", every=True),
    _rule(Ask.COUNT, f"how many steps (did <named_task:during> (take|have|involve|include)|{_TAKE} <named_task:during>)"),
)  # fmt: skip

_OVERVIEW = (
    _rule(Ask.SUMMARY, f"summarize [what you (did|have done|have been doing)|what happen|{_ALL} (steps|work|tasks|day)|everything [you did]|it]"),
    _rule(Ask.SUMMARY, "how (was|did|has|is) [it|things|everything] [go|been|going]|what have you been (up to|doing)|(tell me about|about|describe) [your work]"),
    _rule(Ask.SUMMARY, "(summarize|describe|about) <named_task:during>|how did <task:during> go"),
    _rule(Ask.CURRENT, "what (are|were) you (doing|up to|working on|busy with) [now]|what you (are|were) doing [now]|what (is|was) (going on|happening|running|in progress) [now]"),
    _rule(Ask.CURRENT, f"{_WHAT} (step|steps) (is|are) {_STILL} (running|in progress)|what is (the|your) (current step|status)"),
    _rule(Ask.WHETHER, f"are you {_STILL} (busy|working|doing (anything|something)) [now]|is anything {_STILL} (running|going on|in progress)", event={"outcomes": RUNNING}),
    _rule(Ask.STEPS, "what [thing|step] (happen|came)", adjacent=True),
    _rule(Ask.STEPS, "what did you just do|what (have you just done|just happen)", event={"position": -1}),
    _rule(Ask.STEPS, f"({_LIST}|{_WHAT} (was|is)|{_ALL}) [the|your] <position> <number:limit> (steps|things) [[that] you (did|took|have done)]"),
    _rule(Ask.STEPS, f"({_LIST} {_ALL} steps [you took]|narrate [what you did|{_ALL} (steps|task)]|(describe|list) (what|everything) you did|everything you did|{_WHAT} steps (did|have) you (take|taken))", every=True),
    _rule(Ask.LONGEST, f"{_WHAT} [step] (took|takes|lasted|was) [you] [the] (longest|most time|slowest)|{_WHAT} was (the|your) (longest|slowest) step"),
    _rule(Ask.SHORTEST, f"{_WHAT} [step] (took|takes|lasted|was) [the] (shortest|least time|quickest|fastest)|{_WHAT} was (the|your) (shortest|quickest|fastest) step"),
    _rule(Ask.LONGEST, f"{_WHAT} (<event> (took|lasted) [the] longest|was (the|your) (longest|slowest) <event>)"),
    _rule(Ask.SHORTEST, f"{_WHAT} (<event> was the (shortest|quickest|fastest)|was (the|your) (shortest|quickest|fastest) <event>)"),
    _rule(Ask.COMMONEST, f"{_WHAT} (is|was) (the|your) most (common|frequent) (step|<event>)|{_WHAT} [<kind>] <event> [the] most [often|frequently]"),
    _rule(Ask.COMMONEST, "where <event> [the] most [often|frequently]", wants_target=True),
)  # fmt: skip

_SIGHT = (
    _rule(Ask.WHICH_PRESENT, f"({_BE} there|{_DID} you see) <thing> [,] or [was there] <thing:other>"),
    _rule(Ask.PRESENT, f"({_BE} there|(has|have) there been|{_DID} you [ever] see|whether (you see|there {_BE})) <thing> [{_IN} <thing:place>|anywhere|around]"),
    _rule(Ask.PRESENT, f"{_BE} <thing> [ever] (see|visible|present)"),
    _rule(Ask.WHERE_SEEN, "where [did|have] you [<position>] see <thing> [[for the] <position> [time]]|where (was|were) <thing> [<position>] see [<position>]"),
    _rule(Ask.WHERE_SEEN, "where (was|were) <thing> (when|the last time) you [last] see (it|them) [last]"),
    _rule(Ask.WHEN_SEEN, "when [did|have] you [<position>] see <thing> [[for the] <position> [time]]|when (was|were) <thing> [<position>] see [<position>]"),
    _rule(Ask.WHEN_SEEN, "when was the <position> time [that] you see <thing>"),
    _rule(Ask.SEEN, f"{_WHAT} [{_THINGS}] [did|have] you see [{_IN} <thing:place>]|{_WHAT} {_THINGS} {_BE} (there|see)"),
    _rule(Ask.COLOUR, f"{_WHAT} color {_BE} <thing>|what {_BE} the color of <thing>|what color <thing> {_BE}"),
    _rule(Ask.MATERIAL, f"{_WHAT} material {_BE} <thing> [made (of|from)]|what {_BE} (the material of <thing>|<thing> made (of|from|out of))"),
)  # fmt: skip

_WORLD = (
    _rule(Ask.HELD, f"what [{_THINGS}] ({_BE} you {_STILL} (holding|carrying)|you {_BE} (holding|carrying)|({_BE}|(do|did) you have|have you got) in (your|the) hand) [now]"),
    _rule(Ask.IS_HELD, f"({_BE} you|whether you {_BE}) {_STILL} (holding|carrying) <thing> [now]|do you {_STILL} have <thing> [in your hand]|{_BE} <thing> {_STILL} in your hand [now]"),
    _rule(Ask.WHERE_ROBOT, f"where ({_BE} you|you {_BE}|did you end up) [now]|{_WHAT} (room|place) {_BE} you in [now]|what {_BE} your [current] (location|position)"),
    _rule(Ask.WHERE_IS, f"where ({_BE} <thing> [located|kept|now|at|last]|<thing> {_TO_BE_AT}|(can|do|would|will) i find <thing>|did <thing> (go|end up)|(has|have) <thing> gone)"),
    _rule(Ask.WHERE_IS, f"what {_BE} the [current|last known|last] (location|position|place) of <thing>|who has <thing> [now]|{_WHAT} (room|place) {_BE} <thing> in|what {_BE} <thing> (in|on)"),
    _rule(Ask.LIQUID, f"{_WHAT} (liquid|drink) {_BE} in <thing>|what (is|are) <thing> filled with"),
    _rule(Ask.CONTENTS, f"{_WHAT} [{_THINGS}|<kind>] {_BE} [there|left|now|still|stored] {_IN} <thing:place> [now]|what (does|did) <thing:place> (contain|hold)|[{_LIST}] the contents of <thing:place>"),
    _rule(Ask.COUNT_PRESENT, f"how many <thing> {_BE} [there|left|now] {_IN} <thing:place> [now]"),
    _rule(Ask.COUNT_PRESENT, f"how many [<state>] <thing> ({_BE} there|{_DID} you see)|how many <thing> (is|are) <state>"),
    _rule(Ask.STATE, f"[in] {_WHAT} (state|condition) {_BE} <thing> [in] [now]|what {_BE} the [current] (state|condition|status) of <thing> [now]"),
    _rule(Ask.STATE, f"({_BE} <thing>|whether <thing> {_BE}) {_STILL} <state> [,] or <state:other_state> [now]"),
    _rule(Ask.IS_STATE, f"((is|are) <thing>|whether <thing> (is|are)) {_STILL} <state> [now]|((was|were) <thing>|whether <thing> (was|were)) [still|left] <adjective:state>|did you leave <thing> <adjective:state>"),
    _rule(Ask.IS_AT, f"({_BE} <thing>|whether <thing> {_BE}) {_STILL} {_IN} <thing:place> [now]|(is|are) <thing> still <thing:place>"),
)  # fmt: skip

_MEASURES = (
    _rule(Ask.DISTANCE, "how far [did|have|has] you [have] (go|gone|went|travel|traveled|travelled|drive|driven|drove|move|moved|walk|walked|cover|covered|come)|what (is|was) [the] distance [that] [you] [have] [traveled|travelled|covered|driven|drove]"),
    _rule(Ask.DISTANCE, "how far [did] you (go|travel|drive|move|walk) to <event>"),
    _rule(Ask.DAYS_AGO, "how many days (ago|back|[has it been|have passed|is it] since) [was] <anchor:event>"),
    _rule(Ask.TIME_AGO, "how long (ago|[has it been|has passed|is it] since) [was] <anchor:event>"),
    _rule(Ask.DURATION, f"how long ({_TAKE} <anchor:event>|[did|does|do|has|have] <anchor:event> (take|took|takes|taken|last|lasted) [you])"),
    _rule(Ask.DURATION, "how long [did|have|do] you (spend|spent) [on] <anchor:event>", total=Total.SUM),
    _rule(Ask.DURATION, "how long [did|have|were] you [been] (work|worked|working|busy|active) [for]", total=Total.SUM),
    _rule(Ask.DURATION, "how long (passed|elapsed|was it|was there|did it take)|how long"),
    _rule(Ask.DURATION, "what (is|was) [the] (duration|time|length) [spent|taken|it took|it takes] [of|for|to|on] <anchor:event>|how long (was|is) <anchor:event>"),
    _rule(Ask.DURATION, "how long <event> [for]", total=Total.SUM),
    _rule(Ask.COUNT, f"how many attempts ({_TAKE}|[did] you (need|needed) [to]|were needed [to]|to) <anchor:event>|how many attempts did <anchor:event> (take|need)", event={"outcomes": ATTEMPTED, "position": -1}),
    _rule(Ask.COUNT, "how many attempts ([did|have] you (make|made) [to|at]|were (made|there) [to|at]|at) <event>", event={"outcomes": ATTEMPTED}),
    _rule(Ask.COUNT, "how many attempts [did it take|did that take|did you need]", event={"outcomes": ATTEMPTED, "position": -1, "aside": ("that",)}),
    _rule(Ask.COUNT, "how often [<anchor:event>]|count [how often|the] <event>"),
    _rule(Ask.COUNT, "how many (steps|things) [did|have] you (take|taken|do|done)"),
    _rule(Ask.COUNT_THINGS, "how many (different|distinct|unique) <kind> <event>", every=True),
    _rule(Ask.COUNT, "how many <event> [(were|are) there|have there been]"),
    _rule(Ask.COUNT, "how many <event:nominal> <event:rest>"),
    _rule(Ask.COUNT_THINGS, "how many <kind> <event>"),
)  # fmt: skip

_EVENTS = (
    _rule(Ask.WHY, "why [<anchor:event>]|why not|what (caused|was the cause of) <event>|what made <event>"),
    _rule(Ask.WHEN_ENDED, "when [did] (you (finish|complete|stop|end) <anchor:event>|<anchor:event> (finish|end|finished|ended))"),
    _rule(Ask.WHEN, "when [did] (you (start|begin) <anchor:event>|<anchor:event> (start|begin|started))"),
    _rule(Ask.WHEN, f"({_LIST} {_ALL}|{_WHAT}|at {_WHAT}|when were {_ALL}|all the) times [that|when] <event>|[on] {_WHAT} days <event>", every=True),
    _rule(Ask.WHEN, "when [<anchor:event>]|when (was|is) <anchor:event>"),
    _rule(Ask.WHERE_DONE, f"where [<event>]|{_WHAT} place <event>|where were you when <event>"),
    _rule(Ask.WHERE_DONE, f"{_WHAT} (places|locations) <event>|where (else|all) <event>", every=True),
    _rule(Ask.WHAT, "[to] (who|whom) <event>", wants_target=True),
    _rule(Ask.WHAT, f"{_WHAT} (is|was) the <position> (thing|object|item|place|<kind>) [that] <event>"),
    _rule(Ask.WHAT, f"{_WHAT} [{_THINGS}|1] <event>|({_LIST} {_ALL}|everything) [{_THINGS}] <event>"),
    _rule(Ask.WHAT, f"({_WHAT}|{_LIST} {_ALL}) <kind> <event>"),
    _rule(Ask.WHAT, f"(to|in|into|on|at) {_WHAT} <kind> <event>", wants_target=True),
    _rule(Ask.WHICH_HAPPENED, f"({_DID}|was|were|whether) <event> [,] or <anchor:second>"),
    _rule(Ask.WHETHER, f"({_BE} there|(has|have) there been|any) <event>"),
    _rule(Ask.WHETHER, f"{_DID} <sequence>|whether <sequence>|<statement:sequence>|(was|were|did) <task:event>"),
)  # fmt: skip

RULES = (*_ORDER, *_TASKS, *_OVERVIEW, *_SIGHT, *_WORLD, *_MEASURES, *_EVENTS)
