"""The one owner of state and the only caller of a click."""
