"""Installs and removes the extension through the IDE's own command line."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from agaa_tui.bridge.package import manifest, packed
from agaa_tui.ide.launch.installs import installed
from agaa_tui.ide.launch.products import APP, IDE, product_of
from agaa_tui.ide.launch.starting import named_program
from agaa_tui.programs import start_options

TIMEOUT = 120


class InstallError(Exception):
    """The message says why, for the user."""


def script_of(program: Path, platform: str = sys.platform) -> Path | None:
    """The IDE's command line. Its main program ignores the extension flags, and the desktop app has none."""
    real = program.resolve()
    bundle = next((each for each in (real, *real.parents) if each.suffix == ".app"), None)
    if bundle:
        folder = bundle / "Contents" / "Resources" / "app" / "bin"
    elif real.parent.name == "bin" and (real.parent.parent / "resources" / "app").is_dir():
        folder = real.parent
    else:
        folder = real.parent / "bin"
    scripts = (folder / (product.command + ".cmd" * (platform == "win32")) for product in (IDE, APP))
    return next(filter(os.path.isfile, scripts), None)


def command_lines(name: str | None) -> list[Path]:
    """That of the named program, or those of all installed IDEs. Raises LaunchError for a bad name."""
    if name is not None:
        program = named_program(name).program
        if program.is_dir() and not script_of(program):
            raise InstallError(f"{name} has no command line for extensions. Only the IDE takes them.")
        # What is named after no product, such as another editor's script, is taken at its word.
        return [(script_of(program) if product_of(str(program)) else None) or program]
    found = [script for each in installed() if (script := script_of(each.program))]
    if not found:
        raise InstallError(
            "Found no command line of Antigravity IDE (the desktop app takes no extensions). Name it with "
            '--program, or run "agaa-tui bridge pack FILE" and use "Install from VSIX" in the IDE.'
        )
    return list(dict.fromkeys(found))


def installed_version(program: Path) -> str | None:
    listed = _run(program, "--list-extensions", "--show-versions").splitlines()
    versions = {
        name.lower(): version for name, _, version in (line.strip().partition("@") for line in listed)
    }
    return versions.get(manifest().id)


def install(program: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="agaa-bridge-", ignore_cleanup_errors=True) as folder:
        vsix = Path(folder, "agaa-bridge.vsix")
        vsix.write_bytes(packed())
        said = _run(program, "--install-extension", str(vsix), "--force")
    if installed_version(program) is None:
        raise InstallError(f"{program} did not install the bridge: {_last_words(said)}")


def uninstall(program: Path) -> bool:
    """False if it was not installed."""
    if installed_version(program) is None:
        return False
    _run(program, "--uninstall-extension", manifest().id)
    return True


def _run(program: Path, *arguments: str) -> str:
    try:
        result: subprocess.CompletedProcess[str] = subprocess.run(
            **start_options([program, *arguments]),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )
    except OSError as error:
        raise InstallError(f"Could not run {program}: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise InstallError(f"{program} {arguments[0]} did not finish within {TIMEOUT} s.") from None
    if result.returncode:
        raise InstallError(f"{program} {arguments[0]} failed: {_last_words(result.stdout + result.stderr)}")
    return result.stdout


def _last_words(output: str) -> str:
    return "\n".join(output.strip().splitlines()[-5:]) or "it printed nothing"
