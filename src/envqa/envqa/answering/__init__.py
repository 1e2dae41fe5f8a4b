"""Who answers a question, and the protocol that plug-ins follow."""
