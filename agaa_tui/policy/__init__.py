"""Rules, the guard and the shell readers: pure functions."""
