"""A project's routine commands (tests, checks, builds and formatters), which one rule can allow together."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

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
