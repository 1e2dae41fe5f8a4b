"""Messages, bags and ALFRED's files as records; and, for simulators, records as messages and bags."""
