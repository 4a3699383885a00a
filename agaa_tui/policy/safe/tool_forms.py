"""Versions, and the status, list and log forms of developers' tools. forms.py explains the notation."""

from agaa_tui.policy.safe.forms import Form


def _under(programs: str, subcommands: str) -> str:
    return ", ".join(
        f"{program} {name.strip()}" for program in programs.split(",") for name in subcommands.split(",")
    )


# The words with which each program prints its version. Elsewhere `-v` or `version` can start real work.
VERSIONS = {
    "--version": """git node npm npx pnpm yarn bun deno corepack nvm tsc eslint prettier python python3 py pip
        pip3 pipx uv poetry pdm conda ruff mypy black pytest ruby gem bundle rails php composer perl java
        javac mvn gradle rustc cargo rustup dotnet gcc g++ cc clang clang++ make cmake ninja swift dart
        flutter docker docker-compose podman gh aws az gcloud terraform psql mysql sqlite3 mongosh redis-cli
        redis-server curl wget jq rg grep sed awk tar bash zsh pwsh brew winget choco code pandoc""",
    "-v": "git node npm npx pnpm yarn bun tsc ruby gem bundle php perl mvn docker podman terraform nginx",
    "-V": "python python3 py pip pip3 uv poetry rustc cargo composer psql ssh",
    "-version": "java javac mvn kotlinc ffmpeg ffprobe xcodebuild",
    "version": "go terraform openssl gh az gcloud zig hugo",
    "--info": "dotnet",
    "--list-sdks": "dotnet",
    "--list-runtimes": "dotnet",
    "--list": "py",
    "-0": "py",
}

_DOCKER_LIST = "-aqsl -fn= --all --quiet --size --latest --no-trunc --digests --filter= --format= --last="
_DOCKER_LOGS = "-ft -n= --follow --timestamps --tail= --since= --until= --no-color --no-log-prefix"
_COMPOSE = "docker compose,docker-compose"
_COMPOSE_OPTIONS = "-f=path -p= --file=path --project-name= --profile="
_CLUSTER = "-n= --namespace= --context="
_KUBECTL = f"""{_CLUSTER} -Aw -lL= -o=output --output=output --all-namespaces --selector= --field-selector=
    --watch --sort-by= --show-labels --no-headers --containers"""
_GH = """-RLsAlaBHSbe= -q=query --repo= --limit= --state= --author= --label= --assignee= --base= --head=
    --search= --branch= --workflow= --status= --event= --user= --json= --jq=query --draft --all"""
_NPM = """-galr -w= --global --all --long --json --parseable --depth= --omit= --prod --production --dev
    --workspace= --workspaces --audit-level="""
_PIP = "-vfo --verbose --files --outdated --uptodate --user --local --all --not-required --format="
_PIPS = "pip,pip3,uv pip,python -m pip,python3 -m pip,py -m pip"

# The flags that may stand between these words and the next subcommand.
TOOL_OPTIONS = {}

TOOL_FORMS: dict[str, list[Form]] = {
    _under(_COMPOSE, "ps, ls, images, top, version"): [
        Form("-aq --all --quiet --services --short --status= --format=", "name*")
    ],
    _under(_COMPOSE, "logs"): [Form(_DOCKER_LOGS, "name*")],
    _under(_COMPOSE, "config"): [Form("-q --quiet --services", needs="-q --quiet --services")],
    _under("npm,pnpm", "ls, list, ll, outdated, why, explain"): [Form(_NPM, "name*")],
    _under("npm,pnpm", "view, info, show"): [Form("--json", "package*")],
    _under("npm,pnpm", "audit, root, prefix"): [Form(_NPM)],
    _under("npm,pnpm,yarn", "config get"): [Form("", "key!")],
    "npm run, npm whoami, npm config list, kubectl config view": [Form()],
    "npm pkg get": [Form("--json", "name*")],
    _under("yarn", "list, why, info, outdated, workspaces list"): [
        Form("--json --depth= --pattern=", "package*")
    ],
    "bun pm ls": [Form("--all")],
    _under(_PIPS, "list, freeze, check"): [Form(_PIP)],
    _under(_PIPS, "show"): [Form(_PIP, "name*")],
    "poetry show": [Form("-tol --tree --outdated --latest", "name")],
    _under("conda,mamba", "list, env list, info"): [Form("-e -n= --name= --envs --json", "name")],
    """pipx list, uv python list, uv tool list, poetry env list, poetry env info, pyenv versions, nvm list,
    nvm ls, rustup toolchain list, go mod graph, dotnet sln list, ollama list,
    ollama ps""": [Form()],
    "cargo tree": [
        Form("-d -pie= --depth= --duplicates --invert= --package= --workspace --locked --offline")
    ],
    "go list": [Form("-mu", "name*")],
    "go env": [Form("", "key*")],
    "dotnet list package, dotnet list reference, dotnet tool list": [
        Form("-g --global --outdated --vulnerable --include-transitive")
    ],
    "gem list, bundle list, bundle outdated, composer show, composer outdated": [
        Form("--local --direct", "name")
    ],
}
