"""Aids for correcting rings: a gesture and the boundary map in, a boundary out. No torch."""
