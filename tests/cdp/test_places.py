import pytest

from agaa_tui.cdp.places import place_of
from agaa_tui.cdp.titles import workspace_in_title

WORKBENCH = "vscode-file://vscode-app/opt/ide/out/vs/code/electron-browser/workbench/workbench.html"
WEBVIEW = "vscode-webview://1a2b3c/index.html?id=4"


@pytest.mark.parametrize(
    "urls",
    [
        [WORKBENCH],
        [WORKBENCH, WEBVIEW, "about:blank"],
        [WORKBENCH, WEBVIEW, "http://127.0.0.1:4100/c/1?extensionView=true"],
        ["https://127.0.0.1:51234/"],
        ["http://localhost:8080/", "about:srcdoc"],
        ["http://[::1]:8080/"],
        ["http://view.localhost/"],
    ],
)
def test_scripts_run_in_the_ide_and_on_loopback(urls):
    assert place_of(urls) is not None


@pytest.mark.parametrize(
    "urls",
    [
        ["https://example.com/"],
        ["https://example.com/", "about:blank"],
        ["https://example.com/", "http://127.0.0.1:3000/"],
        [WORKBENCH, "https://example.com/"],
        ["http://127.0.0.1.example.com/"],
        ["http://localhost@example.com/"],
        ["http://notlocalhost/"],
        ["http://[broken/"],
        ["about:blank"],
        ["file:///home/dev/page.html"],
        ["data:text/html,hello"],
        [WORKBENCH, "plugin://tool/view"],
        [WORKBENCH, WEBVIEW, "http://127.0.0.1:4100/artifact/1"],
        [WORKBENCH, WEBVIEW, "http://127.0.0.1:4100/settings"],
    ],
)
def test_scripts_run_nowhere_else(urls):
    assert place_of(urls) is None


def test_a_dev_server_previewed_in_a_webview_is_not_a_webview():
    host = ["http://127.0.0.1:8080/", "http://127.0.0.1:8080/webview/index.html"]
    assert place_of([*host, "http://127.0.0.1:8080/fake.html"]).in_webview
    assert place_of([WORKBENCH, WEBVIEW, "about:blank"]).in_webview
    assert not place_of([*host, "http://127.0.0.1:3000/"]).in_webview


@pytest.mark.parametrize(
    ("query", "workspace", "remote"),
    [
        ("workspaceUri=file%3A%2F%2F%2Fhome%2Fdev%2Fmy%2520shop", "/home/dev/my shop", ""),
        ("workspaceUri=file:///c%253A/Users/dev/shop", "c:\\Users\\dev\\shop", ""),
        ("workspaceUri=vscode-remote://wsl%252BUbuntu/home/dev/shop", "/home/dev/shop", "wsl"),
        ("workspaceUri=file:///srv/shop&remoteKind=ssh-remote", "/srv/shop", "ssh-remote"),
        ("folder=/home/dev/shop", "/home/dev/shop", ""),
        ("workspace=/home/dev/shop.code-workspace", "", ""),
        ("extensionView=true", "", ""),
    ],
)
def test_the_workspace_comes_from_the_url(query, workspace, remote):
    place = place_of([WORKBENCH, f"http://127.0.0.1:4100/c/1?{query}#token=secret"])
    assert (place.workspace.folder, place.workspace.remote) == (workspace, remote)
    assert "secret" not in repr(place)


@pytest.mark.parametrize(
    ("title", "surface", "name"),
    [
        ("shop - Antigravity IDE", "side panel", "shop"),
        ("shop - v2 - Antigravity IDE - cart.py", "nested", "shop - v2"),
        ("Fix the cart - shop - Antigravity", "app", "shop"),
        ("● cart.py - shop - Visual Studio Code", "nested", "shop"),
        ("Manager", "manager", "Manager"),
        ("http://127.0.0.1:4100/c/1#token=secret", "app", "folder"),
        ("", "app", "folder"),
    ],
)
def test_a_window_is_named_after_its_workspace(title, surface, name):
    assert workspace_in_title(title, surface, "folder").name == name


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "{} - Antigravity",
        "{} - Antigravity IDE - cart.js",
        "{} - Antigravity IDE - a - b [draft].md ●",
        "● {} - Antigravity - Makefile",
        "{} - Antigravity IDE [Administrator]",
        "{} - Antigravity IDE [管理员]",
        "{} - Antigravity IDE - cart.js [Superuser] [Unsupported]",
        "[Extension Development Host] {} - Antigravity IDE - cart.js",
        "[Extension Development Host] - ● cart.js - {} - Antigravity",
        "[扩展开发宿主] {} - Antigravity",
        "cart.js - {} - Antigravity",
        "● cart.js (Working Tree) (cart.js) - {} - Visual Studio Code - Insiders",
        "Welcome - {} - code-server",
        "{} - cart.js",
        "{} — cart.js",
        "{} — Implementation Plan",
        "{} — cart.js (Working Tree) (cart.js)",
        "{} — Work — cart.js",
        "{} — Antigravity IDE — cart.js",
        "{} [Superuser]",
        "cart.js — {}",
        "[id].tsx — {} — Work",
    ],
)
def test_name_and_remote_are_read_from_every_form_of_title(form):
    suffixes = {
        "": "",
        " (Workspace)": "",
        " (工作区)": "",
        " [WSL: Ubuntu-22.04]": "wsl",
        " (Workspace) [SSH: box]": "ssh-remote",
        " [Dev Container: Node.js - Postgres @ desktop-linux]": "dev-container",
        " [Container node:22 (shop)]": "attached-container",
        " [Tunnel: desk]": "tunnel",
    }
    for name in ("shop", "my shop", "shop - v2", "shop.com", "shop (old)", "商店"):
        for suffix, remote in suffixes.items():
            title = form.format(name + suffix)
            for known_name in ("", name):
                read = workspace_in_title(title, "side panel", known_name)
                assert (read.name, read.remote) == (name, remote), title


@pytest.mark.parametrize(
    ("title", "surface", "known_name", "name"),
    [
        ("shop - Work - Antigravity IDE - cart.js", "side panel", "shop", "shop"),
        ("shop - Work - Antigravity IDE - cart.js", "side panel", "", "shop - Work"),
        ("shop [SSH: box] - Work - Antigravity IDE", "side panel", "", "shop"),
        ("shop - Antigravity IDE - notes — old.md", "side panel", "", "shop"),
        ("next.js — Makefile", "side panel", "", "next.js"),
        ("next.js - Antigravity - cart.js", "side panel", "", "next.js"),
        ("Antigravity - Antigravity IDE - cart.js", "side panel", "", "Antigravity"),
        ("Antigravity IDE - cart.js", "side panel", "", ""),
        ("cart.js", "side panel", "shop", "shop"),
        ("Cart — fix - again - shop - Antigravity", "app", "", "shop"),
        ("Fix it - shop - v2 - Antigravity", "app", "shop - v2", "shop - v2"),
        ("127.0.0.1:4100/c/1#token=secret", "", "", ""),
    ],
)
def test_titles_that_could_be_read_in_two_ways(title, surface, known_name, name):
    assert workspace_in_title(title, surface, known_name).name == name


def test_a_title_tells_whether_the_window_has_several_folders():
    titles = ("shop (Workspace) - Antigravity", "shop - Antigravity")
    assert [workspace_in_title(title, "").multi_root for title in titles] == [True, False]
