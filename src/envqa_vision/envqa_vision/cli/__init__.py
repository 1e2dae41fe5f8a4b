"""This package's subcommands of `envqa`."""
