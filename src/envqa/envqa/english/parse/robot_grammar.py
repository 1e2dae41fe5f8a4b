"""The rules for a mobile robot's goals and positions, and for its log. They are read as those in `grammar` are."""

from envqa.english.parse.rules import Rule, rule
from envqa.english.parse.tree import WHEN, WHEN_ENDED, WHERE_TO, WHY
from envqa.query.base import Field
from envqa.query.measures import Count, DistanceToGoal, Every, Exists, Records
from envqa.query.queries import Aspect
from envqa.query.sources import ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, LogLines, Steps

SUCCEEDED = Every(Steps(outcomes=DONE))
_GOAL = {"is_goal": True}
_TRIED = {"outcomes": ATTEMPTED}
_ABORTED = "([were|was|got] aborted|did you abort)"
_CANCELLED = "([were|was|got] (cancelled|canceled)|did you cancel)"
_ANY_GOAL = "(any [of the|of your] <goals:event>|any <goal:event>)"
_EVERY_GOAL = "(all [of] [the|your] <goals:event>|(every|each) <goal:event>)"
_RUN = "(run|do|perform|execute|try|use|need|trigger|attempt)"
_RAN = "[were|was|got|get] (run|ran|triggered|trigger|used|needed|executed|performed|attempted|happen|kick in)"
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
    rule(WHY, "what was the error [message] when <goal:event> (failed|was aborted)", event={"outcomes": FAILED}),
    rule(WHY, "why was <goal:event> (cancelled|canceled|preempted)", event={"outcomes": CANCELLED}),
    rule(Exists(), f"did (<goal:event>|{_ANY_GOAL}) fail", event={"outcomes": FAILED}),
    rule(Exists(), """
        (was|were) (<goal:event>|any [of the|of your] <goals:event>|any <goal:event>) (cancelled|canceled)
        """, event={"outcomes": CANCELLED}),
    rule(WHEN_ENDED, "when (did|was) <goal:event> [was] (fail|failed|aborted|abort)", event={"outcomes": FAILED}),
    rule(WHEN_ENDED, "when (did|was) <goal:event> [was|get] (cancelled|canceled)", event={"outcomes": CANCELLED}),
    rule(Count(), """
        how many <goals:event> (DID you REACH|were (reached|achieved|completed)) [successfully]
        how many <goals:event> (succeeded|were successful)"""),
    rule(Count(), "how many <goals:event> [have|did you] (fail|failed)", event={"outcomes": FAILED}),
    rule(Count(), f"how many <goals:event> {_ABORTED}", event={"outcomes": FAILED}),
    rule(Count(), f"how many <goals:event> {_CANCELLED}", event={"outcomes": CANCELLED}),
    rule(Records(), f"WHAT (<goals:event>|<goal:event>) {_ABORTED}", event={"outcomes": FAILED}),
    rule(Records(), f"WHAT <goals:event> {_CANCELLED}", event={"outcomes": CANCELLED}),
    rule(Exists(), f"(did|was|were) {_ANY_GOAL} [get] (aborted|abort)", event={"outcomes": FAILED}),
    rule(Exists(), f"did {_ANY_GOAL} get (cancelled|canceled)", event={"outcomes": CANCELLED}),
    rule(SUCCEEDED, f"""
        (did|were|was) {_EVERY_GOAL} (WELL|reached|achieved|completed)
        DID you REACH {_EVERY_GOAL}""", event={"outcomes": ATTEMPTED}, every=True),
    rule(Count(), "how many <goals:event> (GIVEN|were (executed|run)|did you (execute|run))", event=_TRIED),
    rule(Records(), "(WHAT|LIST ALL) <goals:event> GIVEN [and their (outcomes|results)]", event=_TRIED),
    rule(Records(), "WHAT <goals:event> (DID you REACH|succeeded)"),
    rule(Records(), "WHAT <goals:event> (fail|failed)", event={"outcomes": FAILED}),
    rule(Records(), f"(WHAT|LIST ALL) <recoveries:event> [YOU_DID|{_RAN}|DID you {_RUN}]", event=_TRIED, every=True),
    rule(Count(), f"""
        how many <recoveries:event> [YOU_DID|{_RAN}|DID you {_RUN}]
        how often (DID you {_RUN} <recoveries:event>|(did|was|were) <recoveries:event> {_RAN})""", event=_TRIED),
    rule(Exists(), f"""
        DID you [ever] [(have|need) to] {_RUN} <recoveries:event>
        (did|was|were) [there] <recoveries:event> [ever] [{_RAN}]""", event=_TRIED),
    rule(WHEN, f"when (did you {_RUN} <recoveries:event>|(did|was) <recoveries:event> [{_RAN}])", event=_TRIED),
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
