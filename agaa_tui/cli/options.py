"""The flags that commands share, and what they turn into."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from agaa_tui.model import ALLOWABLE_KINDS, KINDS, Rule

if TYPE_CHECKING:
    from agaa_tui.api import Options
    from agaa_tui.config.schema import Config
    from agaa_tui.store.paths import Paths

Command = TypeVar("Command", bound=Callable[..., Any])


class BadConfig(click.ClickException):
    exit_code = 2


def _not_blank(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(text.strip() for text in texts):
        raise click.BadParameter("it is empty")
    return texts


def _text_rule(flag: str, metavar: str, description: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, multiple=True, callback=_not_blank, help=description)


def _kind_rule(flag: str, kinds: tuple[str, ...], description: str) -> Callable[[Command], Command]:
    choice = click.Choice(kinds, case_sensitive=False)
    return click.option(flag, metavar="KIND", multiple=True, type=choice, help=description)


def json_option(command: Command) -> Command:
    return click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")(command)


def port_option(command: Command) -> Command:
    return click.option(
        "--port",
        "ports",
        metavar="N",
        multiple=True,
        type=click.IntRange(1, 65535),
        help="Use this debug port and no other. Repeatable.",
    )(command)


def _with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def rule_options(command: Command) -> Command:
    return _with_options(
        command,
        click.option("--safe", is_flag=True, help="Approve what only reads, and ask about the rest."),
        click.option(
            "--auto", is_flag=True, help="Approve all routine requests that the guard does not hold."
        ),
        click.option(
            "--outside-sandbox",
            is_flag=True,
            help="Let the mode and the rules approve commands that leave Antigravity's sandbox.",
        ),
        _text_rule("--allow", "TEXT", "Allow prompts with this button text."),
        _text_rule("--allow-command", "PREFIX", "Allow commands that start with these words."),
        _kind_rule("--allow-kind", ALLOWABLE_KINDS, f"Allow a kind: {', '.join(ALLOWABLE_KINDS)}."),
        _text_rule("--hold", "TEXT", "Keep prompts with this button text for a person."),
        _text_rule("--hold-command", "PREFIX", "Keep commands that start with these words for a person."),
        _kind_rule("--hold-kind", KINDS, "Keep a kind for a person."),
        _text_rule("--mute", "TEXT", "Neither answer nor announce prompts with this button text."),
        _kind_rule("--mute-kind", KINDS, "Neither answer nor announce a kind."),
    )


def run_options(command: Command) -> Command:
    return _with_options(
        command,
        port_option,
        rule_options,
        click.option("--dry-run", is_flag=True, help="Show what would be approved, and answer nothing."),
        click.option("--background", is_flag=True, help="Visit conversations that wait in the background."),
        click.option(
            "--ask-all",
            is_flag=True,
            help="With the hook: ask here about every call that no rule covers, not only about held ones.",
        ),
        click.option("--blind-commands", is_flag=True, hidden=True),
    )


def rules_from(flags: Mapping[str, Any]) -> tuple[Rule, ...]:
    """The rules that the flags name, the mode aside."""
    return tuple(
        Rule(action, **{field: value})
        for action in ("allow", "hold", "mute")
        for suffix, field in (("", "label"), ("_command", "command"), ("_kind", "kind"))
        for value in flags.get(action + suffix, ())
    )


def options_from(flags: Mapping[str, Any]) -> "Options":
    from agaa_tui.api import Options

    if flags.get("auto") and flags.get("safe"):
        raise click.UsageError("--safe and --auto are two modes, so choose one")
    switches = ("outside_sandbox", "ask_all", "dry_run", "background", "blind_commands")
    return Options(
        ports=tuple(dict.fromkeys(flags.get("ports", ()))),
        rules=rules_from(flags),
        mode="auto" if flags.get("auto") else "safe" if flags.get("safe") else None,
        **{name: flags.get(name, False) for name in switches},
    )


def config_or_exit(paths: "Paths") -> "Config":
    from agaa_tui.config.load import ConfigError
    from agaa_tui.config.validate import read_config
    from agaa_tui.text import visible

    try:
        return read_config(paths)
    except ConfigError as error:
        raise BadConfig(visible(str(error), keep_newlines=True)) from None
