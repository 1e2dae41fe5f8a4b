"""The words that a question may use, and what they mean in one memory."""
