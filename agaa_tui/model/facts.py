"""What the policy asks about the disk, and what `workspace/` answers. Paths in questions are absolute."""

from collections.abc import Mapping
from typing import Generic, Literal, TypeVar

from msgspec import Struct

Answer = TypeVar("Answer", covariant=True)


class Question(Struct, Generic[Answer], frozen=True):
    """Each kind of question names the type of its answer."""


class Unseen(Struct, frozen=True):
    """The answer to any question that the disk or git did not answer."""

    why: str


class Entry(Struct, frozen=True):
    path: str
    real: str  # Where the path leads through all its links, also if nothing is there yet.
    kind: Literal["missing", "file", "folder", "other"]
    size: int = 0
    is_link: bool = False  # Its last name is itself a link.


class WhatIs(Question[tuple[Entry, ...]], frozen=True):
    """The entry at a path, or those below it that a pattern with wildcards matches."""

    path: str
    pattern: str = ""


class Text(Struct, frozen=True):
    text: str | None  # None if no file is there, or if it is a compiled program.


class TextOf(Question[Text], frozen=True):
    path: str


class File(Struct, frozen=True):
    path: str
    size: int = 0
    in_git: Literal["kept", "changed", "untracked"] = "untracked"  # An ignored file is untracked too.
    lines: tuple[int, int] | None = None  # For a discard: how many lines go, and how many come back.
    leads_to: str = ""  # For a link.


class Files(Struct, frozen=True):
    files: tuple[File, ...]
    is_cut: bool = False  # There may be more: the limit of time or of files was reached.
    no_git: str = ""  # Why git could not say what it keeps.
    commits: tuple[str, ...] = ()  # Those that a reset takes off the branch, or that go with a branch.


class FilesIn(Question[Files], frozen=True):
    """The files at or below these paths. Links are listed and not followed."""

    paths: tuple[str, ...]
    skipping: tuple[str, ...] = ()  # Patterns for the names of files and folders that are left out.
    matching: tuple[str, ...] = ()  # Patterns, one of which a file's name or that of a folder above must fit.
    asks_git: bool = False


class Discarded(Question[Files], frozen=True):
    """The files that git would remove or put back."""

    folder: str
    what: Literal["changes", "untracked", "ignored", "untracked and ignored", "stash", "branches"]
    pathspecs: tuple[
        str, ...
    ] = ()  # Or the branches. Empty is the whole repository, or for `clean` the folder.
    source: str = ""  # The commit that files go back to, or the stash. Empty is the index, or all stashes.
    moves_branch: bool = False  # To `source`, as a reset does.
    folders: bool = True  # Whether untracked folders go too.
    repositories: bool = False  # Whether those that are repositories of their own do.
    excluded: tuple[str, ...] = ()


class Update(Struct, frozen=True):
    """What a push does to one branch or tag of the remote, as of the last fetch."""

    name: str  # "main", or "refs/tags/v1".
    is_new: bool = False  # The remote has been fetched, and had nothing of this name.
    is_deleted: bool = False
    commits: tuple[str, ...] | None = None  # The short id and subject of each that is sent, if known.
    dropped: tuple[str, ...] | None = None  # The same of those that only the remote has.


class Pushed(Struct, frozen=True):
    remote: str
    current: str  # The branch that is checked out. Empty if none is.
    default: str  # The remote's default branch. Empty if it is not known.
    updates: tuple[Update, ...]  # Empty if it is not known which branches it pushes.


class Push(Question[Pushed], frozen=True):
    folder: str
    remote: str = ""
    refspecs: tuple[str, ...] = ()  # As written. A branch that is to be deleted is `:name`.
    every_branch: bool = False
    switched_to: str = ""  # The branch that the same line checks out first.


Facts = Mapping[Question[object], object]
