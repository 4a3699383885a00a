"""What happened to the files: those that were deleted or lost lines, and those that steer the project."""

import os
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct, structs

from agaa_tui import policy
from agaa_tui.model import Refused
from agaa_tui.model.restore import FileChange, Step
from agaa_tui.store.history_filter import Filter, is_in_project, project_name
from agaa_tui.text import shorten
from agaa_tui.workspace.restore.points import RestorePoints

What = Literal["deleted", "lost lines", "overwritten", "manifest", "rules"]
HEADINGS: dict[What, str] = {
    "deleted": "Deleted",
    "lost lines": "Lost lines that git does not have",
    "overwritten": "Overwritten binary files that git does not have",
    "manifest": "Changed manifests",
    "rules": "Changed rules for the agent",
}
REWORDING = 5  # Replacing fewer lines than this is everyday editing.

# Pictures, documents and recordings, such as art/logo.psd
_ARTWORK = re.compile(
    r""".*\.(?: png|jpe?g|gif|webp|heic|tiff?|bmp|ico|psd|xcf|ai|sketch|fig|blend|glb|fbx
    | pdf|(?:doc|xls|ppt)x?|od[tsp] | mp[34]|m4a|wav|flac|ogg|mov|webm )""",
    re.I | re.X,
)
_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")  # SQLite empties and deletes these all the time.
_STEERING: dict[What, re.Pattern[str]] = {
    # web/package.json, requirements-dev.txt, Shop.csproj
    "manifest": re.compile(
        r"""(?:.*/)?(?: (?:package|composer|deno|vcpkg)\.jsonc? | (?:pyproject|cargo|pixi)\.toml | pom\.xml
        | setup\.(?:py|cfg) | requirements(?:[^/]*|/[^/]+)\.(?:txt|in) | (?:pip|gem|pod)file | go\.mod
        | (?:pubspec|environment|pnpm-workspace)\.ya?ml | build\.(?:gradle(?:\.kts)?|sbt) | mix\.exs
        | package\.swift | packages\.config | [^/]+\.(?:[cf]sproj|vbproj|gemspec) )""",
        re.I | re.X,
    ),
    # AGENTS.md, .agents/rules/style.md
    "rules": re.compile(r"(?:.*/)?(?:(?:agents|gemini|claude)\.md|(?:[._]agents?|\.gemini)/.+)", re.I),
}


class FileNote(Struct, frozen=True, kw_only=True):
    """What one request did to one file, `count` times. `step` is the time that lost the most."""

    workspace: str
    path: str
    what: What
    step: int
    time: float
    subject: str
    lines_lost: int
    count: int = 1
    first_step: int = 0
    is_loss: bool  # Work is gone that git cannot bring back.
    undone: bool
    no_copy: str
    undo: str = ""  # The command that takes it back.

    @property
    def project(self) -> str:
        return project_name("", self.workspace)

    def outcome(self) -> str:
        lines = f"{self.lines_lost:,} line{'s' * (self.lines_lost != 1)}"
        if self.what == "deleted":
            return "was deleted" + (f" ({lines})" if self.lines_lost else "")
        return {"lost lines": f"lost {lines}", "overwritten": "was overwritten"}.get(self.what, "was changed")

    def origin(self) -> str:
        subject = self.subject.replace(self.workspace + os.sep, "").strip()
        cause = "an edit" if subject.replace("\\", "/") == self.path else f"after {shorten(subject, 80)}"
        repeats = f"{self.count:,} times from step {self.first_step} on" * (self.count > 1)
        state = "undone" if self.undone else self.no_copy and f"no copy, as {self.no_copy}"
        return ", ".join(filter(None, (f"step {self.step}", subject and cause, repeats, state)))


def notes_on(steps: Iterable[Step], *, joins_repeats: bool = True) -> list[FileNote]:
    """In the order of HEADINGS, and the greatest loss first."""
    ordered = sorted(steps, key=lambda step: (step.time, step.id))
    undone = _undone(ordered)
    last = {(step.workspace, file.path): step.id for step in ordered for file in step.files}
    made: set[tuple[str, str, bytes]] = set()  # By an edit of the agent.
    produced: set[tuple[str, bytes]] = set()  # The contents that a request has left.
    alike: defaultdict[tuple[object, ...], list[FileNote]] = defaultdict(list)
    for step in (each for each in ordered if not each.is_undo):
        elsewhere = {file.after for file in step.files if file.after}
        for file in step.files:
            if file.change == "deleted" and file.before in elsewhere:
                continue  # It was only moved.
            if step.subject.replace("\\", "/").endswith(file.path) and file.change == "added":
                made.add((step.workspace, file.path, file.after))
            is_scratch = file.change == "deleted" and (step.workspace, file.path, file.before) in made
            is_loss = _is_loss(file, is_original=(step.workspace, file.before) not in produced)
            is_loss &= not (is_scratch and file.path.rpartition("/")[2] in step.subject)
            produced |= {(step.workspace, file.after)} if step.subject else set()
            is_undone = (step.id, file.path) in undone
            is_plain = len(step.files) == 1 and last[step.workspace, file.path] == step.id
            for what in _kinds_of(file):
                note = _note(step, file, what, is_loss, is_undone, is_plain)
                alike[
                    step.workspace, file.path, what, step.subject if joins_repeats else step.id, is_undone
                ].append(note)
    notes = (
        structs.replace(max(each, key=_weight), count=len(each), first_step=each[0].step)
        for each in alike.values()
    )
    greatest_first = sorted(notes, key=_weight, reverse=True)
    return sorted(greatest_first, key=lambda note: (list(HEADINGS).index(note.what), note.undone))


def _weight(note: FileNote) -> tuple[bool, int]:
    return note.is_loss, note.lines_lost


def _kinds_of(file: FileChange) -> Iterator[What]:
    if file.change == "deleted":
        yield "deleted"
        return
    if file.lines_lost:
        yield "lost lines"
    if file.sizes and not (file.in_git or _is_by_product(file)):
        yield "overwritten"
    yield from (what for what, names in _STEERING.items() if names.fullmatch(file.path))


def _is_by_product(file: FileChange) -> bool:
    name = file.path.rpartition("/")[2].lower()
    return policy.is_rebuildable(name) or name.endswith(_BESIDE_A_DATABASE)


def _is_loss(file: FileChange, *, is_original: bool) -> bool:
    """Whether it is more than everyday work: rewording lines, adding rows, drawing a chart again."""
    if _is_by_product(file):
        return False
    if file.sizes:
        return file.sizes[1] * 2 <= file.sizes[0] or (is_original and bool(_ARTWORK.fullmatch(file.path)))
    if file.change == "deleted":
        return bool(file.lines_lost or not (file.lines_removed or file.in_git))  # A picture has no lines.
    is_rewording = file.lines_added >= file.lines_removed
    return file.lines_lost - file.lines_reworked >= (REWORDING if is_rewording else 1)


def _undone(steps: Sequence[Step]) -> set[tuple[int, str]]:
    """The changes that no longer stand. An undo ends each change to a file since the version it restores."""
    undone = set()
    later: defaultdict[tuple[str, str], list[tuple[Step, FileChange]]] = defaultdict(list)
    for step in reversed(steps):
        for file in step.files:
            after = later[step.workspace, file.path]
            if file.is_back:
                undone.add((step.id, file.path))
            for at, (undo, restored) in enumerate(after):
                if undo.is_undo and restored.after == file.before and (undo.id, file.path) not in undone:
                    undone |= {(each.id, file.path) for each, _ in [(step, file), *after[at + 1 :]]}
            after.append((step, file))
    return undone


def _note(step: Step, file: FileChange, what: What, is_loss: bool, undone: bool, is_plain: bool) -> FileNote:
    words = ["agaa-tui", "undo", str(step.id), *(() if is_plain else ("--file", file.path))]
    with suppress(OSError):  # The current folder may be among what was deleted.
        words += ("--project", step.workspace) if os.getcwd() != step.workspace else ()
    return FileNote(
        workspace=step.workspace,
        path=file.path,
        what=what,
        step=step.id,
        time=step.time,
        subject=step.subject,
        lines_lost=0 if what in _STEERING else file.lines_lost,
        is_loss=is_loss and what not in _STEERING,
        undone=undone,
        no_copy=file.no_copy,
        undo="" if undone or file.no_copy else " ".join(map(_quoted, words)),
    )


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w./:\\-]+", word) else f'"{word}"'
    return shlex.quote(word)


def file_notes(points: RestorePoints, wanted: Filter) -> tuple[list[FileNote], list[str]]:
    """The notes that the filter keeps, and why some may be missing. Takes a point, so it blocks."""
    steps: list[Step] = []
    problems = []
    is_about_answers = wanted.kind or wanted.by or wanted.outcome or wanted.held or wanted.rejected
    for folder in () if is_about_answers else points.workspaces():
        if wanted.window.casefold() in project_name("", folder).casefold() and (
            not wanted.project or is_in_project(wanted.project, "", folder)
        ):
            try:
                points.catch_up(folder)
                if (cover := points.cover(folder)).state == "partly":
                    problems.append(f"{project_name('', folder)} has undo only in part. {cover.why}")
            except Refused as error:
                problems.append(f"The latest changes to files may be missing. {error}")
            with suppress(Refused):  # Then the point has failed too, and said why.
                steps += points.steps(folder, wanted.since, count_lost=True)
    notes = notes_on(steps)
    return [each for each in notes if wanted.has_words(each.workspace, each.path, each.subject)], problems
