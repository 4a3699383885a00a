"""macOS: a small app of our own that opens the real one, whose signed bundle must stay untouched."""

import contextlib
import plistlib
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from xml.parsers.expat import ExpatError

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG
from agaa_tui.ide.setup.starter import Files, Starter, change_flag, flag_in

_ICON = "launcher.icns"
_ICON_SOURCE = "AgaaIconSource"


def _icon_of(bundle: Path) -> Path | None:
    try:
        name = plistlib.loads((bundle / "Contents" / "Info.plist").read_bytes())["CFBundleIconFile"]
    except (OSError, ValueError, KeyError, ExpatError):
        return None
    icon = bundle / "Contents" / "Resources" / f"{name.removesuffix('.icns')}.icns"
    return icon if icon.is_file() else None


def _about(app: Installed, name: str) -> str:
    about = {
        "CFBundleExecutable": "launcher",
        "CFBundleIdentifier": f"local.agaa-tui.{app.product.command}",
        "CFBundleName": name,
        "CFBundlePackageType": "APPL",
        # A script names no architecture, and without one macOS asks for Rosetta.
        "LSArchitecturePriority": ["arm64", "x86_64"],
    }
    if icon := _icon_of(app.program):
        about |= {"CFBundleIconFile": _ICON, _ICON_SOURCE: str(icon)}
    return plistlib.dumps(about).decode()


class Launchers(Files):
    port_in = staticmethod(flag_in)
    with_port = staticmethod(change_flag)

    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        starters = []
        for each in programs:
            name = f"{each.product.name} (agaa-tui)"
            contents = Path.home() / "Applications" / f"{name}.app" / "Contents"
            opener = ["open", "-a", str(each.program), "--args"]
            command = opener if each.program.suffix == ".app" else [str(each.program)]
            script = f'#!/bin/sh\nexec {shlex.join(command)} {PORT_FLAG}=0 "$@"\n'
            about, launcher = str(contents / "Info.plist"), str(contents / "MacOS" / "launcher")
            current = self.read(launcher)
            starters += [
                Starter(about, each.product, self.read(about), _about(each, name)),
                Starter(launcher, each.product, current, current or script),
            ]
        return starters

    def write(self, path: str, text: str | None) -> None:
        super().write(path, text)
        file = Path(path)
        icon = file.parent / "Resources" / _ICON
        if text is None:
            icon.unlink(missing_ok=True)
            bundle = next(folder for folder in file.parents if folder.suffix == ".app")
            for folder in (icon.parent, file.parent, bundle / "Contents", bundle):
                with contextlib.suppress(OSError):  # It still holds a file.
                    folder.rmdir()
        elif _ICON_SOURCE in text:
            icon.parent.mkdir(exist_ok=True)
            shutil.copyfile(plistlib.loads(text.encode())[_ICON_SOURCE], icon)
