"""macOS: a small app of our own that opens the real one, whose signed bundle must stay untouched."""

import contextlib
import plistlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from agaa_tui.ide.products import PORT_FLAG, Installed
from agaa_tui.ide.setup.starter import Files, Starter, change_flag


class Launchers(Files):
    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        starters = []
        for each in programs:
            name = f"{each.product.name} (agaa-tui)"
            contents = Path.home() / "Applications" / f"{name}.app" / "Contents"
            opener = ["open", "-a", str(each.program), "--args"]
            command = opener if each.program.suffix == ".app" else [str(each.program)]
            about = {
                "CFBundleExecutable": "launcher",
                "CFBundleIdentifier": f"local.agaa-tui.{each.product.command}",
                "CFBundleName": name,
                "CFBundlePackageType": "APPL",
            }
            files = {
                contents / "Info.plist": plistlib.dumps(about).decode(),
                contents
                / "MacOS"
                / "launcher": f'#!/bin/sh\nexec {shlex.join(command)} {PORT_FLAG}=0 "$@"\n',
            }
            for path, text in files.items():
                current = self.read(str(path))
                starters.append(Starter(str(path), each.product, current, current or text))
        return starters

    def with_port(self, text: str, port: int | None) -> str:
        return change_flag(text, port)

    def write(self, path: str, text: str | None) -> None:
        super().write(path, text)
        if text is None:
            with contextlib.suppress(OSError):
                for folder in Path(path).parents:
                    if folder.name == "Applications":
                        break
                    folder.rmdir()
