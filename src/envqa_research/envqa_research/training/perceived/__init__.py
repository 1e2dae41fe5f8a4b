"""Training the networks behind `perceived`."""
