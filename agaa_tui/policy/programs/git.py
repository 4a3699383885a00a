"""Git and its relatives. rows.py explains the notation."""

import re
from collections.abc import Iterator

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.effects import ADDS_NO_TEXT, HERE, NOTHING, Effect, Verb, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table
from agaa_tui.policy.programs.selections import anywhere_below
from agaa_tui.policy.programs.text import LISTS_MATCHING_FILES
from agaa_tui.policy.secrets import is_plain_key
from agaa_tui.policy.shells.inner import Inner, joined
from agaa_tui.text import shorten

# Settings whose value git runs, or that make an innocent command destructive.
_RUNS_VALUE = re.compile(
    r"alias\..*|core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|pager\..*"
    r"|credential\..*helper|gpg\.program|.*\.(?:textconv|cmd|command|driver|clean|smudge|process)"
)
_RISKY_SETTING = re.compile(r"core\.hookspath|include(?:if\..*)?\.path|remote\..*\.(?:mirror|push)")
# `git checkout x` does not say whether x is a branch or a file.
_FILE_NAME = re.compile(
    r"""^[.:] | [*?] | /$ | ^(?:src|tests)(?:/|$) | [a-z]file$(?<!profile)
      | \.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kts?|swift|[ch](?:pp)?|cc|cs|php|dart|exs?|vue|svelte|s?css
            |html?|sh|ps1|json|ya?ml|toml|xml|ini|cfg|lock|mod|sum|mdx?|txt|csv|sql|ipynb
            |gradle|csproj|tf|svg|png)$""",
    re.I | re.X,
)
_CHANGES_FILES = (
    "add|am|apply|checkout|cherry-pick|commit|init|merge|mv|pull|rebase|reset|restore|revert|rm|switch"
)
_LOGS_NO_CONTENTS = {"--all", "--oneline", "--stat", "--name-only", "--full-history", "-#"}


def _git(call: Invocation) -> Effects:
    for word in call.role("setting"):
        yield from _setting(*word.text.partition("=")[::2], lasting=False)
    if call.positions and call.positions[0][0].computed:
        yield held("unreadable", "what git is to do is only known when it runs")
    yield from _revisions(call)
    only_records = call.folder == "." and call.fits("add|commit")
    is_here = call.folder is not None and not call.part.elsewhere
    if is_here and call.fits(_CHANGES_FILES) and not (only_records or call.pretends):
        yield Effect("writes", HERE, says=f"git {call.positions[0][0].text} changes the repository in")


def _setting(key: str, value: str, *, lasting: bool) -> Effects:
    key = key.lower()
    if _RUNS_VALUE.fullmatch(key) and value not in ("", "cat"):
        is_git_alias = key.startswith("alias.") and not value.startswith("!")
        yield Effect(
            "evaluates", Word(f"git {value}" if is_git_alias else value.removeprefix("!")), language="bash"
        )
        if key.startswith("alias."):
            yield held("git-folder", f"defines {shorten(key, 80)}, which hides what a git command does")
    if _RISKY_SETTING.fullmatch(key) and (lasting or key.startswith("remote.")):
        yield held("git-folder", f"sets {shorten(key, 80)}, which changes what later git commands run")


def _config(call: Invocation) -> Effects:
    texts = [word.text for word in call.operands if word.text != "set"]
    unsets = any(flag.startswith(("--unset", "--remove")) for flag in call.flags)
    if any(flag.startswith("--get") for flag in call.flags) or (len(texts) < 2 and not unsets):
        return
    if call.has("--global --system"):
        yield held("write-outside", "changes git's settings for every repository")
    yield from (Effect("writes", word) for word in call.values("-f"))
    yield from _setting(texts[0], texts[1], lasting=True) if len(texts) > 1 else ()


def _is_plain_setting(key: str) -> bool:
    """The settings under `http`, `url` and `credential` often carry a token."""
    return is_plain_key(key) and re.match(r"(?i)(?!https?\b|url\b)[a-z]{2,}(?:\.|$)", key) is not None


def _revisions(call: Invocation) -> Effects:
    """Each may be a path, or end in one as `HEAD:src/a.py` does."""
    lists_commits = call.name[-1] == "log" and call.flags <= _LOGS_NO_CONTENTS
    for word in call.role("revision"):
        shows_blob = ":" in word.text and call.name[1] in ("show", "cat-file")
        verb: Verb = (
            "reads" if shows_blob else "names" if lists_commits or call.name[1] == "ls-tree" else "uses"
        )
        yield Effect(verb, with_text(word, re.sub(r"^(?:[^:]{2,})?:(?:\d:)?", "", word.text)))


def _checkout(call: Invocation) -> Effects:
    paths = call.operands
    names_files = len(paths) > 1 or any(_FILE_NAME.search(word.text) for word in paths)
    follows_dashes = call.before_dashes is not None and len(paths) > call.before_dashes
    creates = call.has("-b -B -t --track --orphan")
    resolves = call.has("--ours --theirs") and "." not in call.texts
    if (names_files or follows_dashes or call.part.more_arguments) and not (creates or resolves):
        yield held("git-work", "git checkout of files discards their uncommitted changes", "discard")


def _branch(call: Invocation) -> Effects:
    sets_up = [word.text for word in call.operands] in (["main"], ["master"], ["master", "main"])
    if call.has("-M") and not sets_up:  # `git branch -M main` is how every new repository starts.
        yield held("git-history", f"git branch -M {_LOSES_BRANCH.says}")


def _push(call: Invocation) -> Effects:
    """Sends to each branch that it names, or else to one that the text does not tell."""
    if call.has("-n"):
        return
    if any(re.match(r"\+.|:.", word.text) for word in call.operands):
        yield held("force-push", "git push with +ref or :ref overwrites or deletes it on the remote")
    for word in call.operands[1:] or [NOTHING]:
        branch = with_text(word, word.text.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/"))
        yield Effect("sends", branch, tag="push", says="git push sends commits to the remote")


def _add(call: Invocation) -> Effects:
    verb: Verb = "reads" if call.has("-f --force") else "names"
    return (Effect(verb, word, says="adds to the repository") for word in call.operands)


def _rm_or_mv(call: Invocation) -> Effects:
    """Git can bring back what it removes without -f, so this is no delete to the guard."""
    if not call.has("--cached -n"):
        if call.name[1] == "rm" and any(word.text in (".", "*", "./") for word in call.operands):
            yield held("delete-tree", "git rm deletes every tracked file")
        for word in call.operands:
            arrives = call.name[1] == "mv" and word is call.operands[-1]
            yield Effect(
                "writes", word, tag="" if arrives else ADDS_NO_TEXT, says=f"git {call.name[1]} changes"
            )


def _clone(call: Invocation) -> Effects:
    yield Effect("writes", call.operands[1] if len(call.operands) > 1 else HERE)
    for word in call.values("-c"):
        yield from _setting(*word.text.partition("=")[::2], lasting=False)


def _its_commands(call: Invocation) -> Iterator[Inner]:
    if call.name[1] == "bisect":
        yield Inner(words=call.rest, reach=len(call.part.words) - len(call.rest) + 1)
        return
    for script in [joined(call.rest)] if call.rest else [word.text for word in call.role("line")]:
        yield Inner(script=script, shell="bash", reach=len(call.part.words))


def _tracked_files(call: Invocation) -> list[Word]:
    return anywhere_below([], ["*"])


_DIFF = """-puswbRMCzrtaW# -U= -SG=pattern --patch --no-patch --stat --shortstat --numstat --dirstat --summary
    --compact-summary --name-only --name-status --raw --check --unified --color --no-color --color-words
    --color-moved --word-diff --diff-filter= --ignore-all-space --ignore-space-change --ignore-blank-lines
    --ignore-space-at-eol --ignore-cr-at-eol --find-renames --no-renames --minimal --patience --histogram
    --function-context --relative --no-prefix --no-ext-diff --no-textconv --exit-code --quiet --text --binary
    --submodule --ignore-submodules --abbrev --full-index --output=writes"""
_COMMITS = """-iEFgmc -nL= --oneline --graph --all --branches --tags --remotes --decorate --no-decorate
    --pretty --format --abbrev-commit --date= --since= --until= --after= --before= --author= --committer=
    --skip= --grep=pattern --max-count= --reverse --merges --no-merges --first-parent --follow --left-right
    --count --cherry-pick --cherry --topo-order --date-order --ancestry-path --simplify-by-decoration
    --full-history --not --source --parents --no-walk --all-match --invert-grep --regexp-ignore-case
    --relative-date --pickaxe-regex --walk-reflogs --no-notes --boundary"""
_REFS = "--sort= --format= --contains= --no-contains= --merged= --no-merged= --points-at= --color --no-color"
_CONFIG = "-z --local --global --system --show-origin --show-scope --name-only --bool --null"
_OPTIONS = """-P --no-pager --no-optional-locks -C=folder -c=setting
    --git-dir|--work-tree|--namespace|--config-env|--super-prefix=private"""
_DISPLAY = r"(?i)(?:core\.(?:quotepath|autocrlf|safecrlf)|color\.\w+|i18n\.\w+)=[\w-]+|core\.pager=(?:cat)?"
_NAMES_FILES = (rf"ls-files.*|diff(?: \S+)* --name-only(?: .*)?|grep {LISTS_MATCHING_FILES}", "*")
_NAMES_COMMIT = (
    r"(?:describe|merge-base).*|rev-parse(?: --[\w-]+)? HEAD[~^\d]*|branch --show-current",
    "HEAD",
)
_REMOTE_PROGRAM = "--upload-pack|--receive-pack|--exec=bash"
_LOSES_BRANCH = held("git-history", "can delete or overwrite a branch whose commits are nowhere else")

ROWS: list[Row] = [
    *table("git: --output|--output-directory=writes private*").where(
        options=_OPTIONS, shapes={"setting": _DISPLAY, "key": _is_plain_setting}, does=_git, rehearses=True
    ),
    Inquiry("git", "--version -v version --help"),
    Inquiry("git lfs", "version --version"),
    # Reading.
    *table("""
        git status: -sbvzunoal --short --branch --porcelain --long --verbose --ignored --untracked-files
            --show-stash --ahead-behind --no-renames --ignore-submodules names*
        git ls-files: -cdmoiskutvz --cached --deleted --modified --others --ignored --stage --unmerged
            --directory --exclude-standard --full-name --error-unmatch --eol --exclude= names*
    """).where(complete=True, gentle=True, lists=_tracked_files, only_names=_NAMES_FILES),
    *table(f"""
        git diff: {_DIFF} --cached --staged --merge-base --no-index revision*
        git grep: -nilLcwvEFPIhHopWq# -e=pattern -ABCm= --cached --untracked --line-number --ignore-case --or
            --count --name-only --files-with-matches --word-regexp --extended-regexp --fixed-strings --heading
            --break --color --no-color --and --not --all-match --full-name -O|--open-files-in-pager=bash
            pattern revision*
    """).where(instead="-e", complete=True, lists=_tracked_files, only_names=_NAMES_FILES),
    *table("""
        git rev-parse: -q --abbrev-ref --short --verify --quiet --show-toplevel --show-prefix --git-dir
            --git-common-dir --is-inside-work-tree --is-shallow-repository --symbolic-full-name revision*
        git describe: --tags --always --long --dirty --all --abbrev --exact-match --match= revision
        git merge-base: -a --all --is-ancestor --fork-point revision*
    """).where(complete=True, only_names=_NAMES_COMMIT),
    *table(f"""
        git branch: -arv -l|--list --all --remotes --verbose --show-current --no-column {_REFS} pattern*
        git tag: -n# -l|--list {_REFS} pattern*
    """).where(does=_branch, complete="-l, !*", only_names=_NAMES_COMMIT),
    *table(f"""
        git diff-tree|diff-index|diff-files: {_DIFF} --no-commit-id --cached --root revision*
        git log|show|whatchanged|rev-list|range-diff, git reflog show, git stash list|show: {_DIFF} {_COMMITS}
            revision*
        git reflog: {_COMMITS} -#
        git shortlog: {_COMMITS} -sne --summary --numbered --email revision*
        git blame|annotate: -wslecfnptMC -L= --porcelain --line-porcelain --date= --since= --show-email
            revision*
        git ls-tree: -rdtlz --name-only --long --full-tree --full-name revision*
        git cat-file: -ptse revision*
        git name-rev|cherry|show-branch: -va --name-only --tags --all revision*
        git symbolic-ref: -q --short --quiet name
        git show-ref: -dsq --heads --tags --head --verify --hash --quiet pattern*
        git for-each-ref: {_REFS} --count= pattern*
        git check-ignore|check-attr: -vqna --verbose --no-index --all names*
        git count-objects: -vH
        git remote: -v --verbose
        git remote get-url: --push --all name
        git worktree list: -v --porcelain
        git submodule status: --recursive --cached names*
        git submodule, git notes list, git lfs ls-files|status:
    """).where(complete=True),
    Program("git remote show", "-n", "name", complete="-n, !*"),  # Without -n it contacts the remote.
    *table(f"""
        git config: {_CONFIG} -l|--list --get --get-all --get-regexp -f|--file=private --type=private key
    """).where(does=_config, complete="config *.*, config * --get|--get-all|--get-regexp, -l --name-only"),
    Program("git config get", _CONFIG, "key!", complete=True),
    # Changing.
    Program("git add", "", "file*", does=_add),
    *table(f"""
        git commit: -n|--no-verify -m|--message=prose -F|--file=uses -C|-c= names*
        git switch: -c|--create= -C|--force-create= --conflict= private*
        git restore: -s|--source= private*
        git reset|stash: -m|--message=prose private*
        git clean: -e|--exclude=pattern private*
        git init: -b|--initial-branch= writes
        git worktree add: -b= -B= --reason=prose writes
        git format-patch|archive: -o|--output|--output-directory=writes private*
        git fetch|pull|ls-remote: {_REMOTE_PROGRAM} private*
        git difftool: -x|--extcmd=bash private*
    """),
    Program("git checkout", "-b= -B= --orphan= --conflict=", "private*", does=_checkout),
    Program("git rm|mv", "", "private*", does=_rm_or_mv),
    Program("git clone", f"-b|--branch= --depth= -o= -c|--config= -u=bash {_REMOTE_PROGRAM}", does=_clone),
    Program("git push", f"-n -o|--push-option=pattern {_REMOTE_PROGRAM}", "private*", does=_push),
    Program("git rebase", "-x|--exec=line", "private*", opens=_its_commands),
    Program("git submodule foreach, git bisect run", "", "command", opens=_its_commands),
    *held("git-work", "discards changes that are not committed", "discard").when("""
        git: reset --hard, reset --merge, checkout -f|--force|-p|--patch|--pathspec-from-file,
            switch -f|--force|--discard-changes, restore !-S|--staged, restore -W|--worktree,
            rm -f|--force !--cached|-n, checkout-index -f|--force, read-tree --reset -u,
            worktree remove -f|--force, submodule deinit|update -f|--force
        hg: revert|purge, update|up -C|--clean
        svn: revert, cleanup --remove-unversioned
        jj: abandon
    """),
    *held("git-work", "deletes untracked files for good", "discard").when("git: clean !-n"),
    *held("git-work", "deletes stashed work", "discard").when("git: stash drop|clear"),
    *_LOSES_BRANCH.when("git: branch -D|-C|-f|--force, checkout -B, switch -C, update-ref"),
    *held("git-history", "rewrites history").when("""
        git: filter-branch|filter-repo !--analyze, lfs migrate import|export, rebase --root
        git-filter-repo|bfg:
        hg: strip|prune|rollback
    """),
    *held("git-history", "removes what is needed to recover lost commits").when("""
        git: reflog expire|delete|drop, prune !-n, gc --prune, lfs prune --force
    """),
    *held("force-push", "can overwrite or delete history on the remote").when("""
        git: push -f|--force|--force-with-lease|--mirror|-d|--delete|--prune !-n
        hg: push -f|--force
        gh: repo sync --force
    """),
    *held("secrets", "reveals stored keys or passwords").when("git: credential fill, credential-* get"),
    *Effect("sends", tag="push", says="sends commits to the remote").when("""
        git: subtree|lfs push, svn dcommit
        hg: push
        jj: git push
        svn: commit|ci
        gt: submit
    """),
    Habit("subcommands", "git|hg|svn"),
    Habit("only reads", "git status"),
    Habit("by argument", "git branch|tag|reset|restore|checkout|clean|reflog|config|rm"),
    Habit("mode", "git checkout|switch", "-b -c"),
    Habit("stronger", "git rebase|merge|cherry-pick|revert", "--abort --skip"),
    Habit("stronger", "git push", "--tags --no-verify"),
    Habit("stronger", "commit", "--amend --no-verify"),
    Habit("stronger", "diff|log|show", "--output"),
    Habit("diverts", "git", r"--(?:upload-p|receive-p|exec\b|open-files).*"),
    Habit("diverts", "git clone", r"-[uc].*|--(?:config|template).*"),
    Habit("diverts", "git grep", r"-[a-zA-Z]*O.*"),
    Habit("diverts", "git push", r"\w+://.*|\S+@\S+:.*"),
]
