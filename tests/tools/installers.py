"""The package managers that the tests are set up with. Only the standard library may be imported here."""

import contextlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = (ROOT / ".tools").resolve()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
FOR_TESTS = ("pytest", "hypothesis", "hatchling")  # How the names of the tests' own packages start.


def call(*command, **options):
    print("+", *command, flush=True)
    if subprocess.call([str(word) for word in command], cwd=ROOT, **options):
        sys.exit(f"The tests did not run, because this failed: {' '.join(map(str, command))}")


def install_once(folder, wanted, install):
    """Calls `install()`, unless it has already succeeded for this folder and the same `wanted`."""
    stamp = folder / ".installed"
    with contextlib.suppress(FileNotFoundError):
        if stamp.read_text("utf-8") == repr(wanted):
            return
        stamp.unlink()
    install()
    stamp.write_text(repr(wanted), "utf-8")


def python_of(environment):
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def pip_install(environment, *arguments):
    call(python_of(environment), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)


def virtual_environment(folder, *requirements, depends_on=None, base=sys.executable):
    """Returns its Python. It is updated when `requirements` or `depends_on` change."""

    def install():
        call(base, "-m", "venv", folder)
        pip_install(folder, *requirements)

    install_once(folder, (requirements, depends_on), install)
    return python_of(folder)


def install_from_debian(*packages):
    """False where this user or this system cannot."""
    if not Path("/etc/debian_version").exists():
        return False
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *packages]
    if subprocess.run(query, capture_output=True, text=True).stdout.split() == ["installed"] * len(packages):
        return True
    if os.geteuid() != 0:
        return False
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    call("apt-get", "update", "-qq")
    command = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    return subprocess.call(command, stdout=subprocess.DEVNULL) == 0


def conda_environment(name, *arguments):
    folder = TOOLS / name

    def install():
        if not shutil.which("micromamba"):
            sys.exit(f"--all needs micromamba on PATH, to get {name} from conda-forge.")
        shutil.rmtree(folder, ignore_errors=True)
        call("micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *arguments)

    install_once(folder, arguments, install)
    return folder
