"""What the agent can do, each as a run of simulator actions."""
