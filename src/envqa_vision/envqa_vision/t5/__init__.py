"""The `t5` answerer: DeChant, Akinola and Bauer's model."""
