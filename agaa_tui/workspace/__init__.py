"""All that touches the files of a project: looking before a request runs, and restore points."""
