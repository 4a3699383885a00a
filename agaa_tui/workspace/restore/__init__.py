"""Restore points and undo. Other packages use `points.py`, which blocks, or the engine's `keeper.py`."""
