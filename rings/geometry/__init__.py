"""Ring sets and the plane geometry on them."""
