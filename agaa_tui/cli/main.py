"""The entry point. Each command is imported when called, so that none pays for another."""

import difflib
import importlib
import io
import sys
from typing import Any

import click

from agaa_tui import __version__
from agaa_tui.cli.options import run_options

# Command name: the module of this package that defines a function of that name.
COMMANDS = {
    "demo": "demo",
    "launch": "launch",
    "setup": "setup",
    "hook": "hook",
    "watch": "watch",
    "pending": "answering",
    "approve": "answering",
    "reject": "answering",
    "mode": "control",
    "pause": "control",
    "resume": "control",
    "status": "control",
    "history": "history",
    "changes": "changes",
    "undo": "changes",
    "check": "check",
    "scan": "scan",
    "doctor": "doctor",
    "capture": "capture",
    "completion": "completion",
    "bridge": "bridge",
}
RARELY_NEEDED = ("bridge",)

EXAMPLES = """\b
Examples:
  agaa-tui demo                        try it with pretend agents, without Antigravity
  agaa-tui hook install                see each command and edit before it runs
  agaa-tui launch .                    start Antigravity with its debug port
  agaa-tui                             answer each prompt with a key
  agaa-tui --auto                      let what can be undone run by itself
  agaa-tui --auto --background         walk away, and get an alert when you are needed
  agaa-tui pending                     see what waits, from any other terminal
  agaa-tui changes                     see what happened to this project's files, and undo it

Each command has its own --help.

For the optional IDE extension, see `agaa-tui bridge --help`.
"""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"agaa_tui.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        command.hidden = cmd_name in RARELY_NEEDED
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            for close in difflib.get_close_matches(args[0].lower(), COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close!r}?")
        return super().resolve_command(ctx, args)


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="agaa-tui")
@run_options
@click.pass_context
def cli(ctx: click.Context, /, **flags: Any) -> None:
    """See and answer the prompts of Antigravity's agent from a side terminal.

    Without a command, opens the interface. Nothing is approved automatically until you choose a mode or add
    a rule. Even then, a set of fixed checks called the guard holds dangerous requests: they wait for you.
    """
    if ctx.invoked_subcommand is None:
        from agaa_tui.cli.interface import open_interface

        open_interface(flags)
    elif any(flags.values()):
        raise click.UsageError(f"put the flags after the command: agaa-tui {ctx.invoked_subcommand} [FLAGS]")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows is not UTF-8 by default, and page text can be anything.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Left to itself, click would expand ~, %VAR% and globs in a command that is only to be checked.
    cli(prog_name="agaa-tui", windows_expand_args=False)
