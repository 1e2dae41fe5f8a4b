"""From what the detector saw to steps and sightings."""
