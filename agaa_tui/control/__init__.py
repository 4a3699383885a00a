"""How another process reaches a running agaa-tui."""
