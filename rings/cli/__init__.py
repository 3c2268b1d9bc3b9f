"""The `latewood` command, one module for each sub-command."""
