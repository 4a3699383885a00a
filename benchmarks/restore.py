"""What a restore point costs, in turns with `git add -A` and `git write-tree` into a second repository."""

import asyncio
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from agaa_tui.config.schema import MEGABYTE, Restore
from agaa_tui.model import Request, Verdict
from agaa_tui.store.paths import Paths
from agaa_tui.workspace.restore.keeper import Keeper
from agaa_tui.workspace.restore.points import RestorePoints
from benchmarks.stage import report

TARGETS = {500: 1.0, 5_000: 1.0, 50_000: 1.5}  # Times git's time, by the number of files.
TURNS = 21
EDIT_TARGET = 0.005
MEMORY_TARGET = 150 * MEGABYTE
FIRST_POINT = """
import resource, sys
from agaa_tui.config.schema import Restore
from agaa_tui.store.paths import Paths
from agaa_tui.workspace.restore.points import RestorePoints
with RestorePoints(Paths.for_user(), Restore()) as points:
    points.take(sys.argv[1])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def write(file):
    file.write_text(random.randbytes(2048).hex())


def make_files(root, count):
    """Of 4 KB each, and 100 to a folder."""
    files = [
        root / f"part{number // 1000}" / f"folder{number // 100}" / f"file{number}.txt"
        for number in range(count)
    ]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        write(file)
    return files


async def seconds(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def snapshot_with_git(root, repository):
    for arguments in (["add", "-A"], ["write-tree"]):
        git = ["git", f"--git-dir={repository}", f"--work-tree={root}", *arguments]
        subprocess.run(git, cwd=root, check=True, stdout=subprocess.DEVNULL)


def room_of(points):
    """As it is once SQLite's log, of about 1 MB while the store is open, has been folded in."""
    room = 0
    for file in points.folder.glob("*.db"):
        with closing(sqlite3.connect(file)) as db:
            room += db.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()[0]
    return room


async def measure_size(folder, count, target):
    root, repository, paths = folder / "shop", folder / "second.git", Paths.for_user()
    files, name = make_files(root, count), f"{count:,} files"
    subprocess.run(["git", "init", "-q", "--bare", repository], check=True)
    time.sleep(1.1)  # git reads a file again until it is older than the index by a second.
    start = time.perf_counter()
    memory = int(subprocess.check_output([sys.executable, "-c", FIRST_POINT, root]))
    first, git_first = time.perf_counter() - start, await seconds(snapshot_with_git(root, repository))
    figures = f"{first:.1f} s and {memory / MEGABYTE:.0f} MiB, git {git_first:.1f} s"
    met = report(f"first restore point, {name}", figures, memory < MEMORY_TARGET)

    points, keeper = RestorePoints(paths, Restore()), Keeper(paths, Restore, lambda: None, lambda _: None)
    request = Request(kind="command", label="Run", subject="make", workspace=str(root))
    room, times = room_of(points), []
    for file in random.sample(files, TURNS):
        write(file)
        ours = await seconds(keeper.before(request, Verdict("auto", "")))
        times.append((ours, await seconds(snapshot_with_git(root, repository))))
    ours, git = map(median, zip(*times, strict=True))
    figures = f"{ours * 1000:.1f} ms, git {git * 1000:.1f} ms: {ours / git:.2f} times"
    met &= report(f"point after one changed file, {name}", figures, ours <= target * git)

    edits = []
    for file in random.sample(files, TURNS):
        write(file)
        edits.append(await seconds(keeper.before(request, Verdict("auto", "", changes_only=(str(file),)))))
    met &= report(f"point for an edit, {name}", f"{median(edits) * 1000:.1f} ms", median(edits) < EDIT_TARGET)
    await keeper.close()
    grown = (room_of(points) - room) / (2 * TURNS)
    with points:
        assert sum(len(step.files) for step in points.steps(str(root))) >= TURNS
    return met & report(f"room for a changed 4 KB file, {name}", f"{grown / 1024:.1f} KB", grown < 8192)


def measure():
    met = True
    for count, target in TARGETS.items():
        if count <= int(os.environ.get("RESTORE_FILES", count)):
            with tempfile.TemporaryDirectory(prefix="agaa-restore-") as folder:
                met &= asyncio.run(measure_size(Path(folder).resolve(), count, target))
    return met
