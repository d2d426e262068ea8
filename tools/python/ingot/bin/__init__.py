"""Holds the native binaries: the `ingot` program and the extension module `_core`."""
