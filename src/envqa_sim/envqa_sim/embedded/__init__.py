"""A simulator that needs no Unity: AI2-THOR's actions and metadata over boxes, drawn with MuJoCo."""
