"""Reading by a small trained model, for questions that the grammar cannot account for."""
