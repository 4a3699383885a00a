import shlex
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from agaa_tui.ide.launch.installs import binary_of, installed
from agaa_tui.ide.launch.products import APP, IDE, data_folder, product_of
from agaa_tui.ide.launch.starting import launch_line


@pytest.mark.parametrize(
    ("program", "product"),
    [
        (r"C:\Users\me\AppData\Local\Programs\antigravity\Antigravity.exe", APP),
        (r"C:\Programs\Antigravity IDE\Antigravity IDE.exe", IDE),
        ("/Applications/Antigravity.app/Contents/MacOS/Electron", APP),
        ("/Applications/Antigravity IDE.app", IDE),
        ("/opt/antigravity-ide/antigravity-ide", IDE),
        ("/home/me/Antigravity-2.35.2.AppImage", APP),
        ("/opt/Antigravity/resources/bin/language_server", None),
        ("/Applications/Antigravity.app/Contents/Frameworks/Helper.app/Contents/MacOS/Helper", None),
        ("/usr/bin/antigravity-tools", None),
    ],
)
def test_a_program_is_known_by_its_name(program, product):
    assert product_of(program) == product


@pytest.mark.parametrize(
    ("platform", "file", "product", "data"),
    [
        ("win32", "AppData/Local/Programs/antigravity/Antigravity.exe", APP, "AppData/Roaming"),
        ("win32", "AppData/Local/Programs/Antigravity IDE/Antigravity IDE.exe", IDE, "AppData/Roaming"),
        (
            "darwin",
            "Applications/Antigravity.app/Contents/MacOS/Electron",
            APP,
            "Library/Application Support",
        ),
        ("linux", ".local/share/antigravity/antigravity", APP, ".config"),
    ],
)
def test_each_system_has_its_places(machine, platform, file, product, data):
    assert installed(platform) == []
    (machine.home / file).parent.mkdir(parents=True)
    (machine.home / file).touch()
    [found] = installed(platform)
    assert (found.product, binary_of(found.program)) == (product, machine.home / file)
    assert data_folder(product, platform) == machine.home / data / product.name


def test_the_line_to_type_is_quoted_for_its_shell(machine):
    flag = "--remote-debugging-port=9444"
    exe = PureWindowsPath(r"C:\Users\O'Neil $x\Antigravity.exe")
    assert launch_line(9444, exe, "win32") == rf"& 'C:\Users\O''Neil $x\Antigravity.exe' {flag}"
    assert launch_line(9444, None, "darwin") == f"open -a Antigravity --args {flag}"
    assert shlex.split(launch_line(9444, PurePosixPath("/my apps/it's"), "linux")) == ["/my apps/it's", flag]


def test_a_program_on_path_is_typed_by_its_name(machine):
    machine.script("antigravity-ide", "")
    assert launch_line(9444) == "antigravity-ide --remote-debugging-port=9444"


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("{} %F", "src/Antigravity-x64/antigravity"),
        ('env A=b "{}" --no-sandbox %U', "my apps/antigravity"),
        ('some-wrapper --fast "{}" %U', "my apps/antigravity"),
        ("{} --no-sandbox %U", "apps/renamed.AppImage"),
        ("{} run-my-ide %U", None),
    ],
)
def test_an_install_that_only_a_desktop_entry_names_is_found(machine, line, file):
    program = machine.script(f"../{file or 'wrapper'}", "").resolve()
    entry = machine.home / ".local/share/applications/my-editor.desktop"
    entry.parent.mkdir(parents=True)
    entry.write_text(f"[Desktop Entry]\nName=Antigravity\nExec={line.format(program)}\n")
    assert [(each.product, each.program) for each in installed()] == ([(APP, program)] if file else [])
