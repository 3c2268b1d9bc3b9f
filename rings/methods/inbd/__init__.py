"""Iterative Next Boundary Detection (Gillert and others)."""
