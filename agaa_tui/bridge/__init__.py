"""The companion extension: its files, its packing and installing, and the client that talks to it."""
