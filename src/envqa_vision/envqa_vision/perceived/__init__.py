"""The `perceived` answerer: steps and sightings are read from frames, and then asked about as a log is."""
