import json
import zipfile
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from agaa_tui.bridge import installing
from agaa_tui.bridge.package import manifest
from agaa_tui.cli.main import cli
from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import APP, IDE
from tests.support.extension_host import STEP
from tests.support.machine import python_program

# Keeps the installed .vsix beside itself.
COMMAND_LINE = """
import json, pathlib, shutil, sys, zipfile
kept = pathlib.Path(__file__).with_name("kept.vsix")
if sys.argv[1] == "--install-extension":
    shutil.copy(sys.argv[2], kept)
elif sys.argv[1:] == ["--uninstall-extension", "agaa-tui.agaa-bridge"]:
    kept.unlink()
elif kept.exists():
    about = json.loads(zipfile.ZipFile(kept).read("extension/package.json"))
    print("other.extension@1.2.3\\r\\n{publisher}.{name}@{version}\\r".format(**about))
"""


@pytest.fixture(autouse=True)
def products(monkeypatch):
    """What counts as installed, so that no test reaches an IDE of this machine."""
    found = []
    monkeypatch.setattr(installing, "installed", lambda: found)
    return found


def bridge(*arguments, code=0):
    result = CliRunner().invoke(cli, ["bridge", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def program(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_pack_writes_a_complete_vsix_and_nothing_else(tmp_path):
    file = tmp_path / "my bridge.vsix"
    bridge("pack", file)
    first = file.read_bytes()
    bridge("pack", file)
    assert file.read_bytes() == first
    assert list(tmp_path.iterdir()) == [file]
    with zipfile.ZipFile(file) as vsix:
        about = json.loads(vsix.read("extension/package.json"))
        assert f"extension/{about['main'].removeprefix('./')}" in vsix.namelist()
        assert "dependencies" not in about
        assert ElementTree.fromstring(vsix.read("[Content_Types].xml")).tag.endswith("Types")
        identity = ElementTree.fromstring(vsix.read("extension.vsixmanifest")).find(".//{*}Identity")
        assert (identity.get("Id"), identity.get("Version")) == ("agaa-bridge", about["version"])


def test_pack_refuses_a_missing_folder_and_a_file_of_another_kind(tmp_path):
    assert "cannot write" in bridge("pack", tmp_path / "missing" / "b.vsix", code=2)
    notes = program(tmp_path / "notes.txt", "mine")
    assert "is not a .vsix" in bridge("pack", notes, code=2)
    assert notes.read_text() == "mine"


def test_install_status_and_uninstall_use_the_command_line_beside_the_ide(tmp_path, products):
    script = python_program(tmp_path / "R&D ide" / "bin" / "antigravity-ide", COMMAND_LINE)
    products.append(Installed(APP, program(tmp_path / "app" / "antigravity")))
    products.append(Installed(IDE, program(tmp_path / "R&D ide" / "antigravity-ide")))
    assert "not installed" in bridge("status", code=1)
    assert str(script) in bridge("install")
    assert f"version {manifest().version} is installed" in bridge("status")
    assert "Removed" in bridge("uninstall")
    assert "not installed" in bridge("uninstall")


@pytest.mark.parametrize(
    ("platform", "main", "script"),
    [
        ("win32", "Antigravity IDE/Antigravity IDE.exe", "Antigravity IDE/bin/antigravity-ide.cmd"),
        ("darwin", "Antigravity.app", "Antigravity.app/Contents/Resources/app/bin/antigravity"),
        ("linux", "antigravity/antigravity", "antigravity/bin/antigravity"),
        ("linux", "antigravity/bin/antigravity", "antigravity/bin/antigravity"),
    ],
)
def test_the_command_line_is_found_in_each_layout(tmp_path, platform, main, script):
    assert installing.script_of(tmp_path / main, platform) is None
    (tmp_path / "antigravity" / "resources" / "app").mkdir(parents=True)
    program(tmp_path / script)
    assert installing.script_of(tmp_path / main, platform) == tmp_path / script


def test_without_an_ide_it_says_what_to_do(tmp_path):
    assert "--program" in bridge("install", code=1)
    assert "is not a program" in bridge("install", "--program", tmp_path / "nothing", code=2)


@pytest.mark.parametrize("ending", ["sys.exit(3)", "sys.exit(0)"])
def test_a_command_line_that_installs_nothing_is_quoted(tmp_path, ending):
    script = python_program(tmp_path / "ide", f"import sys\nprint('disk \\x1b[2Jfull')\n{ending}")
    assert "disk \\x1b[2Jfull" in bridge("install", "--program", script, code=1)


def test_status_lists_running_windows_and_runs_nothing(start_host):
    host = start_host(name="shop\x1b[2J")
    assert f"Window shop\\x1b[2J: running, with {STEP}" in bridge("status")
    window = json.loads(bridge("status", "--json").splitlines()[-1])
    assert (window["window"], window["commands"]) == ("shop\x1b[2J", [STEP])
    host.close()
    assert "No window runs the bridge" in bridge("status", code=1)
    assert host.ran == []
