"""The `envqa` command. Each subcommand's module parses, calls and prints."""
