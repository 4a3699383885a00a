"""Finds Antigravity on this machine, and starts it with its debug port."""
