"""DeChant, Akinola and Bauer's model: a frozen image encoder, a bridge, and T5."""
