"""Installs what the tests need, and runs them: python tests/run.py [MODE] [pytest arguments]

Without a mode it runs the tests that need at most Chromium and Node. Installs that are up to date are
skipped; delete .venv or .tools to repeat them.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.tools import needs, wine
from tests.tools.installers import ROOT

MODES = {
    "quick": "only the tests that need no browser, do not draw the interface and are not slow",
    "lint": "the linters and type checkers, and no tests",
    "wine": "the tests that need no browser, on Python for Windows under Wine",
    "all": "every test, also those in a workbench, PowerShell, QtWebEngine, the agent harness and Wine",
}
# More processes than this, each with a Chromium, slow each other down.
PARALLEL = ("--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal")
LINTERS = (
    "ruff check .",
    "ruff format --check .",
    "lint-imports",
    "tsc -p .",
    *(f"mypy --platform {platform}" for platform in ("linux", "win32", "darwin")),
)
NO_TEST_SELECTED = 5

durations = {}


@contextlib.contextmanager
def timed(part):
    started = time.monotonic()
    yield
    durations[part] = time.monotonic() - started


def lint():
    with timed("installs"):
        needs.python_packages()
        needs.node_packages()
    for linter in LINTERS:
        print("+", linter, flush=True)
        with timed(linter):
            code = subprocess.call(linter, shell=True, cwd=ROOT)
        yield code


def test(mode, arguments):
    with timed("installs"):
        python = needs.python_packages()
        if mode in (None, "all"):
            needs.browser(python)
            needs.node_packages()
        if mode == "all":
            needs.stand_ins()
        if mode in ("wine", "all"):
            wine.install(needs.VENV)
    if mode != "wine":
        selection = {None: (), "quick": ("--quick",), "all": ("-m", "")}[mode]
        with timed("tests"):
            code = subprocess.call([python, "-m", "pytest", *PARALLEL, *selection, *arguments], cwd=ROOT)
        yield code
    if mode == "all" and (debian_python := needs.debian_python()):
        with timed("quick tests on Debian's Python"):
            command = [debian_python, "-m", "pytest", *PARALLEL, "--quick", *arguments]
            code = subprocess.call(command, cwd=ROOT, env=os.environ | {"PYTHONPATH": str(ROOT)})
        yield 0 if arguments and code == NO_TEST_SELECTED else code
    if mode in ("wine", "all"):
        with timed("tests under Wine"):
            code = wine.run_python("-m", "pytest", "--no-browser", "-rfEs", *arguments)
        yield 0 if mode == "all" and arguments and code == NO_TEST_SELECTED else code


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    modes = parser.add_mutually_exclusive_group()
    for mode, what in MODES.items():
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=what)
    options, arguments = parser.parse_known_args()
    # The tests start the product hundreds of times, and it would be compiled anew for each.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    codes = list(lint() if options.mode == "lint" else test(options.mode, arguments))
    for part, seconds in durations.items():
        print(f"{seconds:6.0f} s  {part}")
    return next(filter(None, codes), 0)


if __name__ == "__main__":
    sys.exit(main())
