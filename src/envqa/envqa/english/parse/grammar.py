"""How a question opens, and so what it asks for. The first rule that fits is taken.

Events, things, tasks and times have grammars of their own, so every rule here combines with all of those. The words
are in normal form: "how many times" has become "how often", and "job" has become "task".
"""

from envqa.english.parse import robot_grammar
from envqa.english.parse.clauses import THAT
from envqa.english.parse.query import ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, UNFINISHED, Ask, Total
from envqa.english.parse.rules import rule

_A_TASK = {"is_task": True}
_FINISHED_TASK = _A_TASK | {"ended_well": True}
_NONE_UNFINISHED = {"outcomes": UNFINISHED, "times": (0, 0)}
_THAT = {"aside": THAT.aside}
_ATTEMPTS_NEEDED = {"outcomes": ATTEMPTED, "position": -1}

# fmt: off
_COMPARISONS = (
    rule(Ask.WHICH_FIRST, """
        WHAT CAME (first|earlier|sooner) EITHER
        WHAT <event> (first|earlier) OPTIONS
        DID <event> or <anchor:second> first"""),
    rule(Ask.BEFORE_OR_AFTER, "(DID|was|were) <anchor:event> (before or after|after or before) <anchor:second>"),
    rule(Ask.WHICH_LATER, """
        WHAT CAME (later|last|second|more recently) EITHER
        WHAT <event> (later|last|more recently) OPTIONS
        DID <event> or <anchor:second> last"""),
    rule(Ask.WHICH_MORE, "WHAT CAME more [often|frequently] EITHER|WHAT <event> more [often|frequently] OPTIONS"),
    rule(Ask.WHICH_LONGER, "WHAT [step|task|1] TOOK (longer|more time) EITHER"),
)

_TASKS = (
    rule(Ask.CURRENT, """
        WHAT task (are you [working] [on|doing]|is [now] (running|in progress|going on)) [now]
        what is (the|your) [current] task [now]""", event=_A_TASK),
    rule(Ask.STEPS, """
        WHAT (was|is) the <position> (step|thing [that] you did) (of|in|for|during) <named_task:during>
        (WHAT|LIST ALL) steps [did you (take|do)|were [there|involved]] (of|in|for|to) <named_task:during>
        WHAT [steps] (did|does) <named_task:during> (involve|include|entail|consist of|comprise)
        WHAT steps did <named_task:during> (have|take)
        (WHAT steps (made|make) up|what was involved in|break down|narrate) <named_task:during>
        how did you <named_task:during>
        what (did you do|happen) [the] last time [that] <anchor:during>"""),
    rule(Ask.TASKS, "(WHAT|LIST ALL) tasks FINISHED|LIST ALL completed tasks", event=_FINISHED_TASK, every=True),
    rule(Ask.COUNT_TASKS, "how many tasks FINISHED", event=_FINISHED_TASK),
    rule(Ask.TASKS, """
        (WHAT|LIST ALL) (task|tasks) [that] ((was|were|got) cancelled|did you (cancel|abort|abandon))
        """, event=_A_TASK | {"outcomes": CANCELLED}, every=True),
    rule(Ask.TASKS, "WHAT (task|tasks) NOT_FINISHED", event=_A_TASK | {"outcomes": UNFINISHED}, every=True),
    rule(Ask.COUNT_TASKS, "how many tasks NOT_FINISHED", event=_A_TASK | {"outcomes": UNFINISHED}),
    rule(Ask.WHETHER, """
        (did|was|were) ((every|each) task|all [of] [the|your] tasks) (WELL|finish|completed|finished)
        DID you (finish|finished|complete|completed) ((every|each) task|all [of] [the|your] tasks)
        """, event=_A_TASK | _NONE_UNFINISHED),
    rule(Ask.TASKS, "WHAT task (is|was) (that|it|this) [part of|in|for]", event=_A_TASK | _THAT),
    rule(Ask.TASKS, """
        WHAT (is|was) <task:event> YOU_DID
        (LIST|ALL|WHAT was|summarize) [the|your] <position> <number:limit> tasks YOU_DID
        WHAT task (YOU_DID|came|was|was it) [<position>]
        WHAT task [did] you <position> (do|did|complete|finish|perform)
        what (was|is) the task YOU_DID""", event=_A_TASK, adjacent=True),
    rule(Ask.TASKS, "(WHAT|LIST ALL|ALL) [kinds of|different] tasks YOU_DID", event=_A_TASK, every=True),
    rule(Ask.TASKS, """
        (WHAT|LIST ALL) (task|tasks) [that] [has|have|did you] (fail|failed)
        LIST ALL failed tasks""", event=_A_TASK | {"outcomes": FAILED}, every=True),
    rule(Ask.TASKS, """
        (WHAT|LIST ALL) (task|tasks) [that] (included|include|includes|involved|involve|involves) <anchor:part>
        (WHAT|LIST ALL) (task|tasks) [that] (contained|contain|had|used|required|needed) [a step to] <anchor:part>
        [in|during|for] WHAT (task|tasks) (DID|was|were) <event:part> [in|during|part of]
        WHAT (task|tasks) (was|were) <anchor:part> (part of|used in|used for|involved in|in)
        WHAT task were you (doing|on|working on) when <event:part>
        LIST ALL tasks (in which|where|during which) <event:part>""", every=True),
    rule(Ask.COUNT_TASKS, "how many tasks YOU_DID", event=_A_TASK),
    rule(Ask.COUNT_TASKS, "how many (different|distinct|unique) tasks YOU_DID", event=_A_TASK, every=True),
    rule(Ask.COUNT_TASKS, "how many tasks [have|did you] (fail|failed)", event=_A_TASK | {"outcomes": FAILED}),
    rule(Ask.COUNT_TASKS, """
        how many tasks (included|include|involved|involve|contained|had|required) <anchor:part>
        in how many tasks DID <event:part>"""),
    rule(Ask.LONGEST, "WHAT task TOOK SLOWEST|WHAT was (the|your) SLOWEST task", event=_A_TASK),
    rule(Ask.SHORTEST, "WHAT task TOOK QUICKEST|WHAT was (the|your) QUICKEST task", event=_A_TASK),
    rule(Ask.COMMONEST, "WHAT task YOU_DID MOST|WHAT (is|was) (the|your) most (common|frequent) task", event=_A_TASK),
    rule(Ask.COUNT, """
        how many steps did <named_task:during> (take|have|involve|include)
        how many steps (TAKE|(are|were) [there] in) <named_task:during>"""),
)

_OVERVIEW = (
    rule(Ask.SUMMARY, """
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
    rule(Ask.CURRENT, """
        what BE you (doing|up to|working on|busy with|busy doing|in the middle of) [now]
        what you (are|were) doing [now]
        what (is|was) (going on|happening|running|in progress) [now]
        WHAT (step|steps) (is|are) STILL (running|in progress)
        WHAT step are you (on|doing|performing|executing|running|working on) [now]
        what is (the|your) (current step|status|current status)"""),
    rule(Ask.WHETHER, """
        are you STILL (busy|working|(doing|working on|in the middle of) (anything|something)) [now]
        is anything STILL (running|going on|in progress)""", event={"outcomes": RUNNING}),
    rule(Ask.WHETHER, """
        did (everything|all|it all|all [the] steps|every step) WELL
        was everything (ok|okay|fine|successful)""", event={"outcomes": FAILED, "times": (0, 0)}),
    rule(Ask.WHETHER, "(did|was|were) (all [of]|every|each) <deed:event> WELL", event=_NONE_UNFINISHED),
    rule(Ask.STEPS, "what (followed <anchor:after>|(preceded|led up to) <anchor:before>)", adjacent=True),
    rule(Ask.STEPS, "what [thing|step] (happen|came)|WHAT step (did you (do|take|perform)|was)", adjacent=True),
    rule(Ask.WHETHER, "are you STILL (idle|free|done|finished) [now]", event={"outcomes": RUNNING, "times": (0, 0)}),
    rule(Ask.STEPS, """
        [LIST|summarize] ALL (failures|errors|problems|failed (steps|attempts))""", event={"outcomes": FAILED}),
    rule(Ask.STEPS, "(about|[what is] [the] history of) <handling:event>"),
    rule(Ask.STEPS, "what did you (start|begin) (with|by doing)", event={"position": 1}),
    rule(Ask.STEPS, """
        what did you (finish|end) with
        what (did you just do|have you just done|just happen)""", event={"position": -1}),
    rule(Ask.STEPS, """
        (LIST|WHAT (was|is)|ALL) [the|your] <position> <number:limit> (steps|things) [[that] you (did|took|have done)]
        LIST ALL steps [you (took|did)]
        narrate [what you did|what happen|ALL (steps|task)]
        [describe|list] (what|everything) you (did|have done)
        WHAT steps (did|have) you (take|taken)"""),
    rule(Ask.LONGEST, """
        WHAT [step] TOOK SLOWEST|WHAT was (the|your) SLOWEST step
        WHAT (<event> TOOK SLOWEST|was (the|your) SLOWEST <event>)"""),
    rule(Ask.SHORTEST, """
        WHAT [step] TOOK QUICKEST|WHAT was (the|your) QUICKEST step
        WHAT (<event> TOOK QUICKEST|was (the|your) QUICKEST <event>)"""),
    rule(Ask.COMMONEST, "WHAT (is|was) (the|your) most (common|frequent) (step|<event>)|WHAT [<kind>] <event> MOST"),
    rule(Ask.COMMONEST, "where <event> MOST", wants_target=True),
)

_SIGHT = (
    rule(Ask.IS_HELD, "BE your hand STILL (empty|free) [now]|BE you empty handed", states=("empty",)),
    rule(Ask.IS_HELD, "(is|are) there <thing> in your hand [now]"),
    rule(Ask.IS_AT, """
        (is|are) there STILL <thing> [left] IN <thing:place> [now]
        (does|do) <thing:place> (contain|hold|have) <thing> [in it]"""),
    rule(Ask.WHICH_PRESENT, "(BE there|DID you see) <thing> [,] or [was there] <thing:other>"),
    rule(Ask.PRESENT, """
        (BE there|(has|have) there been|DID you [ever] see) <thing> [IN <thing:place>|anywhere|around]
        whether (you [have] see|there BE) <thing> [IN <thing:place>]
        BE <thing> [ever] (see|visible|present)"""),
    rule(Ask.WHERE_SEEN, """
        where [did|have] you [<position>] see <thing> NTH
        where (was|were) <thing> [<position>] see NTH
        where (was|were) <thing> (when|the last time) you [last] see (it|them) [last]"""),
    rule(Ask.WHEN_SEEN, """
        when [did|have] you [<position>] see <thing> NTH
        when (was|were) <thing> [<position>] see NTH
        when (was|is) the <position> time [that] you see <thing>"""),
    rule(Ask.CONTENTS, "what else BE <thing:place>"),
    rule(Ask.SEEN, "WHAT [THINGS] [did|have] you see [IN <thing:place>]|WHAT THINGS BE (there|see)"),
    rule(Ask.COLOUR, "WHAT color BE <thing>|what BE the color of <thing>|what color <thing> BE"),
    rule(Ask.MATERIAL, """
        WHAT material BE <thing> [made (of|from)]
        what BE (the material of <thing>|<thing> made (of|from|out of))"""),
)

_WORLD = (
    rule(Ask.ROBOT_IS_IN_STATE, "(BE you|whether you BE) STILL <robot_state:state> [now]"),
    rule(Ask.HELD, """
        WHAT [else|<kind>] (BE you STILL|you BE) (holding|carrying|gripping) [in your hand|on to|onto] [now]
        what have you got
        WHAT [else|<kind>] (BE|(do|did) you (have|hold)|have you got) (in (your|the) hand|(with|on) you) [now]"""),
    rule(Ask.IS_HELD, """
        (BE you|whether you BE) STILL (holding|carrying) <thing> [now]
        (do you STILL have|have you STILL got) <thing> [in your hand|with you|on you]
        BE <thing> STILL in your hand [now]"""),
    rule(Ask.WHERE_ROBOT, """
        where (BE you|you BE|did you end up) [now]
        WHAT (room|place) BE you in [now]
        what BE your [current] (location|position)"""),
    rule(Ask.WHERE_IS, """
        where BE <thing> [located|kept|now|at|last]
        where <thing> BE [located|kept|stored|left|sitting] [now|at]
        where (can|could|do|would|will|should) i (find|get|look for) <thing>
        where (did <thing> (go|end up)|(has|have) <thing> (gone|got to|ended up))
        [what BE] the [current|last known|last] (location|position|place) of <thing>
        who (has|got|received) <thing> [now]
        WHAT (room|place) BE <thing> in [now]
        what BE <thing> (in|on)"""),
    rule(Ask.LIQUID, "WHAT (liquid|drink) BE in <thing>|what (is|are) <thing> filled with"),
    rule(Ask.CONTENTS, """
        WHAT [<kind>|else] BE [there|left|now|still|stored] IN <thing:place> [now]
        what (does|did) <thing:place> (contain|hold|have|receive) [in it|on it|inside]
        (anything|LIST ALL THINGS|[list] everything) [that is] IN <thing:place>
        [list] what [THINGS] (is|are) (sitting|lying|kept) IN <thing:place>
        [LIST] the contents of <thing:place>"""),
    rule(Ask.COUNT_PRESENT, """
        how many <thing> BE [there|left|now] IN <thing:place> [now]
        how many [<state>] <thing> (BE there|DID you see)
        how many <thing> (is|are) <state>"""),
    rule(Ask.STATE, """
        [in] WHAT (state|condition) BE <thing> [in] [now|when you last see (it|them)]
        [what BE] [the] [current|last known] (state|condition|status) of <thing> [now]
        (has|have) <thing> been <state> [,] or [is it|are they] STILL <state:other_state>
        did you leave <thing> <state> or <state:other_state>
        (BE <thing>|whether <thing> BE) STILL <state> [,] or [is it] STILL <state:other_state> [now]"""),
    rule(Ask.IS_STATE, """
        ((is|are) <thing>|whether <thing> (is|are)) STILL <state> [now]
        ((was|were) <thing>|whether <thing> (was|were)) [still|left] <adjective:state>
        did you leave <thing> <adjective:state>"""),
    rule(Ask.IS_AT, """
        (BE <thing>|whether <thing> BE) STILL IN <thing:place> [now]
        (is|are) <thing> still <thing:place>"""),
    rule(Ask.WHICH_IN_STATE, "WHAT [<known_kind:thing>] (is|are) STILL <state> [now]"),
    rule(Ask.ROBOT_IS_AT, "are you STILL (in|at) <thing:place> [now]"),
)

_LENGTHS = (
    rule(Ask.DISTANCE, """
        how far [did|have|has] you [have] (TRAVEL|do|done|cover|get)|how far was <anchor:event>
        [what (is|was)] [the|your] (distance|mileage) [that] [you] [have] [TRAVEL]
        how far [did] you TRAVEL to <event>|how far <journey:event>"""),
    rule(Ask.TIME_IN_STATE, "how long (BE <thing> [left]|(has|have) <thing> been) <adjective:state> [for]"),
    rule(Ask.TIME_IN_STATE, "how long (were you|have you been|did you stay) <robot_state:state> [for]"),
    rule(Ask.DURATION, "how long (does|did) (each|every) <anchor:event> take", total=Total.MEAN),
    rule(Ask.DAYS_AGO, "how many days (ago|back|[has it been|have passed|is it] since) [was] <anchor:event>"),
    rule(Ask.TIME_AGO, "how long (ago|[has it been|has passed|is it] since) [was] <anchor:event>"),
    rule(Ask.DURATION, """
        how long after <anchor:after> did <event:before>
        how long before <anchor:before> did <event:after>"""),
    rule(Ask.DURATION, "how long (was|did) (the|your) SLOWEST <anchor:event> [take|last]", total=Total.MOST),
    rule(Ask.DURATION, "how long (was|did) (the|your) QUICKEST <anchor:event> [take|last]", total=Total.LEAST),
    rule(Ask.DURATION, "how long [did|have|were] you [been] (work|worked|working|busy|active) [for]", total=Total.SUM),
    rule(Ask.DURATION, "how long have you been <anchor:event> [for]", event={"outcomes": DONE | RUNNING}),
    rule(Ask.DURATION, """
        how long (TAKE|[did|do] you (take|took|need|needed) (to|for)) <anchor:event>
        how long [did|does|do|has|have] <anchor:event> (take|took|takes|taken|last|lasted) [you]
        how long (passed|elapsed|was it|was there|did it take)|how long
        [what (is|was)] [the|your] (duration|length) [of|for] <anchor:event>
        [what (is|was)] [the|your] time ((spent|taken|it took|it takes) [for|to|on]|for|to|per) <anchor:event>
        what (is|was) [the|your] <anchor:event> (duration|time)
        how long (was|is) <anchor:event>"""),
    rule(Ask.DURATION, """
        how long [did|have|do] you (spend|spent) [on] <anchor:event>
        how long ((was|has been) spent [on]|went (into|on)) <anchor:event>
        how long <event> [for]""", total=Total.SUM),
)

_COUNTS = (
    rule(Ask.COUNT, "how many attempts [did (it|that) take|did you need]", event=_ATTEMPTS_NEEDED | _THAT),
    rule(Ask.COUNT, """
        how many attempts (TAKE|[did] you (need|needed) [to|for]|were needed [to|for]|to) <anchor:event>
        how many attempts did <anchor:event> (take|need)
        how often did you have to try [to] <event>""", event=_ATTEMPTS_NEEDED),
    rule(Ask.COUNT, """
        how many attempts ([did|have] you (make|made) [to|at]|were (made|there) [to|at]|at) <event>
        """, event={"outcomes": ATTEMPTED}),
    rule(Ask.COUNT, """
        how many failed attempts [[did|have] you (make|made|have)|were (made|there)] (to|at) <event>
        """, event={"outcomes": FAILED}),
    rule(Ask.COUNT, """
        how often [<anchor:event>]
        count [how often|the] <event>
        how many (steps|things) [did|have] you (take|taken|do|done)"""),
    rule(Ask.COUNT_DAYS, "[on] how many [different] days (DID|was|were) <event>"),
    rule(Ask.COUNT_THINGS, "how many (different|distinct|unique) <kind> <event>", every=True),
    rule(Ask.COUNT_THINGS, "how many <known_kind:kind> <finite:event>"),
    rule(Ask.COUNT, "how many <event> [(were|are) there|have there been]|how many <event:nominal> <event:rest>"),
    rule(Ask.COUNT_THINGS, "how many <kind> <finite:event>"),
)

_EVENTS = (
    rule(Ask.WHY, """
        why not|why [<anchor:event>]
        what (caused|made|was the cause of) <event>"""),
    rule(Ask.WHY, """
        what (stopped|prevented|kept) you [from] <event>
        what (was the (problem|error|issue|trouble)|error did you get) [(with|when|while) <event>]
        what was wrong with <event>""", event={"outcomes": FAILED}),
    rule(Ask.WHEN, "when [did] you (start|begin) [work|working]", event={"position": 1}),
    rule(Ask.WHEN_ENDED, """
        when [did] you (finish|stop) [work|working]
        when [did] you (finish|complete|stop|end) <anchor:event>
        when [did] <anchor:event> (finish|end|finished|ended)"""),
    rule(Ask.WHEN, """
        (LIST ALL|WHAT|at WHAT|when were ALL|all the) times [that|when] <event>
        [on] WHAT (days|dates|occasions) <event>
        (LIST ALL|ALL) (dates|days|occasions|dates and times|times and dates) [that|when|on which] <event>
        """, every=True),
    rule(Ask.WHEN, """
        when [did] (you (start|begin) <begun:event>|<anchor:event> (start|begin|started))
        when [<anchor:event>]|when (was|is) [it (that|when)] <anchor:event>
        [what (was|is)] [the] <position> (time|day|date) [that|when] <event>
        [what (was|is)] the (time|day|date) (of|when) <anchor:event>|how recently <event>"""),
    rule(Ask.WHERE_DONE, """
        [to|from] where [<event>]|where (to|from)|[to] (who|whom)|who to
        WHAT place <event>|where were you when <event>"""),
    rule(Ask.WHERE_DONE, "WHAT (places|locations) <event>|where (else|all) <event>", every=True),
    rule(Ask.WHAT, "to (who|whom) <event>|(to|in|into|on|at) WHAT <kind> <event>", wants_target=True),
    rule(Ask.WHAT, "(who|whom) <inverted:event>"),
    rule(Ask.WHAT, """
        WHAT (is|was) the <position> (thing|object|item|place|<known_kind:kind>) [that] <event>
        (WHAT|LIST ALL) <known_kind:kind> <event>
        WHAT [THINGS|1] <event>
        (LIST ALL|[list] everything) [THINGS] <event>"""),
    rule(Ask.WHAT, "WHAT <kind> <event>"),
    rule(Ask.FIRST_TRY, "(DID|was|were) <event> [succeed|work] (on|at) (the|your) first (try|attempt|go)"),
    rule(Ask.WHICH_HAPPENED, "(DID|was|were|whether) <event> [,] or <anchor:second>"),
    rule(Ask.WHETHER, """
        did <anchor:event> go (well|ok|okay|fine|smoothly|through)
        are you (done|finished) [with] <anchor:event>"""),
    rule(Ask.WHETHER, "(BE there|(has|have) there been|any) <event>"),
    rule(Ask.WHETHER, "(DID|whether) <sequence>|<statement:sequence> [[,] (did|have) not you]"),
)
# fmt: on

RULES = (*_COMPARISONS, *robot_grammar.RULES, *_TASKS, *_OVERVIEW, *_SIGHT, *_WORLD, *_LENGTHS, *_COUNTS, *_EVENTS)
