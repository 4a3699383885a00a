"""Which files a delete or a git discard would take, and whether git could bring them back."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from agaa_tui.model.facts import Discarded, File, Files, FilesIn
from agaa_tui.workspace import disk
from agaa_tui.workspace.git import Git, NoAnswer, Staged, is_blob
from agaa_tui.workspace.pushes import commits

MAX_COMPARED_BYTES = 2_000_000  # A larger file whose time stamp has moved counts as changed.
_MAX_PATHSPECS = 50
_WHICH_OTHERS = {
    "untracked": ("--exclude-standard",),
    "ignored": ("--exclude-standard", "--ignored"),
    "untracked and ignored": (),
}


def with_git(found: Files, paths: Sequence[str], deadline: float) -> Files:
    """Says of each file at or below the paths whether git keeps what is in it."""
    by_repository: dict[str | None, list[str]] = defaultdict(list)
    nearest_repository = cache(_repository_of)
    for path in paths:  # A repository inside a deleted folder goes with it, and brings nothing back.
        by_repository[nearest_repository(os.path.dirname(path))].append(path)
    staged: dict[str, Staged] = {}
    try:
        for root, inside in by_repository.items():
            if root is not None:
                few = inside if len(inside) <= _MAX_PATHSPECS else [os.path.commonpath(inside)]
                names = [os.path.relpath(path, root).replace(os.sep, "/") for path in few]
                index = Git(root, deadline).index(f":(literal,icase){name}" for name in names)
                staged |= {_key(os.path.join(root, name)): entry for name, entry in index.items()}
    except NoAnswer as why:
        return replace(found, no_git=str(why))
    files = []
    for file in found.files:
        entry = staged.get(_key(file.path))
        if entry and time.monotonic() > deadline:
            return replace(found, no_git="The files could not be compared in time.")
        is_kept = entry and _holds(file.path, entry.blob, entry)
        files.append(replace(file, in_git="kept" if is_kept else "changed" if entry else "untracked"))
    return replace(found, files=tuple(files))


def _key(path: str) -> str:
    return os.path.normcase(os.path.normpath(path))


def _repository_of(folder: str) -> str | None:
    if os.path.lexists(os.path.join(folder, ".git")):
        return folder
    return None if (parent := os.path.dirname(folder)) == folder else _repository_of(parent)


def _content(path: str) -> bytes | None:
    """What git would store for a file or a link. None if it is too large, or cannot be read."""
    try:
        if os.path.islink(path):
            return os.fsencode(os.readlink(path))
        content = disk.read_bytes(path, MAX_COMPARED_BYTES)
    except OSError:
        return None
    return content if len(content) <= MAX_COMPARED_BYTES else None


def _holds(path: str, blob: str, staged: Staged) -> bool:
    """Whether the file has the content of that blob, or is gone and so has nothing to lose."""
    try:
        if staged.is_untouched(os.lstat(path)):
            return staged.blob == blob
    except (FileNotFoundError, NotADirectoryError):
        return True
    content = _content(path)
    return content is not None and is_blob(content, blob)


def discarded(question: Discarded, deadline: float) -> Files:
    git = Git(question.folder, deadline)
    if question.what == "stash":
        return Files(tuple(_stashed(git, question.source)))
    if question.what == "changes":
        return _changes(git, question)
    if question.what == "branches":
        going = (f"--exclude={name}" for name in question.pathspecs)
        tips = (f"refs/heads/{name}" for name in question.pathspecs)
        staying = ("--not", *going, "--branches", "--remotes", "--tags")
        return Files((), commits=commits(git, *tips, *staying))
    flags = [*_WHICH_OTHERS[question.what], *(f"--exclude={pattern}" for pattern in question.excluded)]
    if not (question.folders or question.pathspecs):
        flags.append("--directory")
    listed = git.names("ls-files", "-z", "--others", *flags, "--", *question.pathspecs)
    # What ends in a slash is a folder that stays, or a repository of its own.
    names = sorted((name for name in listed if not name.endswith("/")), key=lambda name: name.count("/"))
    paths = (os.path.normpath(git.folder / name) for name in names[: disk.MAX_FILES])
    files = tuple(File(path, os.lstat(path).st_size) for path in paths if os.path.lexists(path))
    going_whole = (name for name in listed if name.endswith("/") and question.repositories)
    more = disk.files_in(
        FilesIn(tuple(os.path.normpath(git.folder / name) for name in going_whole)), deadline
    )
    return Files(files + more.files, is_cut=more.is_cut or len(names) > disk.MAX_FILES)


def _changes(git: Git, question: Discarded) -> Files:
    index = git.index(question.pathspecs or [":/"])
    kept = git.committed() if question.source else {name: entry.blob for name, entry in index.items()}
    changed: dict[str, str] = {}  # The blob that each goes back to.
    is_cut = False
    # The second half of the time is for counting lines.
    halfway = (time.monotonic() + git.deadline) / 2
    for name, entry in index.items():
        if is_cut := len(changed) >= disk.MAX_FILES or time.monotonic() > halfway:
            break
        path = os.path.normpath(git.folder / name)
        if entry.blob != kept.get(name) or not _holds(path, entry.blob, entry):
            changed[path] = kept.get(name, "")
    contents = {path: _content(path) for path in changed if time.monotonic() < halfway}
    blobs = git.blobs({changed[path] for path, content in contents.items() if content is not None} - {""})
    files = tuple(
        File(path, in_git="changed", lines=_lines_apart(contents.get(path), blobs.get(blob, b"")))
        for path, blob in changed.items()
    )
    left_behind = commits(git, "HEAD", f"^{question.source}") if question.moves_branch else ()
    return Files(files, is_cut, commits=left_behind)


def _lines_apart(now: bytes | None, kept: bytes) -> tuple[int, int] | None:
    """How many lines only the first has, and only the second. Their order is ignored, to keep this linear."""
    if now is None or b"\0" in now or b"\0" in kept:
        return None
    lines_now, lines_kept = Counter(now.splitlines()), Counter(kept.splitlines())
    return (lines_now - lines_kept).total(), (lines_kept - lines_now).total()


def _stashed(git: Git, stash: str) -> Iterator[File]:
    which = ["--max-count=1", "--end-of-options", stash] if stash else ["--ignore-missing", "refs/stash"]
    comparisons = []
    for line in git.lines("rev-list", "--walk-reflogs", "--format=%H %P", *which, "--")[1::2]:
        commit, base, _staged, *untracked = line.split()
        comparisons += [f"{commit} {base}\n", *(f"{each}\n" for each in untracked)]
    flags = ("--stdin", "--root", "-r", "-z", "--numstat", "--no-commit-id", "--no-textconv")
    output = os.fsdecode(git.run("diff-tree", *flags, given="".join(comparisons).encode()))
    root = _repository_of(str(git.folder)) or git.folder
    for added, removed, name in (row.split("\t", 2) for row in output.split("\0")[:-1]):
        lines = (int(added), int(removed)) if added.isdigit() else None
        yield File(os.path.normpath(os.path.join(root, name)), in_git="changed", lines=lines)
