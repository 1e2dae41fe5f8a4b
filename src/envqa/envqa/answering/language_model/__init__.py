"""A language model on the user's server, which reads a question into a query and does nothing else."""
