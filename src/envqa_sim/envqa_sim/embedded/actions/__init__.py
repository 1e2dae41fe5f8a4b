"""AI2-THOR's actions. Each is a function of the world whose keywords are the action's arguments in snake case."""

from envqa_sim.embedded.actions import handling, queries, staging, states, walking
from envqa_sim.embedded.actions.registry import perform

__all__ = ["handling", "perform", "queries", "staging", "states", "walking"]
