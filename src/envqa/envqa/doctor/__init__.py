"""`envqa doctor`: what this machine has, what the robot publishes, and so what can be asked."""
