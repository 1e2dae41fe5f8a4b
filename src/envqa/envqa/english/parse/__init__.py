"""A question, as typed, becomes a query."""
