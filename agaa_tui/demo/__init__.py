"""A replica of the agent panel, and the story that it plays."""
