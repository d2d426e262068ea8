"""The command and the compiled module."""
