import shlex
from pathlib import Path, PureWindowsPath

import pytest

from agaa_tui.ide.launch import launch_line
from agaa_tui.ide.products import APP, IDE, binary_of, data_folder, installed, product_of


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
    assert shlex.split(launch_line(9444, Path("/my apps/it's"), "linux")) == ["/my apps/it's", flag]
    machine.script("antigravity-ide", "")
    assert launch_line(9444) == f"antigravity-ide {flag}"
