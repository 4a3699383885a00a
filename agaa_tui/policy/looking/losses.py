"""Says what a delete, a git discard or a push would lose, in sentences and in lists for the details."""

from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.model import Excerpt
from agaa_tui.model.facts import Discarded, File, Files, FilesIn, Push, Pushed, Unseen, Update
from agaa_tui.policy.looking.inquiry import Inquiry, counted, first_few
from agaa_tui.policy.programs import git_questions
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.text import mask_secrets

MAX_LISTED = 200

_IN_GIT = {"untracked": "not in git", "changed": "has changes that git lacks", "kept": "git has it"}


def _list(inquiry: Inquiry, title: str, lines: Sequence[str], marked: int = 0) -> None:
    """The first `marked` lines matter most."""
    rest = [f"… and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    if lines:
        inquiry.excerpts.append(
            Excerpt(title, (*lines[:MAX_LISTED], *rest), tuple(range(min(marked, MAX_LISTED))))
        )


def _not_seen(inquiry: Inquiry, what: str, answer: object) -> None:
    if isinstance(answer, Unseen):
        inquiry.tell(f"agaa-tui could not see {what}: {answer.why.rstrip('.')}.")


def _how_many(found: Files, noun: str = "file") -> str:
    return "at least " * found.is_cut + counted(len(found.files), noun)


def _say_if_cut(inquiry: Inquiry, found: Files) -> None:
    if found.is_cut:
        inquiry.tell("Counting stopped at its limit, so there may be more.")


def _without_repositories(inquiry: Inquiry, found: Files) -> Files:
    """git's own files say nothing to a person, so each repository among them gets a sentence instead."""
    split = [(file, *f"/{inquiry.shown(file.path)}".partition("/.git/")) for file in found.files]
    if whole := [folder[1:] or "the workspace" for _, folder, _, inside in split if inside == "HEAD"]:
        inquiry.tell(f"Deletes the git repository in {first_few(whole)}, with all that was never pushed.")
        return replace(found, files=tuple(file for file, _, in_git, _ in split if not in_git))
    return found


def tell_of_delete(inquiry: Inquiry, paths: Sequence[str], pattern: str = "") -> Sequence[File]:
    found = inquiry.ask(FilesIn(tuple(paths), matching=(pattern,) if pattern else (), asks_git=True))
    if not isinstance(found, Files):
        _not_seen(inquiry, "what it would delete", found)
        return ()
    every_file, found = found.files, _without_repositories(inquiry, found)
    files = sorted(
        found.files, key=lambda file: (file.in_git == "kept", inquiry.shown(file.path).count("/"), file.path)
    )
    lost = [inquiry.shown(file.path) for file in files if file.in_git != "kept"]
    start = f"{'May delete' if pattern else 'Deletes'} {_how_many(found)}"  # A search may have further tests.
    if every_file and not files:
        return every_file
    if not files:
        inquiry.tell(f"{start}." if found.is_cut else "It finds no file to delete, as things are now.")
    elif found.no_git:
        inquiry.tell(f"{start}: {first_few(lost)}. It is not known what git could bring back. {found.no_git}")
    elif not lost:
        inquiry.tell(
            f"{start}, which git could bring back: {first_few([inquiry.shown(f.path) for f in files])}."
        )
    else:
        some = "which git could not" if len(lost) == len(files) else f"{len(lost):,} of which git could not"
        inquiry.tell(f"{start}, {some} bring back: {first_few(lost)}.")
    _say_if_cut(inquiry, found)
    lines = [
        inquiry.shown(file.path)
        + ("" if found.no_git else f"  ({_IN_GIT[file.in_git]})")
        + "  (only the link)" * bool(file.leads_to)
        for file in files
    ]
    _list(inquiry, "Files that it deletes", lines, 0 if found.no_git else len(lost))
    return every_file


def tell_of_discard(inquiry: Inquiry, question: Discarded) -> None:
    found = inquiry.ask(question)
    if not isinstance(found, Files):
        _not_seen(inquiry, "what it would discard", found)
        return
    if question.what == "branches":
        _tell_of_commits(inquiry, "Deletes {} that no other branch or tag has", found.commits)
        return
    found = _without_repositories(inquiry, found)
    files = sorted(found.files, key=lambda file: -(file.lines or (0,))[0])
    names = [inquiry.shown(file.path) for file in files]
    added, removed = (sum(file.lines[side] for file in files if file.lines) for side in (0, 1))
    if not (files or found.is_cut):
        if not found.commits:
            inquiry.tell("It finds nothing to discard, as things are now.")
    elif question.what in ("changes", "stash"):
        which = "stashed" if question.what == "stash" else "uncommitted"
        lines = f" ({counted(added, 'line')} added, {removed:,} removed)" if added or removed else ""
        inquiry.tell(f"Discards {which} changes in {_how_many(found)}{lines}: {first_few(names)}.")
    else:
        kind = f"{question.what.replace(' and ', ' or ')} file"
        inquiry.tell(f"Deletes {_how_many(found, kind)}, which git could not bring back: {first_few(names)}.")
    _say_if_cut(inquiry, found)
    rows = [
        name + ("  +{} -{}".format(*file.lines) if file.lines else "")
        for name, file in zip(names, files, strict=True)
    ]
    _list(inquiry, "Files that lose work", rows, len(rows))
    if found.commits:
        _tell_of_commits(inquiry, "Takes {} off the branch", found.commits)


def _tell_of_commits(inquiry: Inquiry, sentence: str, commits: Sequence[str], title: str = "") -> None:
    """The sentence has `{}` for their number. Without a title, they are listed as lost."""
    subjects = f": {first_few(commits)}" if commits else ""
    inquiry.tell(f"{sentence.replace('{}', counted(len(commits), 'commit'), 1)}{subjects}.")
    masked = [*map(mask_secrets, commits[:MAX_LISTED]), *commits[MAX_LISTED:]]
    _list(inquiry, mask_secrets(title) or "Commits that are lost", masked, 0 if title else len(commits))


def tell_of_push(
    inquiry: Inquiry, question: Push, call: Invocation, earlier: Sequence[Invocation]
) -> Pushed | None:
    """The `earlier` commands have not run yet, so the repository does not show what they do."""
    pushed = inquiry.ask(question)
    if not isinstance(pushed, Pushed):
        _not_seen(inquiry, "what it would push", pushed)
        return None
    if not pushed.updates:
        inquiry.tell(f"Pushes to {pushed.remote}. Which branches could not be told.")
    is_forced = any(each.check == "force-push" for each in call.effects)
    is_rewritten = any(map(git_questions.rewrites, earlier))
    also = " and what it commits first" * any(map(git_questions.commits, earlier))
    for update in pushed.updates:
        branch = f"{pushed.remote}/{update.name}".replace("/refs/tags/", " as the tag ")
        if is_forced or update.is_deleted:
            _tell_of_dropped(inquiry, update, branch, is_rewritten=is_rewritten and not update.is_deleted)
        is_new = update.is_new and not update.name.startswith("refs/")
        to = f"to {branch}" + (
            ", the default branch" if update.name == pushed.default else ", a new branch" * is_new
        )
        if update.is_deleted:
            continue
        if update.commits is None or is_rewritten:
            inquiry.tell(f"Pushes {to}.")
        else:
            _tell_of_commits(
                inquiry, f"Pushes {{}}{also} {to}", update.commits, f"Commits that it sends to {branch}"
            )
    return pushed


def _tell_of_dropped(inquiry: Inquiry, update: Update, branch: str, *, is_rewritten: bool) -> None:
    if update.dropped is None or update.is_new:
        inquiry.tell(f"It is not known what {branch} would lose, as of the last fetch.")
    elif update.is_deleted:
        start = f"Deletes {branch}, and with it {{}} that no other branch there has"
        _tell_of_commits(inquiry, f"{start}, as of the last fetch", update.dropped)
    elif is_rewritten:
        inquiry.tell(f"It first rewrites commits, and {branch} loses those that it has of them.")
        if update.dropped:
            _tell_of_commits(inquiry, "It may also drop {}, as of the last fetch", update.dropped)
    else:
        _tell_of_commits(inquiry, f"Drops {{}} from {branch}, as of the last fetch", update.dropped)
