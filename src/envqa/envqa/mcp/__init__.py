"""`envqa mcp`: read-only tools for an agent, over the Model Context Protocol."""
