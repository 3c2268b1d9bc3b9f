"""Numbers from ring sets."""
