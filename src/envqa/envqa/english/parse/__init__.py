"""A question, as typed, becomes a request."""
