"""How Nav2, MoveIt and PlanSys2 word their failures, from Humble to Kilted, and what their loggers are called."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


NO_CAUSE = _any(
    # That something failed, and never why. 99999 is MoveIt's code for any failure.
    r"^(goal|navigation|plan|spin|backup|wait|drive_on_heading) (failed|aborted)\W*$",
    r"^goal failed error_code|::goalCompleted|aborting handle|goal was not completed successfully",
    r"^((catastrophic |unknown )?(failure|error)|unknown event)\W*$|\b99999\b|error code (failure|undefined)$",
    r"failed or timeout reached|^generating a plan with planning pipeline failed|^execution completed: (abort|fail)",
    r"^executor bt finished|error executing the action$|^failed to process waypoint",
    # What follows from stopping.
    r"in node halt|^failed to cancel action server|^completed listing of explanations",
    # What a healthy robot logs too.
    r"missed its desired rate|tick rate .* exceeded|message filter dropping|will appear once|empty jointstate",
    r"^preemption request was rejected",
)
# A warning without one of these is a remark.
TROUBLE = _any(
    r"fail|abort|invalid|no valid|no legal|not valid|unable|cannot|can't|could ?n.?t|not available|timed? ?out",
    r"exceed|collision|lethal|occupied|off the|outside|too old|empty|0 poses|no path|stuck|block|oscillat|violat",
)
# Verdicts that may follow a line that says more.
SUMMARY = _any(
    r"failed to generate a valid path|failed to create plan with tolerance|patience exceeded",
    r"^unable to solve the planning problem|failed with error code",
)

NAV2 = _any(r"nav(?!sat)|planner|controller_server|behaviou?r|recover|costmap|smoother|route_server|move_base|amcl")
SERVER = _any(r"planner|controller_server|smoother_server|route_server|move_base")
BEHAVIOUR_SERVER = re.compile(r"(behaviou?r|recoveries)_server")
BEHAVIOURS = {"spin": "spin", "backup": "back_up", "wait": "wait", "drive_on_heading": "drive_on_heading"}
DRIVING = ("Received a goal, begin computing control effort", "Passing new path to controller", "Reached the goal!")
UNANSWERED = _any(r"action server to acknowledge|server not available")
ENDS_THE_TREE = _any(
    r"tree threw exception|^(\[\w+\] \[ActionServer\] )?action server failed while executing",
    r"exception when loading bt|couldn't open input xml|bt file not found|error loading xml",
)
_STATED = re.compile(
    r"(?:Goal failed|\[navigate_\w+\] \[ActionServer\] Aborting handle\.) "
    r"error_code:(\d{1,5}),?(?: error_msg:'(.*?)'?)?\.?"
)
_CODES = {
    first + number: name
    for first, names in (
        (101, "invalid controller, TF error, invalid path, patience exceeded, failed to make progress"),
        (106, "no valid control, controller timed out"),
        (201, "invalid planner, TF error, start outside map, goal outside map, start occupied, goal occupied"),
        (207, "planner timed out, no valid path"),
        (9001, "failed to load behavior tree, TF error, timeout"),
    )
    for number, name in enumerate(names.split(", "))
}

MOVEIT = re.compile(r"moveit|move_group|ompl|pilz")
MOVEIT_STEPS = ("move_arm", "plan_motion")
# The result of a goal, which is logged at INFO: Jazzy's codes, and Humble's sentences.
MOVEIT_FAILED = re.compile(
    r"(?!SUCCESS$|PREEMPTED$)[A-Z]+(_[A-Z]+)+|FAILURE|UNDEFINED|CRASH|ABORT|Catastrophic failure|Unknown event"
    r"|No motion plan found\..*|Motion plan was found but .*|Solution found but .*|Timeout reached"
    r"|Must specify group in .*|Invalid (group in motion plan request|goal constraints|object name)"
    r"|Execution completed: (TIMED_OUT|ABORTED|FAILED)"
)
OFF_THE_TRAJECTORY = _any(r"^aborted due to .*tolerance")  # ros2_control's


def stated_error(text: str) -> str:
    """What Kilted's navigator gives as its error. Often that is nothing, or only a code."""
    if not (stated := _STATED.fullmatch(text)):
        return ""
    code, message = int(stated[1]), (stated[2] or "").strip()
    return message or (f"{_CODES[code]} (error code {code})" if code in _CODES else "")
