"""The subcommands that `envqa` finds in this package."""
