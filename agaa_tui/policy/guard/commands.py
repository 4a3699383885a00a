"""What guard/tools.py still needs of the old inspectors."""

from agaa_tui.policy.programs import CATALOGUE

has_inspector = CATALOGUE.knows
