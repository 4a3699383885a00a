"""The flags that commands share, and what they turn into."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from agaa_tui.model import ALLOWABLE_KINDS, KINDS, Mode, Rule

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


def moment(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    """The callback of a `--since WHEN`."""
    from agaa_tui.durations import moment_in
    from agaa_tui.text import visible

    try:
        return None if text is None else moment_in(text)
    except ValueError as error:
        raise click.BadParameter(visible(str(error))) from None


def _text_rule(flag: str, metavar: str, description: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, multiple=True, callback=_not_blank, help=description)


def _kind_rule(flag: str, kinds: tuple[str, ...], description: str) -> Callable[[Command], Command]:
    choice = click.Choice(kinds, case_sensitive=False)
    return click.option(flag, metavar="KIND", multiple=True, type=choice, help=description)


def json_option(command: Command) -> Command:
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")(command)


def port_option(command: Command) -> Command:
    return click.option(
        "--port",
        "ports",
        metavar="N",
        multiple=True,
        type=click.IntRange(1, 65535),
        help="Use this debug port and no other. You can give several.",
    )(command)


def _with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def rule_options(command: Command) -> Command:
    return _with_options(
        command,
        click.option(
            "--safe", is_flag=True, help="Safe mode: approve what only reads, and ask about the rest."
        ),
        click.option(
            "--auto", is_flag=True, help="Auto mode: approve what can be undone, and ask about the rest."
        ),
        click.option(
            "--outside-sandbox",
            is_flag=True,
            help="Let the mode and the rules approve commands that leave Antigravity's sandbox.",
        ),
        _text_rule("--allow", "TEXT", "Allow prompts with this button text."),
        _text_rule("--allow-command", "PREFIX", "Allow commands that start with these words."),
        _kind_rule(
            "--allow-kind",
            ALLOWABLE_KINDS,
            f"Allow every request of this kind: {', '.join(ALLOWABLE_KINDS)}.",
        ),
        _text_rule("--hold", "TEXT", "Always ask you about prompts with this button text."),
        _text_rule("--hold-command", "PREFIX", "Always ask you about commands that start with these words."),
        _kind_rule("--hold-kind", KINDS, "Always ask you about requests of this kind."),
        _text_rule("--mute", "TEXT", "Let prompts with this button text wait, without an alert."),
        _kind_rule("--mute-kind", KINDS, "Let requests of this kind wait, without an alert."),
    )


def run_options(command: Command) -> Command:
    return _with_options(
        command,
        port_option,
        rule_options,
        click.option("--dry-run", is_flag=True, help="Show what would be approved, and answer nothing."),
        click.option(
            "--background",
            is_flag=True,
            help="Open each conversation that waits in the background, so that your rules can answer it.",
        ),
        click.option(
            "--ask-all",
            is_flag=True,
            help="With the hook, make tool calls wait for you in manual mode too, unless a rule allows them.",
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


def mode_from(flags: Mapping[str, Any]) -> Mode | None:
    if flags.get("auto") and flags.get("safe"):
        raise click.UsageError("--safe and --auto are two modes, so choose one")
    return "auto" if flags.get("auto") else "safe" if flags.get("safe") else None


def options_from(flags: Mapping[str, Any]) -> "Options":
    from agaa_tui.api import Options

    switches = ("outside_sandbox", "ask_all", "dry_run", "background", "blind_commands")
    return Options(
        ports=tuple(dict.fromkeys(flags.get("ports", ()))),
        rules=rules_from(flags),
        mode=mode_from(flags),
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
