"""The rules to offer for a request."""

import glob
import re
from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.model import ALLOWABLE_KINDS, Request, Rule
from agaa_tui.policy.context import Context
from agaa_tui.policy.judge import judge
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.matching import address_of, has_label, in_workspace, subjects_of
from agaa_tui.policy.prefixes import as_prefix, coverage
from agaa_tui.policy.shells.reading import Step
from agaa_tui.policy.shells.wrappers import is_wrapper

MAX_PARTS = 50  # A longer script is not worth a rule for each line.

# Programs that can run anything: their name alone is never a prefix.
_INTERPRETER = re.compile(
    r"(?:python|pypy|py|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php|lua|rscript|java|osascript|awk|gawk"
    r"|sqlite|psql|mysql|mongosh|cscript|wscript|invoke-command|foreach-object)[\d.]*"
)
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|glab|hg|svn|npm|pnpm|yarn|pip[\d.]*|pipx|uv|poetry|pdm|conda|cargo|rustup|go|dotnet|mvnw?|gradlew?"
    r"|make|just|task|rake|rails|bundle|gem|composer|mix|swift|flutter|dart|docker|podman|docker-compose"
    r"|kubectl|helm|terraform|tofu|pulumi|aws|gcloud|az|firebase|vercel|supabase|wrangler|brew|apt|apt-get|dnf"
    r"|winget|choco|systemctl|ng|nx|turbo|next|prisma|ruff|adb"
)
# Subcommands that say little until the next word.
_GROUPS = frozenset(
    {
        "run",
        "run-script",
        "compose",
        "container",
        "image",
        "volume",
        "stash",
        "remote",
        "worktree",
        "submodule",
    }
    | {"pip", "tool", "mod", "ef", "workspace", "pub", "config", "migrate", "db"}
)
_DEPTHS = {"gh": 2, "glab": 2, "aws": 2, "az": 3, "gcloud": 3}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "deno")
_NAME = re.compile(r"[A-Za-z][\w:.-]*")


def suggest_rules(request: Request, context: Context, rules: Sequence[Rule] = ()) -> list[tuple[Rule, ...]]:
    """Sets of rules to choose from, the narrowest first. The last is every prompt with this button."""
    every = Rule("allow", label=request.label, kind=request.kind)
    holding = [rule for rule in rules if rule.action == "hold"]
    if request.kind not in ALLOWABLE_KINDS or judge(request, [*holding, every], context).action != "auto":
        return []
    if request.kind == "command":
        narrow = [replace(every, command=prefix) for prefix in _prefixes(request, context, rules)]
    else:
        narrow = _for_subjects(every, request)
        if judge(request, narrow, context).action != "auto":
            narrow = []
    return [tuple(narrow), (every,)] if narrow else [(every,)]


def _for_subjects(every: Rule, request: Request) -> list[Rule]:
    subjects = subjects_of(request)
    if request.kind == "path":
        return [replace(every, path=glob.escape(path)) for path in subjects]
    if request.kind == "mcp" and len(subjects) == 1:
        return [replace(every, tool=glob.escape(subjects[0]))]
    if request.kind == "url" and (host := address_of(subjects[0])[0]):
        return [replace(every, host=f"[{host}]" if ":" in host else glob.escape(host))]
    return []


def _prefixes(request: Request, context: Context, rules: Sequence[Rule]) -> list[str]:
    line = check_line(request, context)
    if len(line.steps) > MAX_PARTS:
        return []
    present = [
        rule
        for rule in rules
        if rule.action == "allow"
        and rule.command
        and has_label(rule, request)
        and in_workspace(rule, request, context)
    ]
    needed = coverage(line, present).uncovered or coverage(line, ()).uncovered or line.steps
    prefixes: list[str] = []
    for step in needed:
        so_far = [*present, *(Rule("allow", command=prefix) for prefix in prefixes)]
        is_open = not prefixes or any(step is each for each in coverage(line, so_far).uncovered)
        if is_open and (length := _useful_length(step, line.steps)):
            prefixes.append(as_prefix([word.text for word in step.part.words[:length]]))
    return list(dict.fromkeys(prefixes))


def _useful_length(step: Step, steps: Sequence[Step]) -> int:
    """How many words make a prefix that says what the command does; none if no prefix would."""
    part = step.part
    texts = [word.text for word in part.words]
    if inner := next((each for each in steps if each.wrapper is step), None):
        if inner.part.words and part.words[-len(inner.part.words) :] == inner.part.words:
            length = _useful_length(inner, steps)
            return length and len(texts) - len(inner.part.words) + length
        return len(texts) if len(texts) > 1 else 0
    is_interpreter = _INTERPRETER.fullmatch(part.program) or is_wrapper(part.program)
    if not is_interpreter and not _WITH_SUBCOMMANDS.fullmatch(part.program):
        return 1 if part.program else 0
    if len(texts) == 1:
        return 1 if part.program in ("make", "yarn", "just") else 0
    if texts[1] == "-":
        return 0
    if is_interpreter and not (part.program in _SCRIPT_RUNNERS and texts[1] == "run"):
        if texts[1] == "-m":
            return min(len(texts), 4 if texts[2:3] == ["pip"] else 3)
        if texts[1].startswith("-") or part.program.startswith(("sqlite", "psql", "mysql", "mongosh")):
            return len(texts) if part.stdin is None else 0
        return 3 if texts[1].endswith("manage.py") and len(texts) > 2 else 2
    return _through_subcommand(part.program, texts)


def _through_subcommand(program: str, texts: list[str]) -> int:
    wanted = _DEPTHS.get(program, 1)
    for at, text in enumerate(texts[1:], 1):
        is_value = re.fullmatch(r"-[A-Za-z]|--(?:prefix|filter|profile|cwd|dir|namespace)", texts[at - 1])
        if _NAME.fullmatch(text) and not is_value:
            wanted -= text not in _GROUPS or (text == "run" and program not in _SCRIPT_RUNNERS)
            if not wanted:
                return at + 1
    return len(texts)
