"""The catalogue: what each program does with its arguments. rows.py explains the notation."""

from agaa_tui.policy.programs import (
    archives,
    builtins,
    cloud,
    containers,
    databases,
    files,
    git,
    interpreters,
    machine,
    methods,
    network,
    ourselves,
    packages,
    powershell,
    processes,
    shells,
    system,
    text,
    windows,
    wrappers,
)
from agaa_tui.policy.programs.catalogue import Catalogue
from agaa_tui.policy.programs.rows import Row

# Where two patterns hold a command, the user reads the reason of the earlier one.
FAMILIES: dict[str, list[Row]] = {
    family.__name__.rpartition(".")[2]: family.ROWS
    for family in (
        ourselves,
        builtins,
        files,
        archives,
        text,
        git,
        network,
        interpreters,
        shells,
        wrappers,
        powershell,
        methods,
        windows,
        machine,
        system,
        processes,
        databases,
        containers,
        cloud,
        packages,
    )
}
CATALOGUE = Catalogue(row for rows in FAMILIES.values() for row in rows)
invocation_of = CATALOGUE.invocation_of
