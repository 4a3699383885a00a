"""What commands and requests would do, and which of those things wait for a person."""
