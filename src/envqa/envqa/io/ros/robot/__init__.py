"""What a robot did, from topics that it already has: actions, Nav2, PlanSys2 and its log."""
