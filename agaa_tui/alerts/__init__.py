"""Delivers alerts to the desktop, a phone or a program."""
