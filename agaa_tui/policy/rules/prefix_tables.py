"""What `A` knows about programs when it chooses how wide a prefix may be."""

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


# Programs that run whatever code they are given. Their name alone is never offered.
INTERPRETER = re.compile(
    r"(?:python|pypy|py|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php|lua|rscript|java|osascript|awk|gawk"
    r"|sqlite|psql|mysql|mongosh|cscript|wscript|invoke-command|foreach-object)[\d.]*"
)
WITH_SUBCOMMANDS = re.compile(
    r"git|gh|glab|hg|svn|npm|pnpm|yarn|pip[\d.]*|pipx|uv|poetry|pdm|conda|cargo|rustup|go|dotnet|mvnw?|gradlew?"
    r"|make|just|task|rake|rails|bundle|gem|composer|mix|swift|flutter|dart|docker|podman|docker-compose"
    r"|kubectl|helm|terraform|tofu|pulumi|aws|gcloud|az|firebase|vercel|supabase|wrangler|brew|apt|apt-get|dnf"
    r"|winget|choco|systemctl|ng|nx|turbo|next|prisma|ruff|adb|alembic|playwright"
)
SCRIPT_RUNNERS = _names("npm, pnpm, yarn, bun, deno")
# Subcommands that say little until the next word, and programs that take several such words.
GROUPS = _names("""
    run, run-script, compose, container, image, volume, network, system, stash, remote, worktree, submodule,
    pip, tool, mod, ef, workspace, pub, config, migrate, db, migrations, database, cache, rollout, state,
    repo, env, lfs, notes, nuget, buildx, functions, secrets, user-secrets, pkg, python, context, plugin
""")
DEPTHS = {"gh": 2, "glab": 2, "aws": 2, "az": 3, "gcloud": 3}

# No flag makes these write.
ALWAYS_READS = _names("""
    ls, dir, cat, type, head, tail, wc, grep, findstr, pwd, echo, which, where, stat, du, df, diff,
    git status, get-childitem, get-content, get-item, select-string, test-path, get-location, get-command,
    get-process
""")
# These do the same kind of thing whatever their arguments, but for their STRONGER_FLAGS.
ONE_JOB = _names("""
    pytest, unittest, jest, vitest, mocha, rspec, phpunit, tox, tsc, mypy, pyright, eslint, stylelint,
    prettier, black, isort, flake8, pylint, rubocop, gofmt, shellcheck, py_compile, compileall, mkdir, md,
    touch, cp, copy, sleep, start-sleep, new-item, copy-item, set-content, add-content, out-file, gcc, g++,
    clang, javac, msbuild
""")
# One more word turns these from looking into changing or deleting, so only a form that provably reads gets
# a prefix by default.
TWO_FACED = _names("""
    curl, wget, invoke-webrequest, invoke-restmethod, http, sed, awk, gawk, find, tar, rsync, scp, ssh,
    psql, mysql, sqlite3, mongosh, redis-cli, rm, rmdir, del, rd, remove-item, mv, move, move-item, kill,
    pkill, taskkill, stop-process, chmod, foreach-object, invoke-command, gh api, git branch, git tag,
    git reset, git restore, git checkout, git clean, git reflog, git config, git rm, docker run,
    docker exec, docker cp, kubectl exec, kubectl cp, timeit, json.tool
""")
# Without an operand these install what the project lists, and with one they install anything.
NEEDS_AN_OPERAND = _names("""
    npm install, npm i, pnpm install, pnpm i, yarn install, pip install, pip3 install, uv pip install
""")
# Each further word is another target, package or change, as in `make test clean` and `npm audit fix`.
TAKES_ACTIONS = _names("""
    make, just, task, rake, mvn, mvnw, gradle, gradlew, go run, npm audit, npm version, npm create,
    npm init, bun install
""")
# A flag that keeps a command from doing its work stays in the prefix.
RESTRAINING_FLAG = re.compile(
    r"--(?:dry-?run(?:=.*)?|check|check-only|diff|no-?emit|help|version|list|collect-only|verify-no-changes"
    r"|noop|plan|pretend|preview|simulate)|-whatif|-check|-append",
    re.IGNORECASE,
)
# By a word or two of the prefix, the flags that its rule leaves out unless the command shown has them.
STRONGER_FLAGS = {
    name: tuple(flags.split())
    for names, flags in {
        "eslint, stylelint, ruff check, clippy, lint": "--fix",
        "prettier, biome": "--write",
        "git rebase, git merge, git cherry-pick, git revert": "--abort --skip",
        "git push": "--tags --no-verify",
        "docker build": "--push",
        "pr review": "--approve",
        "venv": "--clear",
        "new-item, copy-item, expand-archive": "-Force",
        "gofmt": "-w",
        "rubocop": "-a --autocorrect*",
        "commit": "--amend --no-verify",
        "npm install, npm i, npm add, pnpm install, pnpm i, pnpm add, bun add": "--global",
        "down": "--volumes --rmi",
        "diff, log, show": "--output",
    }.items()
    for name in _names(names)
}
