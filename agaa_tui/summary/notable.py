"""Which approved requests are worth a look: those whose effect reaches beyond the project's own files."""

import re
from collections.abc import Iterator, Sequence

from agaa_tui.model import Decision, Request
from agaa_tui.policy import Context
from agaa_tui.policy.guard.call import Call
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.guard.patterns import match
from agaa_tui.policy.paths import Place, Places
from agaa_tui.policy.rules.tool_names import may_write
from agaa_tui.policy.scene import on_windows, shells_for
from agaa_tui.policy.shells.line import read
from agaa_tui.store.history import Repeated

# In the order in which they are listed.
CATEGORIES = ("deploy", "push", "writing tool", "outside path", "install", "outside the sandbox")

# Reading a command takes time, so a summary reads only so much.
_MAX_COMMANDS = 2000
_MAX_CHARACTERS = 400_000

_TASK_RUNNERS = """npm pnpm yarn bun deno make just task mise rake mvn mvnw gradle gradlew nx turbo composer
    mix poe invoke fab"""
_DEPLOY_TASK = "deploy|deploy:*|deploy-*|deploy_*|*:deploy|*-deploy|release|release:*|publish|publish:*|ship"

# For each category, programs and the subcommands that count, in the notation of the guard's rows.
_ROWS = {
    "deploy": {
        _TASK_RUNNERS: f"{_DEPLOY_TASK}, run|run-script|task {_DEPLOY_TASK}, workspace * {_DEPLOY_TASK}",
        "firebase netlify ntl wrangler fly flyctl serverless sls cdk sam sst supabase gcloud az azd eb "
        "kamal cap dep convex mkdocs modal copilot shopify sf databricks": "... deploy|deploy:*|publish",
        "vercel vc": """deploy|promote|redeploy|rollback, --prod !build|pull|ls|list|env|logs""",
        "railway azd pulumi": "up",
        "terraform tofu terragrunt": "apply|destroy, run-all apply|destroy",
        "kubectl oc": "apply|create|replace|patch|scale|set|delete, rollout restart|undo",
        "helm helmfile": "install|upgrade|rollback|uninstall|apply|sync",
        "aws": """* deploy|create-deployment|update-function-code|update-service|create-stack|update-stack,
            s3 sync ... s3://*, s3 cp * s3://*""",
        "docker": "stack deploy, service create|update",
        "gh glab": "workflow run, release create|upload",
        "ansible-playbook": "!--check !--syntax-check",
        "skaffold": "run|deploy",
        "argocd": "app sync",
        "amplify supabase": "push, db push",
        "eas": "deploy|submit|update",
        "cargo poetry uv hatch flit pdm twine vsce": "publish|upload",
        "gh-pages surge": "",
    },
    "push": {
        "git": "push !-n, subtree|lfs push, svn dcommit",
        "hg helm gem nuget dvc": "push",
        "docker podman nerdctl": "push, image|compose push, build --push, buildx --push",
        "jj": "git push",
        "svn": "commit|ci",
        "gt": "submit",
        "gh glab": "pr|mr create|merge, repo sync, repo create --push",
    },
    "install": {
        "npm pnpm yarn bun": "install|i|ci|add|update|up|upgrade, global add, workspace * add",
        "pip pipx pipenv poetry pdm rye uv pixi conda mamba micromamba": """install|add|sync|update|upgrade,
            pip|tool install|sync, env create|update""",
        "apt apt-get dnf yum zypper apk brew port snap flatpak winget choco scoop nix": """
            install|add|upgrade|reinstall, profile install""",
        "pacman yay paru": "-S !-s !-i",
        "dpkg rpm": "-i|--install !-q",
        "cargo go gem bundle composer deno pod rustup nvm asdf mise cabal opam luarocks vcpkg conan nuget "
        "playwright expo ng make": "install|add|require|get",
        "dotnet": "add ... package, package add, tool|workload install",
        "dart flutter": "pub add|get|upgrade",
        "mix": "deps.get",
        "code antigravity": "--install-extension",
        "install-module install-package install-psresource install-script msiexec": "",
    },
}
_PATTERNS: dict[str, list[tuple[str, str]]] = {}  # By program: a category and one pattern.
for _category, _rows in _ROWS.items():
    for _programs, _patterns in _rows.items():
        for _program in _programs.split():
            _PATTERNS.setdefault(_program, []).extend((_category, each) for each in _patterns.split(","))

_WITHOUT_SUBCOMMAND = {"vercel": "deploy", "yarn": "install"}
_INTERPRETERS = words("bash sh zsh python node tsx ts-node ruby bun pwsh powershell")
_DEPLOY_SCRIPT = re.compile(r"(?:^|[/\\])(?:deploy|release|publish)(?:[_-][\w-]*)?(?:\.\w+)?$", re.I)
_TAKES_PATHS = words("""
    cat less more head tail ls dir tree find du stat cp mv rm rmdir rd del ln mkdir touch tee chmod rsync tar
    unzip copy move xcopy robocopy type source get-content set-content add-content out-file get-childitem
    copy-item move-item remove-item new-item rename-item expand-archive
""")
_TAKES_PATTERN_THEN_PATHS = words("grep rg sed awk")
_LIKELY = re.compile(r"push|deploy|publish|release|apply|install|upgrade|vercel|\b(?:add|i|up|sync)\b", re.I)


def find_notable(approved: Sequence[Repeated], context: Context) -> tuple[list[tuple[Repeated, str]], int]:
    """Those worth a look, each with its category, and how many decisions were examined."""
    found: list[tuple[Repeated, str]] = []
    examined, commands, characters = 0, 0, 0
    # A telling word decides nothing. It only puts a command first, in case not all can be read.
    for each in sorted(approved, key=lambda each: not _LIKELY.search(each.decision.subject)):
        if each.decision.kind in ("command", "permission"):
            if commands >= _MAX_COMMANDS or characters >= _MAX_CHARACTERS:
                continue
            commands += 1
            characters += len(each.decision.subject)
        examined += each.count
        if category := category_of(each.decision, context):
            found.append((each, category))
    return sorted(found, key=lambda pair: -pair[0].decision.id), examined


def category_of(decision: Decision, context: Context) -> str:
    """The first of CATEGORIES that applies, or nothing."""
    return min(_categories(decision, context), key=CATEGORIES.index, default="")


def _categories(decision: Decision, context: Context) -> Iterator[str]:
    subject = decision.subject
    request = Request(kind=decision.kind, label=decision.label, subject=subject, workspace=decision.workspace)
    places = Places(decision.workspace, context, on_windows(request, context))
    if decision.kind == "mcp" and may_write(subject):
        yield "writing tool"
    if decision.kind in ("path", "edit"):
        paths = (line.strip().removeprefix("file://") for line in subject.splitlines())
        # Antigravity asks about a path only when it lies outside, but about an edit wherever it lies.
        can_tell = decision.kind == "path" or places.knows_workspace
        if can_tell and any(_is_outside(places.locate(path)) for path in paths):
            yield "outside path"
    if decision.kind == "permission":
        yield "outside the sandbox"
    if decision.kind in ("command", "permission"):
        shells = shells_for(request, context)
        for shell in shells:
            for step in read(subject, shell, guessed=len(shells) > 1).steps:
                yield from _of_call(Call(step.part, places, lambda text, shell: ()))


def _of_call(call: Call) -> Iterator[str]:
    if call.only_pretends() or "--version" in call.flags:
        return
    operands = [word.text for word in call.operands()]
    for category, pattern in _PATTERNS.get(call.program, ()):
        if match(call, pattern) is not None:
            yield category
    if call.program == "python" and call.texts[:3] == ["-m", "pip", "install"]:
        yield "install"
    if not operands and call.program in _WITHOUT_SUBCOMMAND and not call.has("-v -h"):
        yield _WITHOUT_SUBCOMMAND[call.program]
    scripts = operands[:1] if call.program in _INTERPRETERS else [call.program]
    if any(_DEPLOY_SCRIPT.search(script) for script in scripts):
        yield "deploy"
    if not call.part.elsewhere and any(_is_plainly_outside(place, call) for place in _places_of(call)):
        yield "outside path"


def _places_of(call: Call) -> Iterator[Place]:
    paths = [*call.part.writes, *call.part.reads]
    if call.program in _TAKES_PATHS:
        paths += call.operands() if call.part.shell == "bash" else call.windows_operands()
    elif call.program in _TAKES_PATTERN_THEN_PATHS:
        paths += call.operands("-A -B -C -m -g -t -F -v")[1:][-1:]
    yield from map(call.locate, paths)
    yield call.places.locate(".", call.part.folder)


def _is_plainly_outside(place: Place, call: Call) -> bool:
    """Where the workspace is not known, an absolute path may well lie in it."""
    return _is_outside(place) and (call.places.knows_workspace or place.path.startswith(("..", "~/.")))


def _is_outside(place: Place) -> bool:
    return place.zone == "outside"
