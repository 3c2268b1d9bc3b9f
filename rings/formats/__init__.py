"""Files that rings are read from and written to."""
