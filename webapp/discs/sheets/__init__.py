"""Disc details from a spreadsheet: its cells, their values, and the discs that they match."""
