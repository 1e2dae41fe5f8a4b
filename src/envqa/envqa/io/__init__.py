"""Messages, bags and files as records, and records as messages and files."""
