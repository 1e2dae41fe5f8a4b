"""From a sketch, and the steps that its phrases are about, to a query and what to say beside its result."""
