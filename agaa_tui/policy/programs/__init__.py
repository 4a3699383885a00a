"""The catalogue: what each program does with its arguments. rows.py explains the notation."""

from importlib import import_module

from agaa_tui.policy.programs.catalogue import Catalogue
from agaa_tui.policy.programs.rows import Row

# Where two patterns hold a command, the user reads the reason of the earlier one.
_IN_ORDER = """ourselves builtins files archives text git network interpreters shells wrappers powershell
    methods windows machine system processes databases containers cloud packages"""

FAMILIES: dict[str, list[Row]] = {
    family: import_module(f"{__name__}.{family}").ROWS for family in _IN_ORDER.split()
}
CATALOGUE = Catalogue(row for rows in FAMILIES.values() for row in rows)
invocation_of = CATALOGUE.invocation_of
