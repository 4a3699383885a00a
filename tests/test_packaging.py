"""The product as a user installs it: outside the checkout, with its themes, page script and demo."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.product import run_json

ROOT = Path(__file__).parent.parent
SOURCES = ("agaa_tui", "themes", "pyproject.toml", "README.md", ".gitignore")
OPENS_WITH_EACH_THEME = """
import agaa_tui
from agaa_tui.store.paths import Paths
from agaa_tui.ui.themes import load_theme, theme_files
print(agaa_tui.__file__, *sorted(load_theme(name, Paths.for_user()).name for name in theme_files(Paths.for_user())))
"""  # noqa: E501


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def pip(action, *arguments):
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    output_of(sys.executable, "-m", "pip", action, *offline, *arguments)


@pytest.mark.parametrize("route", ["wheel", "git URL"])
async def test_an_installed_copy_works_outside_the_checkout(route, replica, tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    if route == "wheel":
        pip("wheel", "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com")
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            output_of(*git, *step)
        package = f"git+{source.as_uri()}"
    pip("install", "--target", installed, package)

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}

    assert files(source / "agaa_tui") <= files(installed / "agaa_tui")
    shutil.rmtree(source, ignore_errors=True)
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    themes = output_of(sys.executable, "-c", OPENS_WITH_EACH_THEME, **elsewhere)
    assert themes.strip() == f"{installed / 'agaa_tui' / '__init__.py'} dark high-contrast light"
    await replica.show("radio", "npm test")
    assert [row["subject"] for row in run_json("scan", "--port", replica.port, **elsewhere)] == ["npm test"]
