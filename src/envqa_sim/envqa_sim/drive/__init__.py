"""Env-QA's collection platform (Gao et al., 2021, supplement C.3): a person plays the instructions, in a browser."""
