"""A query and a timeline give a result, with the records that show it."""
