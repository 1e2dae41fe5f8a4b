"""Public data sets, fetched so that a result is either whole or absent."""
