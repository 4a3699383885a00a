import json
import os
import plistlib
import subprocess
from pathlib import Path

import pytest

from agaa_tui.ide.products import installed
from agaa_tui.ide.setup.changes import Setup, system_for
from agaa_tui.ide.setup.starter import SetupError

FLAG = "--remote-debugging-port=9333"
EXE = r"C:\Users\Zoë\AppData\Local\Programs\antigravity\Antigravity.exe"
PINS = "AppData/Roaming/Microsoft/Internet Explorer/Quick Launch/User Pinned/TaskBar"


@pytest.mark.parametrize(
    "line",
    [
        "antigravity@",
        '"/opt/My Apps/antigravity"@ --new-window -- %U',
        r"/opt/My\ Apps/antigravity@ %F",
        'env GDK_BACKEND=x11 "A=b c" /usr/bin/antigravity@ %F',
        'sh -c "antigravity@ --wait %F"',
        'bash -c "exec /usr/bin/antigravity@"',
        "/usr/bin/flatpak run --branch=stable com.google.Antigravity@ %F",
    ],
)
def test_the_flag_follows_the_program_of_an_exec_line(line):
    system = system_for("linux")
    before, after = (f"Exec={line.replace('@', flag)}\n" for flag in ("", f" {FLAG}"))
    assert system.with_port(before, 9333) == system.with_port(after, 9333) == after
    assert system.with_port(after, None) == before


def set_up(platform, paths):
    setup = Setup(system_for(platform), paths.state / "setup.json")
    changes, _ = setup.plan(installed(platform), (), (9333,))
    for change in changes:
        setup.apply(change)
    return changes


def undo(platform, paths):
    setup = Setup(system_for(platform), paths.state / "setup.json")
    for change in setup.plan_undo():
        setup.undo(change)


def test_the_macos_launcher_opens_the_app_with_the_port(machine, paths):
    app = machine.home / "Applications" / "Antigravity.app"
    (app / "Contents" / "MacOS").mkdir(parents=True)
    (app / "Contents" / "MacOS" / "Antigravity").touch()
    machine.script("open", "")
    assert set_up("darwin", paths)
    contents = app.with_name("Antigravity (agaa-tui).app") / "Contents"
    executable = plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
    subprocess.run([contents / "MacOS" / executable], check=True)
    assert machine.arguments() == ["-a", str(app), "--args", FLAG]
    assert set_up("darwin", paths) == []
    undo("darwin", paths)
    assert list(app.parent.iterdir()) == [app]


@pytest.fixture
def shortcut(machine, monkeypatch):
    """Real PowerShell, in which WScript.Shell is a stand-in that keeps a shortcut as JSON."""
    stand_in = Path(__file__).with_name("wscript_shell.ps1")
    machine.script(
        "powershell", f'for last; do :; done; "{os.environ["AGAA_PWSH"]}" -nop -f "{stand_in}" "$last"'
    )
    monkeypatch.setenv("PUBLIC", str(machine.home / "Public"))

    def make(name, target=EXE, arguments="", **more):
        file = machine.home / f"{name}.lnk"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"TargetPath": target, "Arguments": arguments, **more}))
        return file

    return make


def arguments_of(files):
    return [json.loads(file.read_text())["Arguments"] for file in files]


@pytest.mark.powershell
def test_windows_shortcuts_keep_their_arguments_and_are_restored(shortcut, paths):
    files = [
        shortcut("Desktop/O'Neil’s [1] $(echo x) `n 反重力", arguments='"C:\\my é" --new-window'),
        shortcut("Public/Desktop/Antigravity"),
        shortcut("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Antigravity/Antigravity"),
        shortcut(f"{PINS}/Antigravity"),
        shortcut("Desktop/Antigravity notes", r"C:\Windows\notepad.exe"),
        shortcut("Desktop/Folder", r"C:\projects\antigravity"),
    ]
    files[0].with_name("broken.lnk").write_text("{")
    before = arguments_of(files)
    set_up("win32", paths)
    assert arguments_of(files) == [f"{FLAG} {before[0]}", FLAG, FLAG, FLAG, "", ""]
    assert set_up("win32", paths) == []
    files.pop(1).unlink()
    undo("win32", paths)
    assert arguments_of(files) == before[:1] + before[2:]
    assert not (Path.home() / "Public/Desktop/Antigravity.lnk").exists()


@pytest.mark.powershell
def test_a_shortcut_that_cannot_be_saved_is_named_and_not_recorded(shortcut, paths):
    shortcut("Public/Desktop/Antigravity", Locked=True)
    with pytest.raises(
        SetupError, match=r"Antigravity\.lnk cannot be changed: Unable to save.*administrator"
    ):
        set_up("win32", paths)
    assert not (paths.state / "setup.json").exists()
