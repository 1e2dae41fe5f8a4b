"""Both papers' question generators and scores. Nothing here is shared with an answerer."""
