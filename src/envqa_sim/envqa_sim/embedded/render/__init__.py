"""Draws a room with MuJoCo from AI2-THOR metadata alone."""
