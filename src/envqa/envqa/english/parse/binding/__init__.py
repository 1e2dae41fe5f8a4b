"""From a syntax tree to a query. Where words could mean several things, what the memory holds decides."""
