"""Puts the debug port into what starts Antigravity, and takes it out again."""
