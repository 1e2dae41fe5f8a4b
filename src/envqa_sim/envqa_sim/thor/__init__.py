"""AI2-THOR 5.0.0 behind the simulator interface."""
