"""The rules for a mobile robot's goals and positions, and for its log. They are read as those in `grammar` are."""

from envqa.english.parse.query import ATTEMPTED, CANCELLED, FAILED, RUNNING, Ask
from envqa.english.parse.rules import Rule, rule

_ERRORS = ("error", "fatal")

# fmt: off
_GOALS = (
    rule(Ask.REACHED, """
        DID you REACH <goal:event>|(did|have) you <arriving:event>|did <goal:event> WELL
        (was|has|is) <goal:event> [been] (reached|achieved|completed|successful)"""),
    rule(Ask.DESTINATION, "where are you <going:event> [now]", event={"outcomes": RUNNING}),
    rule(Ask.DESTINATION, "where (were|did) you <going:event>|(what|where) (is|was) <goal:event>"),
    rule(Ask.DISTANCE_LEFT, """
        how (far|close) [away] (BE you|did you (stop|end up)) [away] (from|to) <goal:event>
        how far [away] (from|to) <goal:event> (BE you|did you (stop|end up))"""),
    rule(Ask.WHY, "why (did|was) <goal:event> (fail|aborted|abort)", event={"outcomes": FAILED}),
    rule(Ask.WHY, "why was <goal:event> (cancelled|canceled|preempted)", event={"outcomes": CANCELLED}),
    rule(Ask.WHETHER, "did (<goal:event>|any [of the|of your] <goals:event>) fail", event={"outcomes": FAILED}),
    rule(Ask.COUNT, """
        how many <goals:event> (DID you REACH|were (reached|achieved|completed|successful)|succeeded)"""),
    rule(Ask.COUNT, "how many <goals:event> [have|did you] (fail|failed)", event={"outcomes": FAILED}),
    rule(Ask.COUNT, "how many <goals:event> were (cancelled|canceled)", event={"outcomes": CANCELLED}),
    rule(Ask.COUNT, "how many <goals:event> GIVEN", event={"outcomes": ATTEMPTED}),
    rule(Ask.STEPS, "(WHAT|LIST ALL) <goals:event> GIVEN", event={"outcomes": ATTEMPTED}),
    rule(Ask.STEPS, "WHAT <goals:event> (DID you REACH|succeeded)"),
    rule(Ask.STEPS, "WHAT <goals:event> (fail|failed)", event={"outcomes": FAILED}),
    rule(Ask.STEPS, "(WHAT|LIST ALL) <recoveries:event> [YOU_DID|DID you (try|use)]", event={"outcomes": ATTEMPTED}),
    rule(Ask.COUNT, """
        how many <recoveries:event> [YOU_DID|DID you (try|use|need)]""", event={"outcomes": ATTEMPTED}),
    rule(Ask.WHERE_ROBOT, """
        where did you (start|begin) [from|out]|what was your (starting|initial|first) (pose|position|location)
        """, position=1),
    rule(Ask.WHERE_ROBOT, "what BE your [current|last|last known] (pose|position|location|coordinates)"),
)
_STALLS = (
    rule(Ask.WHETHER, "(did|have|were) you STUCK|whether you [were] STUCK", stuck=True),
    rule(Ask.COUNT, "how often (did|have|were) you STUCK", stuck=True),
    rule(Ask.WHEN, "when (did|were) you [last] STUCK", stuck=True),
    rule(Ask.WHERE_DONE, "where (did|were) you [last] STUCK", stuck=True),
    rule(Ask.WHY, "why (did|were) you STUCK", stuck=True),
)
# fmt: on


def _log_rules(lines: str, levels: tuple[str, ...]) -> tuple[Rule, ...]:
    """Where no log was recorded, errors are the steps that failed."""
    failed = {"outcomes": FAILED}
    whether = f"(BE there|(has|have) there been|DID you (get|have|had|log|see)|BE|any) [any|a|an] {lines} LOGGED"
    return (
        rule(Ask.WHETHER, whether, event=failed, levels=levels),
        rule(Ask.COUNT, f"how many {lines} LOGGED", event=failed, levels=levels),
        rule(Ask.STEPS, f"(WHAT|LIST ALL|summarize ALL|ALL) {lines} LOGGED", event=failed, levels=levels),
        *(
            rule(Ask.STEPS, f"[what (is|was)] [the|your] {word} {lines} LOGGED", event=event, levels=levels)
            for word, event in (("first", failed | {"position": 1}), ("last", failed | {"position": -1}))
        ),
    )


RULES = (
    *_GOALS,
    *_STALLS,
    *_log_rules("(warnings (and|or) errors|errors (and|or) warnings)", ("warn", *_ERRORS)),
    *_log_rules("(warning|warnings) [messages]", ("warn",)),
    *_log_rules("(errors|error (message|messages))", _ERRORS),
    rule(
        Ask.STEPS,
        "what (is|was) (in|on) [the|your] (log|logs|rosout)",
        event={"outcomes": FAILED},
        levels=("warn", *_ERRORS),
    ),
    rule(
        Ask.STEPS, "[what (is|was)] [the|your] last error", event={"outcomes": FAILED, "position": -1}, levels=_ERRORS
    ),
)
