"""The rules for a mobile robot's goals and positions, and for its log. They are read as those in `grammar` are."""

from envqa.english.parse.rules import Rule, rule
from envqa.english.parse.tree import WHEN, WHEN_ENDED, WHERE_TO, WHY
from envqa.query.base import Field
from envqa.query.measures import Count, DistanceToGoal, Every, Exists, Records
from envqa.query.queries import Aspect
from envqa.query.sources import ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, LogLines, Steps

SUCCEEDED = Every(Steps(outcomes=DONE))
_GOAL = {"is_goal": True}
_ERRORS = ("error", "fatal")

# fmt: off
_GOALS = (
    rule(SUCCEEDED, """
        DID you REACH <goal:event>|(did|have) you <arriving:event>|did <goal:event> WELL
        (was|has|is) <goal:event> [been] (reached|achieved|completed|successful)""", event=_GOAL),
    rule(WHERE_TO, "where are you <going:event> [now]", event=_GOAL | {"outcomes": RUNNING}),
    rule(WHERE_TO, "where (were|did) you <going:event>|(what|where) (is|was) <goal:event>", event=_GOAL),
    rule(DistanceToGoal(), """
        how (far|close) [away] (BE you|did you (stop|end up)) [away] (from|to) <goal:event>
        how far [away] (from|to) <goal:event> (BE you|did you (stop|end up))""", event=_GOAL),
    rule(WHY, "why (did|was) <goal:event> (fail|aborted|abort)", event={"outcomes": FAILED}),
    rule(WHY, "why was <goal:event> (cancelled|canceled|preempted)", event={"outcomes": CANCELLED}),
    rule(Exists(), "did (<goal:event>|any [of the|of your] <goals:event>) fail", event={"outcomes": FAILED}),
    rule(Exists(), """
        (was|were) (<goal:event>|any [of the|of your] <goals:event>|any <goal:event>) (cancelled|canceled)
        """, event={"outcomes": CANCELLED}),
    rule(WHEN_ENDED, "when (did|was) <goal:event> [was] (fail|failed|aborted|abort)", event={"outcomes": FAILED}),
    rule(WHEN_ENDED, "when (did|was) <goal:event> [was|get] (cancelled|canceled)", event={"outcomes": CANCELLED}),
    rule(Count(), """
        how many <goals:event> (DID you REACH|were (reached|achieved|completed|successful)|succeeded)"""),
    rule(Count(), "how many <goals:event> [have|did you] (fail|failed)", event={"outcomes": FAILED}),
    rule(Count(), "how many <goals:event> were (cancelled|canceled)", event={"outcomes": CANCELLED}),
    rule(Count(), "how many <goals:event> GIVEN", event={"outcomes": ATTEMPTED}),
    rule(Records(), "(WHAT|LIST ALL) <goals:event> GIVEN", event={"outcomes": ATTEMPTED}),
    rule(Records(), "WHAT <goals:event> (DID you REACH|succeeded)"),
    rule(Records(), "WHAT <goals:event> (fail|failed)", event={"outcomes": FAILED}),
    rule(Records(), "(WHAT|LIST ALL) <recoveries:event> [YOU_DID|DID you (try|use)]", event={"outcomes": ATTEMPTED}),
    rule(Count(), """
        how many <recoveries:event> [YOU_DID|DID you (try|use|need)]""", event={"outcomes": ATTEMPTED}),
    rule(Aspect.PLACE, """
        where did you (start|begin) [from|out]|what was your (starting|initial|first) (pose|position|location)
        """, edge="beginning"),
    rule(Aspect.PLACE, "what BE your [current|last|last known] (pose|position|location|coordinates)"),
)
# fmt: on


def _log_rules(lines: str, *levels: str) -> tuple[Rule, ...]:
    """Where no log was recorded, errors are the steps that failed."""
    event = {"records": LogLines, "levels": frozenset(levels), "outcomes": FAILED}
    whether = f"(BE there|(has|have) there been|DID you (get|have|had|log|see)|BE|any) [any|a|an] {lines} LOGGED"
    one = f"({lines}|error)" if levels == _ERRORS else lines
    return (
        rule(Exists(), whether, event=event),
        rule(Count(), f"how many {lines} LOGGED", event=event),
        rule(
            Records(),
            f"(WHAT|LIST ALL|summarize ALL|ALL) {lines} LOGGED|[what (is|was)] [the|your] <position> {one} LOGGED",
            event=event,
        ),
        rule(WHEN, f"when (is|was) [the|your] <position> {one} LOGGED", event=event),
        rule(
            Count(),
            f"what (is|was) (the|your) most (common|frequent) {one} LOGGED",
            event=event,
            group=Field.OBJECT,
            across="most",
        ),
    )


RULES = (
    *_GOALS,
    *_log_rules("(warnings (and|or) errors|errors (and|or) warnings)", "warn", *_ERRORS),
    *_log_rules("(warning|warnings) [messages]", "warn"),
    *_log_rules("(errors|error (message|messages))", *_ERRORS),
    rule(
        Records(),
        "what (is|was) (in|on) [the|your] (log|logs|rosout)",
        event={"records": LogLines, "levels": frozenset({"warn", *_ERRORS})},
    ),
)
