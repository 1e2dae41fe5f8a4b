"""The object detector that `tsea` and `perceived` share."""
