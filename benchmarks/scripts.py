"""How many real scripts auto mode holds: python -m benchmarks.scripts [SAMPLE...]

The scripts are those of the npm and Python packages that the tests install, and they are only read. Each
counts as a script of the project in its package's folder. The samples 1, 2, 3 and so on share no script.
"""

import json
import os
import re
import shlex
import shutil
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from agaa_tui.model import Choice, Request
from agaa_tui.policy import Context
from agaa_tui.workspace.facts import examine

ROOT = Path(__file__).parent.parent
LIMIT = 0.02
FEWEST = 200
MOST_OF_A_KIND = 150
# Each kind with its endings, the program that runs it, and the shell in which that is typed.
KINDS = {
    "shell": ((".sh",), "bash", "bash"),
    "Python": ((".py",), "python", "bash"),
    "JavaScript": ((".js", ".mjs", ".cjs"), "node", "bash"),
    "PowerShell": ((".ps1",), "pwsh -File", "powershell"),
    "batch": ((".bat", ".cmd"), "call", "cmd"),
}
PACKAGE_FOLDER = re.compile(r".*/(?:node_modules/(?:@[^/]+/)?|site-packages/)[^/]+(?=/)")


def installed_files():
    npm = shutil.which("npm")
    # Wine's drive has what our own tests left behind.
    tools = [folder for folder in ROOT.glob(".tools/*") if folder.name != "wine"]
    folders = [ROOT / "node_modules", *tools, Path(sys.prefix)]
    folders += [Path(npm).resolve().parent.parent] if npm else []
    for top in folders:
        for folder, _, names in os.walk(top.resolve()):
            yield from (Path(folder, name) for name in names)


def is_script(path, kind, text):
    """Most Python and JavaScript files are modules, which nobody runs."""
    if kind == "Python":
        return text.startswith("#!") or re.search(r"(?m)^if __name__ ==", text)
    return kind != "JavaScript" or text.startswith("#!") or path.parent.name in ("bin", "scripts", "tools")


def scripts_in(path):
    """Each with its kind, its text, and the command, shell and workspace that run it."""
    if path.name == "package.json":
        scripts = json.loads(path.read_bytes()).get("scripts", {})
        for name, text in scripts.items():
            yield "package.json", str(text), (f"npm run {shlex.quote(name)}", "bash", path.parent)
    for kind, (endings, program, shell) in KINDS.items():
        if path.suffix in endings and is_script(path, kind, text := path.read_text("utf-8", "replace")):
            package = PACKAGE_FOLDER.match(path.as_posix())
            folder = Path(package[0]) if package else path.parent
            yield kind, text, (f'{program} "./{path.relative_to(folder).as_posix()}"', shell, folder)


def sample(seed):
    """A text counts once, however many packages have it."""
    by_kind = defaultdict(dict)
    for path in sorted(installed_files()):
        for kind, text, run in scripts_in(path) if path.is_file() else ():
            by_kind[kind].setdefault(zlib.crc32(text.encode()), run)
    for kind, runs in by_kind.items():
        half = sorted(number for number in runs if number % 2 == seed % 2)
        chosen = half[(seed - 1) // 2 * MOST_OF_A_KIND :][:MOST_OF_A_KIND]
        yield from ((kind, *runs[number]) for number in chosen)


def measure(seeds=(1, 2)):
    counts = defaultdict(Counter)
    for kind, command, shell, folder in (each for seed in seeds for each in sample(seed)):
        choices = (Choice("Run", "once"),)
        request = Request(
            kind="command", label="Run", subject=command, workspace=str(folder), choices=choices
        )
        verdict = examine(request, (), Context(shell=shell, mode="auto", home=str(Path.home())))
        was_read = bool(verdict.scripts_read)
        for name in (kind, "all"):
            counts[name].update([verdict.action, "read"] if was_read else ["not read"])
        if verdict.action != "auto" or not was_read:
            print(f"{verdict.action:<5} {folder.name}: {command}: {verdict.reason[:200]}")
    total = counts.pop("all", Counter())
    for kind, count in (*sorted(counts.items()), ("all", total)):
        print(f"{kind:<13}", *(f"{count[each]:>4} {each}" for each in ("read", "hold", "ask", "not read")))
    if total["read"] < FEWEST:
        print(f"Fewer than {FEWEST} scripts were found. `python tests/run.py --all` installs more.")
    return total["read"] >= FEWEST and total["hold"] <= LIMIT * total["read"]


if __name__ == "__main__":
    sys.exit(not measure([int(seed) for seed in sys.argv[1:]] or (1, 2)))
