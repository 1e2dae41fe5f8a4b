"""Numbers, flags and short states over time, from the messages of any small topic."""
