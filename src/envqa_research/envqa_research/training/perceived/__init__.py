"""Training the step reader behind `perceived`."""
