import plistlib
import subprocess

import pytest

from agaa_tui.ide.launch.installs import installed
from agaa_tui.ide.setup.changes import Setup, system_for

FLAG = "--remote-debugging-port=9333"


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
        "dbus-run-session -- /usr/share/antigravity/antigravity@ %F",
        "nice -n 5 prime-run /opt/apps/renamed.AppImage@ %F",
        "some-wrapper --profile=antigravity HOME=/antigravity /opt/antigravity/antigravity@ %F",
        'sh -c "cd /opt/antigravity && ./antigravity@ %F"',
    ],
)
def test_the_flag_follows_the_program_of_an_exec_line(line):
    system = system_for("linux")
    before, after = (f"Exec={line.replace('@', flag)}\n" for flag in ("", f" {FLAG}"))
    assert system.with_port(before, 9333) == system.with_port(after, 9333) == after
    assert system.with_port(after, None) == before


def test_a_flag_that_went_to_a_wrapper_is_moved_to_the_program():
    broken = f"Exec=dbus-run-session {FLAG} -- /opt/antigravity/antigravity %F\n"
    mended = f"Exec=dbus-run-session -- /opt/antigravity/antigravity {FLAG} %F\n"
    assert system_for("linux").with_port(broken, 9333) == mended


def set_up(platform, paths):
    setup = Setup(system_for(platform), paths.state / "setup.json")
    changes = setup.plan(installed(platform), (), (9333,)).changes
    for change in changes:
        setup.apply(change)
    return changes


def undo(platform, paths):
    setup = Setup(system_for(platform), paths.state / "setup.json")
    for change in setup.plan_undo().changes:
        setup.undo(change)


def test_the_macos_launcher_opens_the_app_with_the_port(machine, paths):
    app = machine.home / "Applications" / "Antigravity.app"
    (app / "Contents" / "MacOS").mkdir(parents=True)
    (app / "Contents" / "MacOS" / "Antigravity").touch()
    (app / "Contents" / "Info.plist").write_bytes(plistlib.dumps({"CFBundleIconFile": "Logo"}))
    (app / "Contents" / "Resources").mkdir()
    (app / "Contents" / "Resources" / "Logo.icns").write_bytes(b"icns\xff")
    machine.script("open", "")
    assert set_up("darwin", paths)
    contents = app.with_name("Antigravity (agaa-tui).app") / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    assert about["LSArchitecturePriority"] == ["arm64", "x86_64"]
    assert (contents / "Resources" / about["CFBundleIconFile"]).read_bytes() == b"icns\xff"
    subprocess.run([contents / "MacOS" / about["CFBundleExecutable"]], check=True)
    assert machine.arguments() == ["-a", str(app), "--args", FLAG]
    assert set_up("darwin", paths) == []
    undo("darwin", paths)
    assert list(app.parent.iterdir()) == [app]
