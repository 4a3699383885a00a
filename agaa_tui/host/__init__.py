"""The user's machine: programs, shortcuts, notifications and the bridge."""
