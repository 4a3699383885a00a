"""`setup` on real .lnk files, through the shell's own COM object."""

import json
import struct
import sys

import pytest

if sys.platform != "win32":
    pytest.skip("needs Windows, or `tests/run.py --wine`", allow_module_level=True)

from agaa_tui.ide.setup import windows
from agaa_tui.ide.setup.shell_link import known_folder, read_shortcut, write_arguments

FLAG = "--remote-debugging-port=9333"
EXE = r"C:\Programs\antigravity\Antigravity.exe"
PINS = "AppData/Roaming/Microsoft/Internet Explorer/Quick Launch/User Pinned/TaskBar"


def link_to(target):
    """The smallest file of the format [MS-SHLLINK]: a header, and a LinkInfo that names a local path."""
    header = struct.pack("<I16sI36xI12x", 76, bytes.fromhex("0114020000000000c000000000000046"), 0x82, 1)
    volume, path = struct.pack("<4Ix", 17, 3, 0, 16), target.encode() + b"\0"
    end = 28 + len(volume) + len(path)
    return header + struct.pack("<7I", end + 1, 28, 1, 28, 45, 0, end) + volume + path + bytes(5)


@pytest.fixture
def shortcut(machine):
    def make(name, target=EXE, arguments=""):
        file = machine.home / f"{name}.lnk"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(link_to(target))
        write_arguments(str(file), arguments)
        return file

    return make


def arguments_of(files):
    return [read_shortcut(str(file))[1] for file in files]


def test_shortcuts_keep_their_arguments_and_are_restored(machine, shortcut):
    files = [
        shortcut("Desktop/O'Neil’s [1] 反重力", arguments='"C:\\项目 é" --new-window'),
        shortcut("Desktop/Deleted later"),
        shortcut("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Antigravity/Antigravity"),
        shortcut(f"{PINS}/Antigravity"),
        shortcut("Desktop/Antigravity notes", r"C:\Windows\notepad.exe"),
        shortcut("Desktop/Folder", r"C:\projects\antigravity"),
    ]
    files[0].with_name("broken.lnk").write_text("{")
    before = arguments_of(files)
    machine.run("setup", "--yes")
    assert arguments_of(files) == [f'{FLAG} "C:\\项目 é" --new-window', FLAG, FLAG, FLAG, "", ""]
    assert read_shortcut(str(files[0]))[0] == EXE
    assert "Already set up" in machine.run("setup")
    (deleted := files.pop(1)).unlink()
    machine.run("setup", "--undo", "--yes")
    assert (arguments_of(files), deleted.exists()) == (before[:1] + before[2:], False)


def test_a_shortcut_that_cannot_be_saved_is_named_and_not_recorded(machine, shortcut, paths, monkeypatch):
    shortcut("Desktop/Antigravity")
    # Wine lets root write to any file, so the shell is made to fail on one that is missing.
    monkeypatch.setattr(windows, "write_arguments", lambda path, text: write_arguments(f"{path}.gone", text))
    said = machine.run("setup", "--yes", code=1)
    assert "Antigravity.lnk cannot be changed" in said
    assert "administrator" in said
    assert not (paths.state / "setup.json").exists()


def test_a_save_that_does_not_take_is_not_called_done(machine, shortcut, monkeypatch):
    shortcut("Desktop/Antigravity")
    monkeypatch.setattr(windows, "write_arguments", lambda path, arguments: None)
    assert "did not keep its new arguments" in machine.run("setup", "--yes", code=1)


def test_what_version_0_1_changed_is_undone(machine, shortcut, paths):
    file = shortcut("Desktop/Antigravity", arguments=f"{FLAG} -n")
    record = {"path": str(file), "before": "-n", "after": f"{FLAG} -n", "copy_of": "", "link": ""}
    (paths.state / "setup.json").write_text(json.dumps([record]))
    machine.run("setup", "--undo", "--yes")
    assert arguments_of([file]) == ["-n"]


def test_windows_names_its_start_menus():
    assert all(known_folder(number).endswith("Start Menu") for number in windows._START_MENUS)
