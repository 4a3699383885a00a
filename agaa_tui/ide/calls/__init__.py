"""The tool calls of the agent, as the hook and the transcripts give them."""
