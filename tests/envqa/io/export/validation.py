"""Exported episodes, whole or spoiled, before unified-planning's validator."""

from unified_planning.engines import SequentialPlanValidator
from unified_planning.io import PDDLReader
from unified_planning.plans import SequentialPlan

from envqa.io.export.pddl_problem import format_problem
from envqa.package_data import CONFIG
from envqa.records.pddl import format_plan
from envqa.records.timeline import Span, StepFilter


def parse_export(episode, memory):
    """The episode's problem and the actions of its plan, as unified-planning reads them."""
    reader = PDDLReader()
    problem = reader.parse_problem_string((CONFIG / "household.pddl").read_text(), format_problem(episode, memory))
    plan = format_plan(episode, memory.steps(StepFilter(span=Span(episode=episode.id), top_level=True)))
    return problem, reader.parse_plan_string(problem, plan).actions


def validate(problem, actions):
    return SequentialPlanValidator().validate(problem, SequentialPlan(actions))


def dropped(actions, index):
    return actions[:index] + actions[index + 1 :]


def swapped(actions, index):
    return [*actions[:index], actions[index + 1], actions[index], *actions[index + 2 :]]
