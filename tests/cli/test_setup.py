import json
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")

ENTRY = """[Desktop Entry]
Name=Antigravity
Name[de]=Schwerelos ü
TryExec=/usr/share/antigravity/antigravity
Exec=/usr/share/antigravity/antigravity --ozone-platform=wayland %F

[Desktop Action new-empty-window]
Exec=/usr/share/antigravity/antigravity --new-window %F
"""


def entry(machine, text=None, name="antigravity", folder=".local"):
    file = machine.home / folder / "share" / "applications" / f"{name}.desktop"
    if text is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def with_flag(port, text=ENTRY):
    return text.replace("antigravity --", f"antigravity --remote-debugging-port={port} --")


def test_a_user_copy_gets_the_port_on_every_exec_line_and_undo_removes_it(machine):
    system = entry(machine, ENTRY, folder="usr")
    entry(machine, "[Desktop Entry]\nExec=code /home/me/antigravity\n", "code", "usr")
    said = machine.run("setup", answer="y\n")
    assert "+ Exec=/usr/share/antigravity/antigravity --remote-debugging-port=9333 --new-window %F" in said
    assert said.index("any local program can control") < said.index("Go ahead?")
    assert (entry(machine).read_text(), system.read_text()) == (with_flag(9333), ENTRY)
    assert list(entry(machine).parent.iterdir()) == [entry(machine)]
    assert "Already set up" in machine.run("setup")
    machine.run("setup", "--undo", "--yes")
    assert not entry(machine).exists()
    assert "Nothing to undo" in machine.run("setup", "--undo")


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_nothing_changes_without_a_yes(machine, answer):
    entry(machine, ENTRY, folder="usr")
    assert "Nothing was changed" in machine.run("setup", answer=answer, code=1)
    assert not entry(machine).exists()


def test_undo_restores_the_users_own_bytes_after_two_changes(machine):
    own = b"\xef\xbb\xbf# caf\xe9\r\n" + with_flag(9000).replace("\n", "\r\n").encode()
    entry(machine, own).chmod(0o750)
    assert "port 9000" in machine.run("setup")
    for port in (9444, 9555):
        machine.run("setup", "--yes", "--port", port)
        assert entry(machine).read_bytes() == own.replace(b"9000", b"%d" % port)
    machine.run("setup", "--undo", "--yes")
    assert (entry(machine).read_bytes(), entry(machine).stat().st_mode & 0o777) == (own, 0o750)


def test_undo_keeps_what_the_user_changed_since(machine):
    entry(machine, ENTRY, folder="usr")
    machine.run("setup", "--yes")
    entry(machine, entry(machine).read_text() + "Icon=mine\n")
    machine.run("setup", "--undo", "--yes")
    assert entry(machine).read_text() == ENTRY + "Icon=mine\n"


def test_a_link_is_not_written_through_and_comes_back(machine):
    system = entry(machine, ENTRY, folder="usr")
    entry(machine).parent.mkdir(parents=True)
    entry(machine).symlink_to(system)
    machine.run("setup", "--yes")
    assert (entry(machine).read_text(), system.read_text()) == (with_flag(9333), ENTRY)
    machine.run("setup", "--undo", "--yes")
    assert entry(machine).readlink() == system


def test_the_app_and_the_ide_get_a_port_each(machine):
    entry(machine, with_flag(9333), folder="usr")
    program = machine.script("antigravity-ide", "")
    machine.run("setup", "--yes")
    assert (
        f'Exec="{program}" --remote-debugging-port=9334 %F' in entry(machine, name=program.name).read_text()
    )


def test_with_nothing_installed_it_says_what_to_do(machine):
    assert "--program" in machine.run("setup", "--yes", code=1)


def test_a_damaged_record_stops_it(machine, paths):
    entry(machine, ENTRY)
    (paths.state / "setup.json").write_text("[{")
    assert "damaged" in machine.run("setup", "--yes", code=1)
    assert entry(machine).read_text() == ENTRY


def test_a_link_into_the_users_dotfiles_stays_a_link(machine):
    kept = entry(machine, ENTRY, folder="dotfiles")
    entry(machine).parent.mkdir(parents=True)
    entry(machine).symlink_to(kept)
    machine.run("setup", "--yes")
    assert (entry(machine).readlink(), kept.read_text()) == (kept, with_flag(9333))
    machine.run("setup", "--undo", "--yes")
    assert (entry(machine).readlink(), kept.read_text()) == (kept, ENTRY)


@pytest.mark.parametrize("set_up_again", [False, True])
def test_what_version_0_1_changed_is_undone(machine, paths, set_up_again):
    """It replaced any link by a file, and put the flag after the first word."""
    before = "[Desktop Entry]\nExec=dbus-run-session -- /opt/antigravity/antigravity %F\n"
    after = before.replace("session", "session --remote-debugging-port=9333")
    kept, file = entry(machine, before, folder="dotfiles"), entry(machine, after)
    record = {"path": str(file), "before": before, "after": after, "copy_of": "", "link": str(kept)}
    (paths.state / "setup.json").write_text(json.dumps([record]))
    if set_up_again:
        machine.run("setup", "--yes")
        assert "antigravity --remote-debugging-port=9333 %F" in file.read_text()
    machine.run("setup", "--undo", "--yes")
    assert (file.readlink(), file.read_text()) == (kept, before)


def test_argv_json_and_the_desktop_entry_get_one_port(machine):
    entry(machine, ENTRY, folder="usr")
    argv = machine.home / ".antigravity" / "argv.json"
    argv.parent.mkdir()
    argv.write_text('{"remote-debugging-port": "9444"}')
    machine.run("setup", "--yes")
    assert entry(machine).read_text() == with_flag(9444)
