"""Readers that split a command line into the simple commands it would run."""
