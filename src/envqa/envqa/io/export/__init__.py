"""Records as a bag, and an episode as a PDDL problem."""
