"""Training TSEA, on bags or on Env-QA's own files."""
