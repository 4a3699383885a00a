"""Antigravity on this machine: finding it, starting it, and reading its files."""
