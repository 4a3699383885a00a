"""Git and its relatives: lost work, lost history, forced pushes, and commands that git is told to run."""

import re

from msgspec.structs import replace

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, shorten, with_text
from agaa_tui.policy.guard.files import reading, writing
from agaa_tui.policy.guard.patterns import hold
from agaa_tui.policy.guard.selections import HERE

_GLOBAL_VALUED = names.words("-C -c --git-dir --work-tree --namespace --config-env --super-prefix")
# Settings whose value git runs, or that make an innocent command destructive.
_RUNS_VALUE = re.compile(
    r"alias\..*|core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|pager\..*"
    r"|credential\..*helper|gpg\.program|.*\.(?:textconv|cmd|command|driver|clean|smudge|process)"
)
_RISKY_SETTING = re.compile(r"core\.hookspath|include(?:if\..*)?\.path|remote\..*\.(?:mirror|push)")
# `git checkout x` does not say whether x is a branch or a file.
_FILE_NAME = re.compile(
    r"""^[.:] | [*?] | /$ | ^(?:src|tests)(?:/|$) | (?:docker|make|gem)file$
      | \.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kts?|swift|[ch](?:pp)?|cc|cs|php|dart|exs?|vue|svelte|s?css
            |html?|sh|ps1|json|ya?ml|toml|xml|ini|cfg|lock|mod|sum|mdx?|txt|csv|sql|ipynb
            |gradle|csproj|tf|svg|png)$""",
    re.I | re.X,
)
_CHANGES_FILES = names.words("""
    add am apply checkout cherry-pick commit init merge mv pull rebase reset restore revert rm switch
""")

_PATTERNS = [
    *hold(
        "git-work",
        "discards changes that are not committed",
        {
            "git": """reset --hard, reset --merge, checkout -f|--force|-p|--patch|--pathspec-from-file,
                switch -f|--force|--discard-changes, restore !-S|--staged, restore -W|--worktree,
                rm -f|--force !--cached|-n, checkout-index -f|--force, read-tree --reset -u,
                worktree remove -f|--force, submodule deinit|update -f|--force""",
        },
    ),
    *hold("git-work", "deletes untracked files for good", {"git": "clean !-n"}),
    *hold("git-work", "deletes stashed work", {"git": "stash drop|clear"}),
    *hold(
        "git-history",
        "can delete or overwrite a branch whose commits are nowhere else",
        {"git": "branch -D|-M|-C|-f|--force, checkout -B, switch -C|--force-create, update-ref"},
    ),
    *hold(
        "git-history",
        "rewrites history",
        {"git": "filter-branch|filter-repo !--analyze, lfs migrate import|export, rebase --root"},
    ),
    *hold(
        "git-history",
        "removes what is needed to recover lost commits",
        {"git": "reflog expire|delete|drop, prune !-n, gc --prune, lfs prune --force"},
    ),
    *hold(
        "force-push",
        "can overwrite or delete history on the remote",
        {"git": "push -f|--force|--force-with-lease|--mirror|-d|--delete|--prune !-n"},
    ),
]


def _git(call: Call) -> Findings:
    index, folder = 0, call.part.folder
    while index < len(call.texts) and call.texts[index].startswith("-"):
        flag = call.texts[index]
        index += 2 if flag in _GLOBAL_VALUED else 1
        if flag in _GLOBAL_VALUED and index <= len(call.texts):
            value = call.texts[index - 1]
            if flag == "-c":
                key, _, setting = value.partition("=")
                yield from _setting(call, key, setting, lasting=False)
            elif flag == "-C":
                folder = value if re.match(r"[/\\~$%]|\w:", value) else folder and f"{folder}/{value}"
    if index >= len(call.words):
        return
    if call.words[index].computed:
        yield Finding("unreadable", "what git is to do is only known when it runs")
    rest = _without_values(
        call.about(replace(call.part, words=call.part.words[:1] + call.words[index:], folder=folder))
    )
    if re.fullmatch(r"branch -M (?:master )?(?:main|master)", " ".join(rest.texts)):
        return  # How every new repository is set up.
    for _, inspector in _PATTERNS:
        yield from inspector(rest)
    if not rest.only_pretends():
        yield from _subcommand(rest)


def _without_values(call: Call) -> Call:
    """In `git clean -e -n` or `git push -o -n`, -n is no rehearsal."""
    if call.texts[0] in ("checkout", "switch"):  # In `-bfooter`, the f is no flag.
        words = (re.sub(r"^(-[bBcC]).+", r"\1", word.text) for word in call.part.words)
        return call.about(replace(call.part, words=tuple(map(with_text, call.part.words, words))))
    if call.texts[0] not in ("clean", "push"):
        return call
    values = call.values("-e --exclude -o --push-option")
    kept = [word for word in call.part.words if not any(word is value for value in values)]
    return call.about(replace(call.part, words=tuple(kept)))


def _subcommand(call: Call) -> Findings:
    name, operands = call.texts[0], call.operands("-b -B -m --message --branch --depth --orphan -o")[1:]
    if name in _CHANGES_FILES and call.part.folder is not None and not call.part.elsewhere:
        yield from writing(call, [HERE], f"git {name} changes the repository in")
    match name:
        case "checkout":
            creates = call.has("-b -B -t --track --orphan")
            resolves = call.has("--ours --theirs") and "." not in call.texts
            paths = len(operands) > 1 or any(_FILE_NAME.search(word.text) for word in operands)
            if ("--" in call.texts[:-1] or paths or call.part.more_arguments) and not (creates or resolves):
                yield Finding("git-work", "git checkout of files discards their uncommitted changes")
        case "push":
            if any(re.match(r"\+.|:.", text) for text in call.texts) and not call.has("-n"):
                yield Finding(
                    "force-push", "git push with +ref or :ref overwrites or deletes it on the remote"
                )
        case "rm":
            if not call.has("--cached -n") and any(word.text in (".", "*", "./") for word in operands):
                yield Finding("delete-tree", "git rm deletes every tracked file")
        case "clone" | "init":
            yield from writing(call, operands[1:2] or [HERE] if name == "clone" else operands[:1])
        case "worktree" if call.texts[1:2] == ["add"]:
            yield from writing(call, operands[1:2])
        case "config":
            yield from _config(call)
        case "show" | "cat-file":
            blobs = [with_text(word, word.text.partition(":")[2]) for word in operands if ":" in word.text]
            yield from reading(call, blobs)
        case "add" if call.has("-f --force"):
            yield from reading(call, operands, "adds to the repository")
        case "difftool":
            for command in call.values("-x --extcmd"):
                yield from call.nested(command.text, "bash")


def _config(call: Call) -> Findings:
    operands = [word.text for word in call.operands("-f --file --type")[1:] if word.text != "set"]
    if operands[:1] in (["get"], ["list"]) or any(flag.startswith("--get") for flag in call.flags):
        return
    if len(operands) < 2 and not any(flag.startswith(("--unset", "--remove")) for flag in call.flags):
        return
    if call.has("--global --system"):
        yield Finding("write-outside", "changes git's settings for every repository")
    yield from writing(call, call.values("-f --file"))
    if len(operands) > 1:
        yield from _setting(call, operands[0], operands[1], lasting=True)


def _setting(call: Call, key: str, value: str, lasting: bool) -> Findings:
    key = key.lower()
    if _RUNS_VALUE.fullmatch(key) and value:
        is_git_alias = key.startswith("alias.") and not value.startswith("!")
        yield from call.nested(f"git {value}" if is_git_alias else value.removeprefix("!"), "bash")
        if key.startswith("alias."):
            yield Finding("git-folder", f"defines {shorten(key)}, which hides what a git command does")
    if _RISKY_SETTING.fullmatch(key) and (lasting or key.startswith("remote.")):
        yield Finding("git-folder", f"sets {shorten(key)}, which changes what later git commands run")


INSPECTORS = [
    ("git", _git),
    *hold("git-history", "rewrites history", {"git-filter-repo bfg": "", "hg": "strip|prune|rollback"}),
    *hold(
        "git-work",
        "discards changes that are not committed",
        {
            "hg": "revert|purge, update|up -C|--clean",
            "svn": "revert, cleanup --remove-unversioned",
            "jj": "abandon",
        },
    ),
    *hold(
        "force-push",
        "can overwrite history on the remote",
        {"hg": "push -f|--force", "gh": "repo sync --force"},
    ),
]
