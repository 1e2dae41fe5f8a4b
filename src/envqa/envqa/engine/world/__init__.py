"""How the world stood at a moment, by the steps, sightings and poses before it."""
