"""Restore points, changes and undo, for any workspace. Every call blocks, and may come from any thread."""

import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from agaa_tui.config.schema import MEGABYTE, Restore
from agaa_tui.model import Refused, Request, Verdict
from agaa_tui.model.restore import Cover, Step, UndoPlan
from agaa_tui.store.paths import Paths
from agaa_tui.text import mask_secrets, shorten, visible
from agaa_tui.workspace.restore import changes, pruning, undo
from agaa_tui.workspace.restore.entries import OTHER, ancestors, decode, encode, joined, reason_of
from agaa_tui.workspace.restore.store import Store, file_for
from agaa_tui.workspace.restore.survey import why_not_covered
from agaa_tui.workspace.restore.taking import OnProgress, Point

LONGEST_SUBJECT = 2000  # Characters.
LONGEST_DIFF = 200_000
SWITCHED_OFF = "Restore points are switched off in the config."
_FAULTS = {
    "FULL": "the disk is full",
    "IOERR": "the disk is full or failing",
    "BUSY": "another program has locked them",
    "CORRUPT": "the file is damaged, so delete it to start afresh",
    "NOTADB": "the file is damaged, so delete it to start afresh",
}


def folders_of(request: Request, verdict: Verdict) -> list[str]:
    """Those that need a point before the request is let through."""
    if request.remote or not verdict.may_change_files:
        return []
    return list(dict.fromkeys(filter(os.path.isabs, (request.workspace, *request.other_folders))))


def subject_of(request: Request) -> str:
    subject = replace(request, diff="", arguments="").for_the_record().subject
    return shorten(mask_secrets(subject or request.label), LONGEST_SUBJECT)


class RestorePoints:
    """Whatever fails raises Refused. A workspace is named by its folder, in any spelling."""

    def __init__(self, paths: Paths, settings: Restore) -> None:
        self.settings = settings
        self.folder = paths.state / "restore"
        self._config = paths.config
        self._own_folders = {
            os.path.normcase(os.path.realpath(each)) for each in (self.folder, *paths.own_folders)
        }
        self._idle: defaultdict[Path, list[Store]] = defaultdict(list)
        self._counted: changes.Counted = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the files that no call is using. A later call opens them again."""
        for stores in list(self._idle.values()):
            with suppress(IndexError):
                while True:
                    stores.pop().close()

    @contextmanager
    def _opened(self, file: Path, root: str = "") -> Iterator[Store]:
        store = None
        try:
            with suppress(IndexError):
                store = self._idle[file].pop()
            if store and store.is_deleted():
                store.close()
                store = None
            store = store or Store(file, root)
            yield store
            self._idle[file].append(store)
            store = None
        except sqlite3.Error as error:
            why = _FAULTS.get(getattr(error, "sqlite_errorname", "_").split("_")[1], str(error))
            raise Refused(f"The restore points in {file} cannot be used: {why}.") from None
        except OSError as error:
            raise Refused(
                f"Restore points cannot use {error.filename or file}: {reason_of(error)}."
            ) from None
        finally:
            if store:
                store.close()

    @contextmanager
    def _store_of(self, folder: str, *, create: bool = False) -> Iterator[Store]:
        root = os.path.realpath(folder)
        if not create and not self.has_points(root):
            raise Refused(f"{folder} has no restore points.")
        with self._opened(file_for(self.folder, root), root) as store:
            yield store

    def has_points(self, folder: str) -> bool:
        return os.path.exists(file_for(self.folder, os.path.realpath(folder)))

    def workspaces(self) -> list[str]:
        with ExitStack() as stack:
            return sorted(store.root for store in self._all_stores(stack))

    def _all_stores(self, stack: ExitStack) -> Iterator[Store]:
        for file in sorted(self.folder.glob("*.db")):
            with suppress(Refused):  # Its own workspace shows the fault.
                yield stack.enter_context(self._opened(file))

    def why_no_points(self, folder: str) -> str:
        """Empty if points are taken there."""
        if not self.settings.enabled:
            return SWITCHED_OFF
        with suppress(ValueError):  # Text that cannot be a path.
            if os.path.isabs(folder) and (os.path.isdir(folder) or self.has_points(folder)):
                return why_not_covered(os.path.realpath(folder), self.folder, os.path.expanduser("~"))
        return "The workspace is not a known folder on this computer."

    def before(self, request: Request, verdict: Verdict, row: int = 0) -> None:
        """Takes the points that a request needs, for a caller without a keeper. Each folder is tried."""
        folders = [folder for folder in folders_of(request, verdict) if not self.why_no_points(folder)]
        failures = []
        for folder in folders:
            try:
                self.take(folder, subject_of(request), verdict.changes_only, row)
            except Refused as failure:
                failures.append(failure)
        if folders:
            self.prune(in_use=folders)
        if failures:
            raise failures[0]

    def take(
        self,
        folder: str,
        subject: str = "",
        only: Sequence[str] = (),
        row: int = 0,
        on_progress: OnProgress = lambda done, total: None,
    ) -> int:
        """Takes a point of all files or `only` of these, and gives the step that begins, or 0 for none."""
        with self._store_of(folder, create=True) as store:
            point = Point(store, self.settings, self._own_folders)
            if only and not any(map(os.path.isdir, only)):
                paths = set(_below(store.root, only))
                if not any(map(point.is_spelled_otherwise, paths)):
                    return point.of_paths(paths, "paths", subject, row) if paths else 0
            if not os.path.isdir(os.path.dirname(store.root)):  # Its files are out of reach, not deleted.
                raise Refused(f"{store.root} is out of reach.")
            return point.of_everything(subject, row, on_progress)

    def note_row(self, folder: str, step: int, row: int) -> None:
        with self._store_of(folder) as store, store.writing():
            store.run("UPDATE steps SET history_row = ? WHERE id = ?", (row, step))

    def cover(self, folder: str) -> Cover:
        """As of the last point."""
        with self._store_of(folder) as store:
            gaps = "SELECT count(*), min(folder), name, no_copy FROM files WHERE no_copy IS NOT NULL"
            count, parent, name, why = store.run(gaps).fetchone()
            others = store.run("SELECT DISTINCT name FROM files WHERE entry = ?", (encode(OTHER),))
            names = sorted(
                {visible(os.fsdecode(name)) for (name,) in others},
                key=lambda name: (not name.isalpha(), name),
            )
        listed = ", ".join(names[:6]) + f" and {len(names) - 6:,} more" * (len(names) > 6)
        never = f"Never copied, so without undo: {listed}." if names else ""
        has_worktrees = os.path.isdir(os.path.join(folder, ".git", "worktrees"))
        if not count:
            return Cover("full", never, has_worktrees=has_worktrees)
        example = f"{visible(joined(os.fsdecode(parent), os.fsdecode(name)))}, as {why}"
        many = f"{count:,} files or folders, such as " if count > 1 else ""
        return Cover(
            "partly", f"There is no copy of {many}{example}. {never}".strip(), has_worktrees=has_worktrees
        )

    def first_notice(self) -> str:
        """What the user must be told once, after the first point ever. Empty from then on."""
        try:
            (self.folder / "told").touch(mode=0o600, exist_ok=False)
        except OSError:
            return ""
        return (
            f"For undo, agaa-tui keeps private copies of your workspaces' files in {self.folder}. To stop "
            f"that, set enabled = false under [restore] in {self._config}. To delete them, delete the folder."
        )

    def prune(self, in_use: Collection[str] = ()) -> None:
        """Does little unless the room is used up, or it has not been done for a while."""
        marker = self.folder / "pruned"
        with suppress(OSError, Refused), ExitStack() as stack:  # The next point shows what is wrong.
            size = sum(file.stat().st_size for file in os.scandir(self.folder))
            age = abs(time.time() - marker.stat().st_mtime) if marker.exists() else float("inf")
            if size > self.settings.keep_megabytes * MEGABYTE or age > min(
                3600, self.settings.keep_days * 3600
            ):
                stores = list(self._all_stores(stack))
                pruning.prune(stores, self.settings, set(map(os.path.realpath, in_use)))
                marker.touch(mode=0o600)

    def catch_up(self, folder: str) -> None:
        """Closes the last step if a file has changed, so that its id stands for what the user is shown."""
        if self.has_points(folder) and not self.why_no_points(folder):
            self.take(folder)
        self.prune(in_use=[folder])

    def steps(
        self, folder: str, since: float | None = None, row: int | None = None, count_lost: bool = False
    ) -> Iterator[Step]:
        """Those that changed files, newest first. With `row`, only those of that row of the history."""
        if self.has_points(folder):
            with self._store_of(folder) as store:
                reader = changes.Reader(store, self._counted)
                for step in changes.bare_steps(store, since or 0, row=row or 0):
                    if files := reader.files_of(step.id, count_lost):
                        yield replace(step, files=files)

    def last_change(self, folder: str) -> object:
        """Differs whenever the steps do, and is quick to ask for."""
        with self._store_of(folder) as store:
            return store.run(
                "SELECT count(*), max(id), (SELECT total(history_row) FROM steps) FROM changes"
            ).fetchone()

    def last_request(self, folder: str) -> float:
        """When the latest request was let through, or 0."""
        with self._store_of(folder) as store:
            return store.value("SELECT opened FROM steps WHERE subject != '' ORDER BY id DESC") or 0.0

    def peek(self, folder: str) -> None:
        """As `catch_up`, but it closes no step, since the last request may still be running."""
        if os.path.isdir(folder) and not self.why_no_points(folder):
            with self._store_of(folder) as store:
                Point(store, self.settings, self._own_folders).of_open_steps()

    def has_step(self, folder: str, step: int) -> bool:
        if not self.has_points(folder):
            return False
        with self._store_of(folder) as store:
            return bool(store.value("SELECT 1 FROM steps WHERE id = ?", step))

    def step(self, folder: str, step: int) -> Step:
        with self._store_of(folder) as store:
            return replace(
                _step_in(store, step), files=changes.Reader(store).files_of(step, count_lost=False)
            )

    def diffs(self, folder: str, step: int, only: Collection[str] = ()) -> Iterator[str]:
        """A unified diff for each file, with its secrets masked. It is untrusted text."""
        with self._store_of(folder) as store:
            yield from changes.Reader(store).diff_of(step, only)

    def diff(self, folder: str, step: int, only: Collection[str] = ()) -> str:
        """As much of the diffs as a pane can show."""
        text = ""
        for diff in self.diffs(folder, step, only):
            text += f"\n{diff}" if text else diff
            if len(text) > LONGEST_DIFF:
                return f"{text[:LONGEST_DIFF]}\n\\ `agaa-tui changes {step}` prints the rest."
        return text

    def diff_of_undo(self, plan: UndoPlan, path: str) -> str:
        """From the file as it is to the file as it will be. Empty if it is left alone."""
        with self._store_of(plan.workspace) as store:
            for _, now, wanted in (move for move in plan.moves if move[0] == path):
                return changes.Reader(store).diff(path, decode(now).as_file, decode(wanted).as_file)
        return ""

    def plan_undo(
        self,
        folder: str,
        step: int = 0,
        since: float | None = None,
        files: Sequence[str] = (),
        forced: bool = False,
    ) -> UndoPlan:
        """Takes a point, and says how one step, or all since a time, would be taken back.

        If `forced`, the step's plan includes the files that have changed again.
        """
        if self.has_points(folder):
            self.take(folder)
        with self._store_of(folder) as store:
            if since is None:
                _step_in(store, step)
                return undo.plan(store, [step], store.moves(step), f"undo {step}", files, everything=forced)
            steps = changes.bare_steps(store, since)[::-1]
            start = time.strftime("%Y-%m-%d %H:%M", time.localtime(steps[0].time if steps else None))
            ids = [each.id for each in steps]
            plan = undo.plan(store, ids, store.moves(*ids), f"undo since {start}", files, everything=True)
            return replace(plan, note="This takes back every change since then, your own edits too.")

    def plan_files(self, folder: str, files: Mapping[str, int]) -> UndoPlan:
        """Takes a point, and says how each file would go back to before the step that is given for it."""
        self.take(folder)
        steps = sorted(set(files.values()))
        recorded: undo.Moves = {}
        with self._store_of(folder) as store:
            for step in steps:
                own = {path for path in files if files[path] == step}
                folders = {each for path in own for each in ancestors(path)} - files.keys() - recorded.keys()
                moves = store.moves(_step_in(store, step).id)
                recorded |= {path: moves[path] for path in moves.keys() & (own | folders)}
            title = shorten(f"undo {', '.join(map(str, steps))}", LONGEST_SUBJECT)
            return undo.plan(store, steps, dict(sorted(recorded.items())), title, (), everything=True)

    def undo(self, plan: UndoPlan) -> UndoPlan:
        """Gives what was done. A file that has changed since the plan was made is left alone."""
        if not plan.moves:
            return plan
        with self._store_of(plan.workspace) as store:
            store.run("PRAGMA synchronous = FULL")  # The copies must outlast a power cut if the files do not.
            point = Point(store, self.settings, self._own_folders)
            step = point.of_paths([path for path, _, _ in plan.moves], "undo", plan.title, 0)
            store.run("PRAGMA synchronous = NORMAL")
            with store.writing():
                files = undo.carry_out(store, plan)
        with suppress(Refused):  # The next point closes the step just as well.
            self.take(plan.workspace)
        return replace(plan, files=files, step=step)


def _step_in(store: Store, step: int) -> Step:
    for found in changes.bare_steps(store, step=step or -1):
        return found
    raise Refused(f"{store.root} has no step {step}. `agaa-tui changes` lists the steps that are kept.")


def _below(root: str, files: Sequence[str]) -> Iterator[str]:
    """A write may go through a link or replace it, so both the link and its end are covered."""
    start = os.path.normcase(os.path.join(root, ""))
    for file in files:
        folder, name = os.path.split(file)
        with suppress(ValueError):
            link = os.path.join(os.path.realpath(folder), name)
            # Windows also spells out a short name such as NOTES~1.MD.
            for real in (link, os.path.realpath(link) if os.path.islink(link) or os.name == "nt" else link):
                if os.path.normcase(real).startswith(start):
                    yield real[len(start) :].replace(os.sep, "/")
