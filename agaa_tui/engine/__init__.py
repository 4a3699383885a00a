"""Decides what is answered, and when. docs/architecture.md has a map; `core.py` shows how the parts join."""
