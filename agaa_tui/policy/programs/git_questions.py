"""What to ask a repository about a git command that discards work or pushes it."""

import re
from collections.abc import Sequence

from agaa_tui.model.facts import Discarded, Push
from agaa_tui.policy.programs.invocation import Invocation

_SWITCHES = "checkout|switch, branch -m|-M|--move"
_REDIRECTS_A_PUSH = (
    "config *.* *, config set, remote add|rename|set-head, branch -u|--set-upstream-to, gh pr checkout"
)


def _is_plain(call: Invocation) -> bool:
    """Whether its words alone say which repository it is about, and what it does there."""
    is_computed = call.part.more_arguments or any(word.computed for word in call.operands)
    elsewhere = call.has("--git-dir") or any(name.startswith("GIT_") for name, _ in call.part.assignments)
    return call.program == "git" and len(call.name) > 1 and not (is_computed or elsewhere)


def discard_question(call: Invocation, folder: str) -> Discarded | None:
    texts = tuple(word.text for word in call.operands)
    first, rest = texts[: call.before_dashes or 0], texts[call.before_dashes or 0 :]
    match call.name[1] if _is_plain(call) and not any(text.startswith("-") for text in texts) else "":
        case "clean":
            forces = sum(
                flag.count("f") for flag in call.written_flags if re.fullmatch(r"-\w+|--force", flag)
            )
            folders = call.has("-d") or bool(texts)
            return Discarded(
                folder,
                "ignored" if call.has("-X") else "untracked and ignored" if call.has("-x") else "untracked",
                texts,
                folders=folders,
                repositories=folders and forces > 1,
                excluded=tuple(word.text for word in call.values("-e")),
            )
        case "branch" if call.has("-D -d --delete") and not call.has("-r --remotes"):
            return Discarded(folder, "branches", texts)
        case "stash":
            stash = texts[1] if len(texts) > 1 else "0"
            return Discarded(
                folder,
                "stash",
                source="" if "clear" in texts else f"stash@{{{stash}}}" if stash.isdigit() else stash,
            )
        case "reset":
            return Discarded(
                folder, "changes", source=texts[0] if texts else "HEAD", moves_branch=bool(texts)
            )
        case "restore":
            return Discarded(folder, "changes", texts, "HEAD" if call.has("-S --staged -s") else "")
        case "rm":
            return Discarded(folder, "changes", texts, "HEAD")
        case "checkout" | "switch" if call.has("-f --force --discard-changes") and call.before_dashes is None:
            return Discarded(folder, "changes", source="HEAD")
        case "checkout":  # Without `--`, a first word that is a commit matches no file, and so does no harm.
            from_commit = first or (call.before_dashes is None and len(texts) > 1 and "." not in texts[0])
            return Discarded(folder, "changes", rest, "HEAD" if from_commit else "")
    return None


def switches_branch(call: Invocation) -> bool:
    return (call.program == "git" and call.fits(_SWITCHES)) or (
        call.program == "gh" and call.fits("pr checkout")
    )


def commits(call: Invocation) -> bool:
    return call.program == "git" and call.fits("commit|merge|cherry-pick|revert|pull|rebase")


def rewrites(call: Invocation) -> bool:
    """Whether it may take commits off the branch."""
    return call.program == "git" and call.fits("commit --amend, rebase|reset|filter-branch|filter-repo")


def push_question(call: Invocation, folder: str, earlier: Sequence[Invocation]) -> Push | None:
    """None if it cannot be told from the repository as it is now, before the `earlier` commands have run."""
    redirected = any(each.program == "git" and each.fits(_REDIRECTS_A_PUSH) for each in earlier)
    if (
        not _is_plain(call)
        or call.name[1] != "push"
        or call.role("setting")
        or call.has("--mirror --repo")
        or redirected
    ):
        return None
    remote, *refspecs = [word.text for word in call.operands] or [""]
    if call.has("-d --delete"):
        refspecs = [f":{name}" for name in refspecs]
    refspecs += ["refs/tags/*"] * call.has("--tags")
    switched_to = ""
    for switch in filter(switches_branch, earlier):
        names = switch.values("-b -B -c -C --orphan") or switch.operands[-1:]
        is_branch = (
            len(switch.operands) < 2
            and switch.before_dashes is None
            and not switch.has("-d --detach -t --track")
        )
        if (
            not (names and is_branch and _is_plain(switch))
            or names[0].computed
            or names[0].text in ("-", ".")
        ):
            return None
        switched_to = names[0].text
    return Push(folder, remote, tuple(refspecs), call.has("--all --branches"), switched_to)
