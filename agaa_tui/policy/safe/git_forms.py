"""The reading forms of git. forms.py explains the notation."""

from agaa_tui.policy.safe.forms import Form

_DIFF = """-puswbRMCzrtaW# -U= -SG=pattern --patch --no-patch --stat --shortstat --numstat --dirstat --summary
    --compact-summary --name-only --name-status --raw --check --unified --color --no-color --color-words
    --color-moved --word-diff --diff-filter= --ignore-all-space --ignore-space-change --ignore-blank-lines
    --ignore-space-at-eol --ignore-cr-at-eol --find-renames --no-renames --minimal --patience --histogram
    --function-context --relative --no-prefix --no-ext-diff --no-textconv --exit-code --quiet --text --binary
    --submodule --ignore-submodules --abbrev --full-index"""
_COMMITS = """-iEFgmc -nL= --oneline --graph --all --branches --tags --remotes --decorate --no-decorate
    --pretty --format --abbrev-commit --date= --since= --until= --after= --before= --author= --committer=
    --skip= --grep=pattern --max-count= --reverse --merges --no-merges --first-parent --follow --left-right
    --count --cherry-pick --cherry --topo-order --date-order --ancestry-path --simplify-by-decoration
    --full-history --not --source --parents --no-walk --all-match --invert-grep --regexp-ignore-case
    --relative-date --pickaxe-regex --walk-reflogs --no-notes --boundary"""
_HISTORY = [Form(f"{_DIFF} {_COMMITS}", "revision*")]
_REFS = "--sort= --format= --contains= --no-contains= --merged= --no-merged= --points-at= --color --no-color"
_BRANCH = f"-arvl --all --remotes --verbose --list --show-current --no-column {_REFS}"
_TAG = f"-ln# --list {_REFS}"
_CONFIG = "-z --local --global --system --show-origin --show-scope --name-only --bool --null"
_GREP = """-nilLcwvEFPIhHopWq# -e=pattern -ABCm= --cached --untracked --line-number --ignore-case --count
    --name-only --files-with-matches --word-regexp --extended-regexp --fixed-strings --heading --break
    --color --no-color --and --or --not --all-match --full-name"""

GIT_OPTIONS = Form("-P -C=path -c=display --no-pager --no-optional-locks")

GIT_FORMS: dict[str, list[Form]] = {
    "git status": [
        Form(
            """-sbvz -uno -uall --short --branch --porcelain --long --verbose --ignored --untracked-files
            --show-stash --ahead-behind --no-renames --ignore-submodules""",
            "path*",
            gentle=True,
        )
    ],
    "git diff": [Form(f"{_DIFF} --cached --staged --merge-base --no-index", "revision*")],
    "git diff-tree, git diff-index, git diff-files": [
        Form(f"{_DIFF} --no-commit-id --cached --root", "revision*")
    ],
    "git log, git show, git whatchanged, git rev-list, git reflog show, git range-diff": _HISTORY,
    "git stash list, git stash show": _HISTORY,
    "git reflog": [Form(f"{_COMMITS} -#")],
    "git shortlog": [Form(f"{_COMMITS} -sne --summary --numbered --email", "revision*")],
    "git blame, git annotate": [
        Form("-wslecfnptMC -L= --porcelain --line-porcelain --date= --since= --show-email", "revision*")
    ],
    "git branch": [Form(_BRANCH), Form(_BRANCH, "text*", needs="-l --list")],
    "git tag": [Form(_TAG), Form(_TAG, "text*", needs="-l --list")],
    "git remote": [Form("-v --verbose")],
    "git remote get-url": [Form("--push --all", "name")],
    "git remote show": [Form(), Form("-n", "name", needs="-n")],  # Without -n it contacts the remote.
    "git config": [
        Form(f"{_CONFIG} -l --list", needs="-l --list"),
        Form(f"{_CONFIG} --get --get-all --get-regexp", "key", needs="--get --get-all --get-regexp"),
        Form(_CONFIG, "dotted!"),
    ],
    "git config get, git config list": [Form(_CONFIG, "dotted")],
    "git grep": [Form(_GREP, "revision*", needs="-e"), Form(_GREP, "pattern revision*")],
    "git ls-files": [
        Form(
            """-cdmoiskutvz --cached --deleted --modified --others --ignored --stage --unmerged --directory
            --exclude-standard --full-name --error-unmatch --eol --exclude=""",
            "path*",
            gentle=True,
        )
    ],
    "git ls-tree": [Form("-rdtlz --name-only --long --full-tree --full-name", "revision*")],
    "git cat-file": [Form("-ptse", "revision*")],
    "git rev-parse": [
        Form(
            """-q --abbrev-ref --short --verify --quiet --show-toplevel --show-prefix --git-dir
            --git-common-dir --is-inside-work-tree --is-shallow-repository --symbolic-full-name""",
            "revision*",
        )
    ],
    "git describe": [
        Form("--tags --always --long --dirty --all --abbrev --exact-match --match=", "revision")
    ],
    "git merge-base": [Form("-a --all --is-ancestor --fork-point", "revision*")],
    "git symbolic-ref": [Form("-q --short --quiet", "name")],
    "git show-ref": [Form("-dsq --heads --tags --head --verify --hash --quiet", "text*")],
    "git for-each-ref": [Form(f"{_REFS} --count=", "text*")],
    "git name-rev, git cherry, git show-branch": [Form("-va --name-only --tags --all", "revision*")],
    "git check-ignore, git check-attr": [Form("-vqna --verbose --no-index --all", "path*")],
    "git count-objects": [Form("-vH")],
    "git worktree list": [Form("-v --porcelain")],
    "git submodule status": [Form("--recursive --cached", "path*")],
    "git submodule, git version, git notes list, git lfs ls-files, git lfs status": [Form()],
}
