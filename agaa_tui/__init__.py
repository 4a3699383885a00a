"""agaa-tui. Every module is internal: the public surface is the command line and its files."""

__version__ = "0.2.0"
