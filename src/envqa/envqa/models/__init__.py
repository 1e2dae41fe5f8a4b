"""Neural networks. With `training`, the only package that imports torch."""
