"""The hook: a small program that Antigravity starts for each tool call, its installer, and its source."""
