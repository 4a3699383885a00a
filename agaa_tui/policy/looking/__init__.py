"""What the disk adds to a request: its scripts, its real paths, and what it would lose.

Nothing here touches the disk. It asks questions, and is run again once `workspace/` has answered them.
"""
