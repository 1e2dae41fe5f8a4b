"""The five question types of Env-QA (Gao, Wang, Bai and Chen, 2021)."""
