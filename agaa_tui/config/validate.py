"""The config as the engine and the commands need it: read, and checked against the guard."""

import sys
from pathlib import Path

from agaa_tui.config.load import config_error, load_config
from agaa_tui.config.schema import Config
from agaa_tui.policy import CHECKS, Context
from agaa_tui.store.paths import Paths


def read_config(paths: Paths) -> Config:
    """Raises ConfigError."""
    config = load_config(paths.config)
    for name in config.guard.disable:
        if name not in CHECKS:
            problem = f"there is no check named {name!r}"
            raise config_error(paths.config, "guard.disable", problem, given=name, known=CHECKS)
    if config.auto and config.safe:
        raise config_error(
            paths.config, "safe", "safe and auto are two modes, so set only one of them to true"
        )
    return config


def config_warnings(config: Config) -> list[str]:
    """What is allowed, and probably not what the user meant."""
    from agaa_tui.policy import rule_warnings  # The first paint does not wait for it.

    return rule_warnings(config.rules)


def policy_context(config: Config, paths: Paths) -> Context:
    return Context(
        shell=config.shell,
        platform=sys.platform,
        home=str(Path.home()),
        own_folders=tuple(map(str, paths.own_folders)),
        disabled=frozenset(config.guard.disable),
        largest_restorable=config.restore.largest_file if config.restore.enabled else 0,
        mode="auto" if config.auto else "safe" if config.safe else "manual",
        outside_sandbox=config.outside_sandbox,
    )
