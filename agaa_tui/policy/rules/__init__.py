"""The user's rules: what they match, how they are put in words, and which ones to offer."""
