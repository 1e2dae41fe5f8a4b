"""The `tsea` answerer: Env-QA's model."""
