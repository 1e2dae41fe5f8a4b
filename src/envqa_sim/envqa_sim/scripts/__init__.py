"""What is played on a simulator: ALFRED's trajectories, Env-QA's instructions and generated episodes."""
