"""Every system: the IDE's argv.json, which gives it the port however it is started."""

import os
from collections.abc import Sequence

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PRODUCTS
from agaa_tui.ide.setup import argv_json
from agaa_tui.ide.setup.starter import Files, Starter


class ArgvFiles(Files):
    """The IDE writes this file at its first start, so a missing one is not created."""

    port_in = staticmethod(argv_json.port_in)
    with_port = staticmethod(argv_json.with_port)

    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        # Through a link, which stays a link.
        paths = {product: os.path.realpath(argv_json.argv_file(product)) for product in PRODUCTS}
        return [
            Starter(path, product, text, text, is_argv=True)
            for product, path in paths.items()
            if (text := self.read(path)) is not None
        ]
