"""The nine question types of DeChant, Akinola and Bauer (2022)."""
