"""config.toml: its shape, and reading, checking, editing and following it."""
