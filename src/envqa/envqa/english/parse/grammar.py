"""How a question opens, and so what it asks for. The first rule that fits is taken.

Events, things, tasks and times have grammars of their own, so every rule here combines with all of those. The words
are in normal form: "how many times" has become "how often", and "job" has become "task".
"""

from collections.abc import Iterator
from typing import Any

from envqa.english.parse import robot_grammar, trouble_grammar
from envqa.english.parse.clauses import THAT
from envqa.english.parse.robot_grammar import SUCCEEDED
from envqa.english.parse.rules import Rule, rule
from envqa.english.parse.sight_grammar import SIGHT, WORLD
from envqa.english.parse.tree import WHAT, WHEN, WHEN_ENDED, WHERE, WHERE_TO, WHICH_TASK, WHY
from envqa.query.base import Field
from envqa.query.measures import Age, Count, Distance, Duration, Exists, Records, Share, Values
from envqa.query.queries import By, Summary
from envqa.query.sources import ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, UNFINISHED, Steps, Tasks

_LIST = Records()
_A_TASK = {"records": Tasks}
_FINISHED_TASK = _A_TASK | {"ended_well": True}
_NONE_UNFINISHED = {"outcomes": UNFINISHED, "times": (0, 0)}
_THAT = {"aside": THAT.aside}
_TRIED = {"outcomes": ATTEMPTED}


def _ranking(lines: str, group: Field, **fields: Any) -> Iterator[Rule]:
    for across in ("most", "least"):
        text = lines.replace("COMMONEST", f"WHAT (is|was) (the|your) {across} (common|frequent)").replace(
            "MOST", f"[the] {across} OFTEN"
        )
        yield rule(Count(), text, group=group, across=across, **fields)


# fmt: off
_COMPARISONS = (
    rule(_LIST, """
        WHAT CAME (first|earlier|sooner) EITHER
        WHAT <event> (first|earlier) OPTIONS
        DID <event> or <anchor:second> first""", joint=By.EARLIER),
    rule(_LIST, "(DID|was|were) <anchor:event> (before or after|after or before) <anchor:second>", joint=By.ORDER),
    rule(_LIST, """
        WHAT CAME (later|last|second|more recently) EITHER
        WHAT <event> (later|last|more recently) OPTIONS
        DID <event> or <anchor:second> last""", joint=By.LATER),
    rule(Count(), """
        WHAT (CAME more OFTEN EITHER|<event> more OFTEN OPTIONS)
        DID <event> or <anchor:second> more OFTEN""", joint=By.GREATER),
    rule(Count(), "WHAT (CAME less OFTEN EITHER|<event> less OFTEN OPTIONS)", joint=By.SMALLER),
    rule(Duration(), "WHAT [step|task|1] TOOK (longer|more time) EITHER", joint=By.GREATER),
    rule(Duration(), """
        WHAT (DID you spend (longer|more time) [on|doing]|(takes|took) up more time) EITHER
        DID you spend (longer|more time) [on] EITHER""", joint=By.GREATER, every=True),
)

_TASKS = (
    rule(_LIST, """
        WHAT task (are you [working] [on|doing]|is [now] (running|in progress|going on)) [now]
        what is (the|your) [current] task [now]""", event=_A_TASK | {"outcomes": RUNNING}),
    rule(_LIST, """
        WHAT (was|is) the <position> (step|thing [that] you did) (of|in|for|during) <named_task:during>
        (WHAT|LIST ALL) steps [did you (take|do)|were [there|involved]] (of|in|for|to) <named_task:during>
        WHAT [steps] (did|does) <named_task:during> (involve|include|entail|consist of|comprise)
        WHAT steps did <named_task:during> (have|take)
        (WHAT steps (made|make) up|what was involved in|break down|narrate) <named_task:during>
        how did you <named_task:during>
        what (did you do|happen) [the] last time [that] <anchor:during>"""),
    rule(_LIST, "(WHAT|LIST ALL) tasks FINISHED|LIST ALL completed tasks", event=_FINISHED_TASK, every=True),
    rule(Count(), "how many tasks FINISHED", event=_FINISHED_TASK),
    rule(_LIST, """
        (WHAT|LIST ALL) (task|tasks) [that] ((was|were|got) cancelled|did you (cancel|abort|abandon))
        """, event=_A_TASK | {"outcomes": CANCELLED}, every=True),
    rule(_LIST, "WHAT (task|tasks) NOT_FINISHED", event=_A_TASK | {"outcomes": UNFINISHED}, every=True),
    rule(Count(), "how many tasks NOT_FINISHED", event=_A_TASK | {"outcomes": UNFINISHED}),
    rule(Exists(), """
        (did|was|were) ((every|each) task|all [of] [the|your] tasks) (WELL|finish|completed|finished)
        DID you (finish|finished|complete|completed) ((every|each) task|all [of] [the|your] tasks)
        """, event=_A_TASK | _NONE_UNFINISHED),
    rule(_LIST, "WHAT task (is|was) (that|it|this) [part of|in|for]", event=_A_TASK | _THAT),
    rule(_LIST, """
        WHAT (is|was) <task:event> YOU_DID
        (LIST|ALL|WHAT was|summarize) [the|your] <position> <number:limit> tasks YOU_DID
        WHAT task (YOU_DID|came|was|was it) [<position>]
        WHAT task [did] you <position> (do|did|complete|finish|perform)
        what (was|is) the task YOU_DID""", event=_A_TASK, adjacent=True),
    rule(_LIST, "(WHAT|LIST ALL|ALL) [kinds of|different] tasks YOU_DID", event=_A_TASK, every=True),
    rule(_LIST, """
        (WHAT|LIST ALL) (task|tasks) [that] [has|have|did you] (fail|failed)
        LIST ALL failed tasks""", event=_A_TASK | {"outcomes": FAILED}, every=True),
    rule(WHICH_TASK, """
        (WHAT|LIST ALL) (task|tasks) [that] (included|include|includes|involved|involve|involves) <anchor:part>
        (WHAT|LIST ALL) (task|tasks) [that] (contained|contain|had|used|required|needed) [a step to] <anchor:part>
        [in|during|for] WHAT (task|tasks) (DID|was|were) <event:part> [in|during|part of]
        WHAT (task|tasks) (was|were) <anchor:part> (part of|used in|used for|involved in|in)
        WHAT task were you (doing|on|working on) when <event:part>
        LIST ALL tasks (in which|where|during which) <event:part>""", every=True),
    rule(Count(), "how many tasks YOU_DID", event=_A_TASK),
    rule(Count(WHICH_TASK), "how many (different|distinct|unique) tasks YOU_DID", event=_A_TASK),
    rule(Count(), "how many tasks [have|did you] (fail|failed)", event=_A_TASK | {"outcomes": FAILED}),
    rule(Count(Values(Field.EPISODE)), """
        how many tasks (included|include|involved|involve|contained|had|required) <anchor:part>
        in how many tasks DID <event:part>"""),
    rule(_LIST, "WHAT task TOOK SLOWEST|WHAT was (the|your) SLOWEST task", event=_A_TASK, pick="longest"),
    rule(_LIST, "WHAT task TOOK QUICKEST|WHAT was (the|your) QUICKEST task", event=_A_TASK, pick="shortest"),
    *_ranking("WHAT task YOU_DID MOST|COMMONEST task", Field.TASK, event=_A_TASK),
    rule(Count(), """
        how many steps did <named_task:during> (take|have|involve|include)
        how many steps (TAKE|(are|were) [there] in) <named_task:during>"""),
)

_OVERVIEW = (
    rule(Summary(), """
        A_SHORT summarize [on|about] [what you (did|have done|have been doing)|what happen|it]
        what (is|was) A_SHORT summarize|how (busy|productive) (were you|have you been|was it|was)
        what (was [it]|did [it] look) like|what is new|what (was|is) <named_task:during> about
        [DID|was there] anything (interesting|notable|unusual|special|new) [happen|to report]
        what did you (mostly|mainly) do|what did you do (mostly|mainly)|what kept you busy
        what were (the|your) main (things|steps|tasks) [[that] you did]|how did you spend [your time|it]
        A_SHORT summarize (ALL (steps|work|tasks|day)|everything [you did|you have done])
        how (was|did|has|is) [it|things|everything|work] [go|been|going]
        what have you been (up to|doing)
        (about|describe) [your work]
        (summarize|describe|about) <named_task:during>
        how did <named_task:during> go
        A_SHORT (summarize|report) [on|for] <named_task:during>
        A_SHORT (report|update|highlights) [on]|what (were|are) the highlights"""),
    rule(_LIST, """
        what BE you (doing|up to|working on|busy with|busy doing|in the middle of) [now]
        what you (are|were) doing [now]
        what (is|was) (going on|happening|running|in progress) [now]
        WHAT (step|steps) (is|are) STILL (running|in progress)
        WHAT step are you (on|doing|performing|executing|running|working on) [now]
        what is (the|your) (current step|status|current status)""", event={"outcomes": RUNNING}),
    rule(Exists(), """
        are you STILL (busy|working|(doing|working on|in the middle of) (anything|something)) [now]
        is anything STILL (running|going on|in progress)""", event={"outcomes": RUNNING}),
    rule(Exists(), """
        did (everything|all|it all|all [the] steps|every step) WELL
        was everything (ok|okay|fine|successful)""", event={"outcomes": FAILED, "times": (0, 0)}),
    rule(Exists(), "(did|was|were) (all [of]|every|each) <deed:event> WELL", event=_NONE_UNFINISHED),
    rule(_LIST, "what (followed <anchor:after>|(preceded|led up to) <anchor:before>)", adjacent=True),
    rule(_LIST, "what [thing|step] (happen|came)|WHAT step (did you (do|take|perform)|was)", adjacent=True),
    rule(Exists(), "are you STILL (idle|free|done|finished) [now]", event={"outcomes": RUNNING, "times": (0, 0)}),
    rule(_LIST, """
        [LIST|summarize] ALL (failures|errors|problems|failed (steps|attempts))""", event={"outcomes": FAILED}),
    rule(_LIST, "(about|[what is] [the] history of) <handling:event>"),
    rule(_LIST, "what did you (start|begin) (with|by doing)", event={"position": 1}),
    rule(_LIST, """
        what did you (finish|end) with
        what (did you just do|have you just done|just happen)""", event={"position": -1}),
    rule(_LIST, """
        (LIST|WHAT (was|is)|ALL) [the|your] <position> <number:limit> (steps|things) [[that] you (did|took|have done)]
        LIST ALL steps [you (took|did)]
        narrate [what you did|what happen|ALL (steps|task)]
        [describe|list] (what|everything) you (did|have done)
        WHAT steps (did|have) you (take|taken)"""),
    rule(_LIST, """
        WHAT [step] TOOK SLOWEST|WHAT was (the|your) SLOWEST step
        (LIST|WHAT) [the|your] <number:limit> (SLOWEST (steps|<event>)|(steps|<event>) TOOK SLOWEST)
        WHAT (<event> TOOK SLOWEST|was (the|your) SLOWEST <event>)""", pick="longest"),
    rule(_LIST, """
        WHAT [step] TOOK QUICKEST|WHAT was (the|your) QUICKEST step
        (LIST|WHAT) [the|your] <number:limit> (QUICKEST (steps|<event>)|(steps|<event>) TOOK QUICKEST)
        WHAT (<event> TOOK QUICKEST|was (the|your) QUICKEST <event>)""", pick="shortest"),
    *_ranking("COMMONEST [failure] (reason|cause) [[of|for|that|why] [things] <event>]", Field.REASON,
              event={"outcomes": FAILED}),
    *_ranking("[to] (who|whom) <inverted:event> MOST", Field.TARGET),
    *_ranking("COMMONEST (step|<event>)|WHAT [step|<plain_kind:kind>] <event> MOST", Field.OBJECT),
)

_LENGTHS = (
    rule(Distance(), """
        how far [DID] you [have] (TRAVEL|do|done|cover|get)|how far was <anchor:event>
        [what (is|was)] [the|your] (distance|mileage|metres|meters) [that] [you] [have] [TRAVEL]
        how far [did] you TRAVEL to <event>|how far <journey:event>"""),
    rule(Duration(), "how long (BE <thing> [left]|(has|have) <thing> been) <adjective:state> [for]"),
    rule(Duration(), "how long (were you|have you been|did you stay) <robot_state:state> [for]"),
    rule(Duration("each"), """
        how long (did|was) (each|every) step (of|in) <named_task:during> [take|last]""", event={"outcomes": ATTEMPTED},
        every=True),
    rule(Duration("mean"), "how long does (each|every) <anchor:event> take", every=True),
    rule(Duration("each"), """
        how long (did|was) (each|every) [of] <anchor:event> [take|last]|how long did <anchor:event> (take|last) each
        [LIST|what (is|was)] [the] (duration of (each|every) [of]|durations of [all]) <anchor:event>
        [LIST] [the] <deed:event> durations""", every=True),
    rule(Age("days"), "how many days (ago|back|[has it been|have passed|is it] since) [was] <anchor:event>"),
    rule(Age(), "how long (ago|[has it been|has passed|is it] since) [was] <anchor:event>"),
    rule(Duration(), """
        how long after <anchor:after> did <event:before>
        how long before <anchor:before> did <event:after>"""),
    rule(Duration("max"), "how long (was|did) (the|your) SLOWEST <anchor:event> [take|last]", every=True),
    rule(Duration("min"), "how long (was|did) (the|your) QUICKEST <anchor:event> [take|last]", every=True),
    rule(Duration(), "how long [DID|were] you [been] (work|worked|working|busy|active|spend) [for]", every=True),
    rule(Duration(), "how long have you been <anchor:event> [for]", event={"outcomes": DONE | RUNNING}),
    rule(Duration(), """
        how long (TAKE|[did|do] you (take|took|need|needed) (to|for)) <anchor:event>
        how long [did|does|do|has|have] <anchor:event> (take|took|takes|taken|last|lasted) [you]
        how long (passed|elapsed|was it|was there|did it take)|how long
        [what (is|was)] [the|your] (duration|length) [[of|for] <anchor:event>]
        [what (is|was)] [the|your] time ((spent|taken|it took|it takes) [for|to|on]|for|to|per) <anchor:event>
        what (is|was) [the|your] <anchor:event> (duration|time)
        how long (was|is) <anchor:event>"""),
    rule(Duration(), """
        how long [did|have|do] you (spend|spent) [on] <anchor:event>
        how long ((was|has been) spent [on]|went (into|on)) <anchor:event>
        how long <event> [for]|[the] time (spent|spend) [on] <anchor:event>
        [what (is|was)] [the|your] <deed:event> time""", every=True),
)

_COUNTS = (
    rule(Count(), "how many attempts [did (it|that) take|did you need]", event=_TRIED | _THAT, pick="attempts"),
    rule(Count(), """
        how many attempts (TAKE|[did] you (need|needed) [to|for]|were needed [to|for]|to) <anchor:event>
        how many attempts did <anchor:event> (take|need)
        how often did you have to try [to] <event>""", event=_TRIED, pick="attempts"),
    rule(Count(), """
        how many attempts ([did|have] you (make|made) [to|at]|were (made|there) [to|at]|at) <event>
        """, event={"outcomes": ATTEMPTED}),
    rule(Count(), """
        how many failed attempts [[did|have] you (make|made|have)|were (made|there)] (to|at) <event>
        """, event={"outcomes": FAILED}),
    rule(Count(), """
        how often [<anchor:event>]
        count [how often|the] <event>
        how many (steps|things) [did|have] you (take|taken|do|done)"""),
    rule(Count(Values(Field.DAY)), "[on] how many [different] days (DID|was|were) <event>"),
    rule(Count(WHAT), "how many (different|distinct|unique) <kind> <event>", every=True),
    rule(Count(WHAT), "how many <known_kind:kind> <finite:event>"),
    rule(Count(), "how many <event> [(were|are) there|have there been]|how many <event:nominal> <event:rest>"),
    rule(Count(WHAT), "how many <kind> <finite:event>"),
)

_SHARES = (
    rule(Share(Steps()), """
        [what (is|was)] [the|your] [<anchor:event>] <rate:second> RATE [(of|for|at|in|on|with|when) <anchor:event>]
        how <reliable:second> (BE|have) (you [been] [at <anchor:event>]|<anchor:event>)
        SHARE <whole:event> <portion:second>
        [out] of [all] <whole:event> [,] WHAT (share|percentage|percent|fraction) <portion:second>"""),
    rule(Share(Steps(), "duration"), """
        (SHARE|how much of) (the|your) [working] time (did|do|have) you (spend|spent) [on] <anchor:second>
        (SHARE|how much of) (the|your) [working] time (BE spent [on]|(went|goes) (into|on)) <anchor:second>
        (SHARE|how much of) (the|your) [working] time BE you <doing:second>"""),
    rule(Share(Steps()), "SHARE (the time|the attempts|your attempts|attempts) <rated:sequence>"),
)

_EVENTS = (
    rule(WHY, """
        why not|why [<anchor:event>]
        what (caused|made|was the cause of) <event>"""),
    rule(WHY, """
        what (stopped|prevented|kept) you [from] <event>
        what (was the (problem|error|issue|trouble)|error did you get) [(with|when|while) <event>]
        what was wrong with <event>""", event={"outcomes": FAILED}),
    rule(WHEN, "when [did] you (start|begin) [work|working]", event={"position": 1}),
    rule(WHEN_ENDED, """
        when [did] you (finish|stop) [work|working]
        when [did] you (finish|complete|stop|end) <anchor:event>
        when [did] <anchor:event> (finish|end|finished|ended)"""),
    rule(WHEN, """
        (LIST ALL|WHAT|at WHAT|when were ALL|all the) times [that|when] <event>
        [on] WHAT (days|dates|occasions) <event>
        (LIST ALL|ALL) (dates|days|occasions|dates and times|times and dates) [that|when|on which] <event>
        """, every=True),
    rule(WHEN, """
        when [did] (you (start|begin) <begun:event>|<anchor:event> (start|begin|started))
        when [<anchor:event>]|when (was|is) [it (that|when)] <anchor:event>
        [what (was|is)] [the] <position> (time|day|date) [that|when] <event>
        [what (was|is)] the (time|day|date) (of|when) <anchor:event>|how recently <event>"""),
    rule(WHERE, """
        [to|from] where [<event>]|where (to|from)|[to] (who|whom)|who to
        WHAT place <event>|where were you when <event>"""),
    rule(WHERE, "WHAT (places|locations) <event>|where (else|all) <event>", every=True),
    rule(WHERE_TO, "to (who|whom) <event>|(to|in|into|on|at) WHAT <kind> <event>"),
    rule(WHAT, "(who|whom) <inverted:event>"),
    rule(WHAT, """
        WHAT (is|was) the <position> (thing|object|item|place|<known_kind:kind>) [that] <event>
        (WHAT|LIST ALL) <known_kind:kind> <event>
        WHAT [THINGS|1] <event>
        (LIST ALL|[list] everything) [THINGS] <event>"""),
    rule(WHAT, "WHAT <kind> <event>"),
    rule(SUCCEEDED, "(DID|was|were) <event> [succeed|work] (on|at) (the|your) first (try|attempt|go)",
         event=_TRIED, pick="attempts"),
    rule(Exists(), "(DID|was|were|whether) <event> [,] or <anchor:second>", joint=By.HAPPENED),
    rule(Exists(), """
        did <anchor:event> go (well|ok|okay|fine|smoothly|through)
        are you (done|finished) [with] <anchor:event>"""),
    rule(Exists(), "(BE there|(has|have) there been|any) <event>"),
    rule(Exists(), "(DID|whether) <sequence>|<statement:sequence> [[,] (did|have) not you]"),
)
# fmt: on

RULES = (
    *trouble_grammar.RULES,
    *_COMPARISONS, *_SHARES, *robot_grammar.RULES, *_TASKS, *_OVERVIEW, *SIGHT, *WORLD, *_LENGTHS, *_COUNTS, *_EVENTS,
)  # fmt: skip
