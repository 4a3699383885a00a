"""Package managers, build tools and task runners. rows.py explains the notation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import INPUT, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, spelled, table
from agaa_tui.policy.programs.wrappers import wrapping

# Subcommands that say little until the next word.
GROUP = re.compile(
    "run|run-script|compose|container|image|volume|network|system|stash|remote|worktree|submodule|pip|tool|mod"
    "|ef|workspace|pub|config|migrate|db|migrations|database|cache|rollout|state|repo|env|lfs|notes|nuget"
    "|buildx|functions|secrets|user-secrets|pkg|python|context|plugin|subtree"
)
_SHIPS = {"deploy", "redeploy", "release", "publish", "ship"}
_SHIPS_NOTHING = re.compile(
    "tests?|spec|check|dry|notes|lint|verify|validate|status|local|logs?|changelog|config|get|list|show|find"
    "|fetch|download|inspect|debug|audit|smoke|poll|wait|monitor|fix"
)
# Beside one of these, `release` is a kind of build, as in `compileReleaseKotlin`.
_BUILDS = re.compile("build|assemble|bundle|install|run|compile|package|process|generate|merge|sign|start")


def is_named_for_shipping(name: str) -> bool:
    """As `deploy:web` and `make_release.py` are, and `test_deploy.py` and `build:release` are not."""
    name = re.sub(r"(?<=[a-z])Release(?=[A-Z])", "", name)  # The build variant in `minifyReleaseWithR8`.
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    ships = _SHIPS - ({"release"} if any(map(_BUILDS.fullmatch, words)) else set())
    return bool(words & ships) and not any(map(_SHIPS_NOTHING.fullmatch, words))


def _ships(call: Invocation, tasks: Iterable[Word]) -> Effects:
    for word in () if call.pretends else tasks:
        if re.fullmatch(r":?[\w:-]+", word.text) and is_named_for_shipping(word.text):
            says = f"the task {word.text[:60]} is named for deploying or releasing"
            yield Effect("sends", word, tag="deploy", says=says)


def _tasks(call: Invocation) -> Effects:
    if not call.has("-n"):
        yield from _ships(call, call.operands)
        if call.program == "make":
            file = next(iter(call.values("-f")), Word("Makefile"))
            yield Effect("runs", file, language="make", arguments=tuple(word.text for word in call.operands))


def _script(*arguments: str) -> Effect:
    return Effect("runs", Word("package.json"), language="package.json", arguments=arguments)


def runs_script(call: Invocation) -> Effects:
    """For the package managers of JavaScript, which also start new projects."""
    words = call.operands
    if call.pretends or call.name[1:] not in ((), ("run",), ("run-script",)):
        return
    if call.fits("create, init *"):
        yield from _scaffolds(call)
    elif call.fits("install|i|ci !--ignore-scripts") or (call.program == "yarn" and not call.words):
        yield Effect("acts", tag="install")
        yield from map(_script, ("install", "prepare") if len(words) < 2 else ())
    elif call.fits("workspace|workspaces"):
        yield from _ships(call, words[2:4])
        named = [word.text for word in words[2:4] if word.text != "run"][:1]
        yield from map(_script, named if call.fits("workspace") and named != ["add"] else ())
    elif call.fits("version *, pack") and call.program == "npm":
        yield _script(words[0].text)
    elif call.fits("run|run-script|task, test|t|start|stop|restart") or call.program != "npm":
        words = words[len(call.name) == 1 and call.fits("run|run-script|task") :]
        yield from _ships(call, () if call.fits("publish") else words[:1])
        for word in words[:1]:
            following = (text for text in call.texts[call.words.index(word) + 1 :] if text != "--")
            yield _script("test" if word.text == "t" else word.text, *following)


def _runs_each(call: Invocation) -> Effects:
    yield from _ships(call, call.operands)
    yield from (_script(word.text) for word in call.operands)


def _runs_python_file(call: Invocation) -> Effects:
    if call.rest and re.fullmatch(r".*\.py|https?://.*", call.rest[0].text):
        yield Effect("runs", call.rest[0], language="python")
    elif call.texts[-1:] == ["-"] and not call.rest:
        yield Effect("runs", INPUT, language="python")


def _scaffolds(call: Invocation) -> Effects:
    if any(re.fullmatch(r"--overwrite(?:=(?:yes|true))?|--force", text) for text in call.texts):
        yield held("delete-tree", "empties the folder before it makes a new project there")


_NPM = """-galr -w= --global --all --long --json --parseable --depth= --omit= --prod --production --dev
    --workspace= --workspaces --audit-level="""
_PIP = "-vfo --verbose --files --outdated --uptodate --user --local --all --not-required --format="
_UV = """--with= --with-requirements= --with-editable= --from= -p|--python= --project= --package= --extra=
    --group= --only-group= --no-group= --env-file= --index= --index-url= -w= --directory=folder"""
_WORKS_IN = "-C|--dir|--cwd|--directory|--prefix=folder --filter|-F= --project="
# After a package manager, these are the project's own scripts and not the system's tools.
_SCRIPT_NAMES = "format install init service console migrate copy move del rm find patch at route http"
_TOOLS = """npm|npx|pnpm|yarn|bun|deno|corepack|nvm|tsc|node|python|py|pip|pipx|uv|uvx|poetry|pdm|pipenv|conda
    |mypy|ruby|gem|php|composer|perl|java|javac|mvn|cargo|rustup|dotnet|make|cmake|ninja|swift|dart|flutter
    |brew|winget|choco|scoop|code|ollama|just|pyenv|volta|ffmpeg|protoc"""
_FURTHER_TOOLS = """yt-dlp magick vite next vitest jest playwright tsx prisma ng expo eas webpack esbuild
    biome turbo nx fnm mise pyright flake8 uvicorn jupyter gdb godot blender tesseract gemini claude codex
    ngrok cloudflared"""
_PACKAGE = r"(?:@[\w.-]+/)?\w[\w.-]*(?:@[\w.^~*-]+)?"  # `@types/node@20`, and no repository to clone.

ROWS: list[Row] = [
    Program("npm", f"{_WORKS_IN} -w|--workspace=", does=runs_script),
    Program("npm run|run-script", f"{_WORKS_IN} -w|--workspace=", complete=spelled("run")),
    Program("yarn|pnpm", options=_WORKS_IN, does=runs_script, launches=_SCRIPT_NAMES),
    Program("create-*", does=_scaffolds),
    Program("pip", "--target|--prefix|--root=writes", aliases="python|py -m pip, uv pip"),
    Program("uv|poetry", options=_WORKS_IN),
    Program("go|dotnet", "-o|--output=writes"),
    Program("tsc", "--outDir|--outFile=writes"),
    *table("""
        make: -C|--directory=folder -f|--file=
        just|task|rake|mvn|mvnw|gradle|gradlew|nx|turbo|poe|invoke|composer|mix:
    """).where(does=_tasks),
    Program("npm-run-all|run-s|run-p", does=_runs_each),
    # Runners.
    *table(f"""
        npx|pnpx|bunx, npm exec|x, bun x: -p|--package= -w|--workspace= --prefix= --registry= -c|--call=line
            command
        pnpm|yarn exec|dlx: -p|--package= -F|--filter= command
        uvx, uv tool run: {_UV} command
        pipx run: --spec= --python= command
        poetry|pipenv|pdm|hatch|rye|pixi|volta run, bundle|composer|asdf|rbenv|pyenv exec: command
        corepack|fvm|xcrun: command
        conda|mamba|micromamba run: -n|--name= -p|--prefix= --cwd=folder command
        rustup run: text command
    """).where(opens=wrapping(runner=True)),
    Program("uv run", _UV, "command", does=_runs_python_file, opens=wrapping(runner=True)),
    # Reading.
    Inquiry("".join(_TOOLS.split()), "--version --help"),
    Inquiry("pytest|rails|bundle|gradle|nvcc|pm2, cargo clippy|fmt", "--version"),
    Inquiry("python|py -m pytest|uv|ruff|black|mypy|poetry", "--version"),
    Inquiry("npm|pip|uv|ollama *", "--help"),
    Inquiry("|".join(_FURTHER_TOOLS.split()), "--version"),
    Inquiry("node|npm|npx|pnpm|yarn|bun|tsc|ruby|gem|bundle|php|perl|mvn|gradle|ollama", "-v"),
    Inquiry("python|py|pip|uv|poetry|cargo|composer|deno|rustup", "-V"),
    Inquiry("java|javac|mvn|kotlinc|ffmpeg|ffprobe|xcodebuild", "-version"),
    Inquiry("go|zig|hugo|nvm", "version"),
    Inquiry("dotnet", "--info --list-sdks --list-runtimes"),
    Inquiry("py -3|-3.10|-3.11|-3.12|-3.13|-3.14", "--version -V"),
    Inquiry("py", "--list --list-paths -0 -0p"),
    *table(f"""
        npm|pnpm ls|list|ll|outdated|why|explain: {_NPM} name*
        npm|pnpm view|info|show: --json package*
        npm|pnpm audit|root|prefix: {_NPM}
        npm|pnpm|yarn config get: key!
        npm pkg get: --json name*
        yarn list|why|info|outdated, yarn workspaces list: --json --depth= --pattern= package*
        bun pm ls: --all
        pip list|freeze|check: {_PIP}
        pip show: {_PIP} name*
        poetry show: -tol --tree --outdated --latest name
        conda|mamba list|info, conda|mamba env list: -e -n|--name= --envs --json name
        cargo tree: -d -pie= --depth= --duplicates --invert= --package= --workspace --locked --offline
        go list: -mu name*
        go env: key+
        dotnet list package|reference, dotnet tool list: -g --global --outdated --vulnerable
            --include-transitive
        gem|bundle list, bundle|composer outdated, composer show: --local --direct name
        ollama show: name!
    """).where(shapes={"package": _PACKAGE}, complete=True),
    Inquiry("npm", "whoami"),
    Inquiry("pipx, uv python|tool, poetry env, nvm, rustup toolchain, dotnet sln, ollama", "list"),
    Inquiry("nvm|ollama", "ls"),
    Inquiry("ollama", "ps"),
    Inquiry("poetry env", "info"),
    Inquiry("pyenv", "versions"),
    Inquiry("go mod", "graph"),
    # Changing.
    *Effect("acts", tag="install").when("""
        npm|pnpm|yarn|bun: install|i|ci|add|update|up|upgrade, global add, workspace * add
        pip|pipx|pipenv|poetry|pdm|rye|uv|pixi|conda|mamba|micromamba: install|add|sync|update|upgrade,
            tool install, env create|update
        cargo|go|gem|bundle|composer|deno|pod|rustup|nvm|asdf|mise|cabal|opam|luarocks|vcpkg|conan|nuget|
        playwright|expo|ng|make: install|add|require|get
        dotnet: add ... package, package add, tool|workload install
        dart|flutter: pub add|get|upgrade
        mix: deps.get
        code|antigravity: --install-extension
        install-module|install-package|install-psresource|install-script:
    """),
    *held("publish", "changes what other people get, and may be impossible to take back", "deploy").when("""
        npm|pnpm|yarn|bun: publish|unpublish|deprecate, npm publish, workspace * publish,
            workspace * npm publish, workspaces foreach ... publish, dist-tag|owner add|rm|remove,
            access set|grant|revoke|public
        npm: pu|pub|publ|publi|publis|unp|unpu|unpub
        lerna|changeset|changesets|jsr|deno|vsce|ovsx|rush: publish|unpublish
        poetry|uv|flit|hatch|pdm|rye|maturin|expo: publish
        semantic-release|release-it|np|gh-pages|surge: !--version
        nx: release
        cargo: publish !-n, yank, owner --add|--remove, release -x|--execute
        twine|anaconda|conan: upload
        setup.py: ... upload|register
        gem: push|yank
        rake: release
        dotnet: nuget push|delete
        nuget|choco: push|delete
        publish-module|publish-script|publish-psresource:
        mvn|mvnw: ... deploy|deploy:*|release:perform
        gradle|gradlew: ... publish*|*:publish*|uploadarchives !*mavenlocal
        sbt: ... publish|publishsigned
        dart|flutter: pub publish !-n
        mix: hex.publish|hex.retire
        pod: trunk push|delete, repo push
        cabal|stack|luarocks|snapcraft: upload
        goreleaser: release !--snapshot
        eas: submit|update
        fastlane: ... deliver|pilot|supply|release|upload_to_*
        mkdocs: gh-deploy
        huggingface-cli|hf: upload
    """),
    *held("write-outside", "changes settings or files that all your projects share").when("""
        npm|pnpm|yarn|pip: config set|delete|unset
        conda|mamba: env remove, remove --all
    """),
    *held("secrets", "reveals stored keys or passwords").when("npm: token create, config get *token*"),
    Habit(
        "subcommands",
        """npm|pnpm|yarn|pip|pipx|uv|poetry|pdm|conda|cargo|rustup|go|dotnet|mvn|mvnw|gradle|gradlew|make,
        just|task|rake|rails|bundle|gem|composer|mix|swift|flutter|dart|ng|nx|turbo|next|playwright|adb,
        bun|deno run, ollama""",
    ),
    Habit("subcommands", "yarn workspace", "2"),
    Habit("by argument", "nvm|pyenv|cmake|ninja|ffmpeg"),
    Habit("last subcommand", "cargo|go|dotnet|flutter run"),
    Habit("one job", "pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|tsc|mypy|pyright|javac|msbuild"),
    Habit("needs operand", "npm|pnpm install|i, yarn|pip install, uv pip install"),
    Habit("takes actions", "make|just|task|rake|mvn|mvnw|gradle|gradlew, go run, bun install"),
    Habit("takes actions", "npm audit|version|create|init"),
    Habit("stronger", "npm|pnpm install|i|add, bun add", "--global"),
    Habit("stronger", "clippy|lint", "--fix"),
    Habit("stronger", "venv", "--clear"),
    Habit("diverts", "go", r"--?(?:exec|toolexec|vettool)(?:=.*)?"),
    Habit("diverts", "cargo", r"--config(?:=.*)?"),
    Habit("diverts", "npm|pnpm", r"--(?:script-shell|node-options|location=global).*"),
    Habit("diverts", "make", r"\.?SHELL\w*=.*|--(?:eval|file|makefile).*|-f"),
    Habit("diverts", "pytest", r"--basetemp.*"),
]

# The tests, checks, builds and formatters of each tool chain, which one rule can allow together.
_SCRIPTS = ("test", "test:unit", "test:e2e", "lint", "typecheck", "type-check", "build")
_NODE_TOOLS = ("tsc", "eslint", "vitest", "jest", "playwright test")
# How each package manager starts a script, and a tool.
_NODE_RUNNERS = {
    "npm": ("run ", "npx"),
    "pnpm": ("", "pnpm exec"),
    "yarn": ("", "yarn"),
    "bun": ("run ", "bunx"),
}
LINTERS = ("lint", "ruff check", "clippy")
_PYTHON_RUNNER = re.compile(r"(?:(?:uv|poetry|pdm) run )?(?:\S*(?:python[\d.]*|\bpy)(?:\.exe)? -m )?")


class Routines(NamedTuple):
    """The prefixes for one tool chain."""

    checks: tuple[str, ...]
    formatters: tuple[str, ...]  # They rewrite source files, so a test never brings them along.


def _tool_chains(prefix: str) -> Iterator[Routines]:
    for manager, (run, tool) in _NODE_RUNNERS.items():
        scripts = (f"{manager} {run}{script}" for script in _SCRIPTS)
        checks = (f"{manager} test", *scripts, *(f"{tool} {name}" for name in _NODE_TOOLS))
        yield Routines(checks, (f"{manager} {run}format", f"{tool} prettier"))
    runner = found[0] if (found := _PYTHON_RUNNER.match(prefix)) else ""
    yield Routines(
        tuple(runner + name for name in ("pytest", "mypy", "pyright", "ruff check", "flake8")),
        tuple(runner + name for name in ("ruff format", "black", "isort")),
    )
    yield Routines(("cargo test", "cargo check", "cargo clippy", "cargo build"), ("cargo fmt",))
    yield Routines(("go test", "go vet", "go build"), ("go fmt",))
    yield Routines(("dotnet test", "dotnet build", "dotnet restore"), ("dotnet format",))


@lru_cache(maxsize=1024)
def routines_of(prefix: str) -> Routines | None:
    return next(
        (chain for chain in _tool_chains(prefix) if prefix in (*chain.checks, *chain.formatters)), None
    )
