"""Our files: paths, config, history and the log."""
