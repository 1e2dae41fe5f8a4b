"""The checks that `envqa doctor` makes of the models."""
