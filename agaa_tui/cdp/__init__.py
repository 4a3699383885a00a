"""The debug connection and the script that watches each page."""
