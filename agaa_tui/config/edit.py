"""Saves rules, settings and taught cards in config.toml. Every function here raises ConfigError."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from tomlkit.exceptions import TOMLKitError

from agaa_tui.config.errors import ConfigError, config_error
from agaa_tui.config.layout import with_rule_changed, with_setting, with_table
from agaa_tui.config.load import MAX_BYTES, parse_config, read_source
from agaa_tui.config.schema import Config
from agaa_tui.config.values import checked_config
from agaa_tui.files import FileInUse, mode_of, write_atomically
from agaa_tui.model import Rule
from agaa_tui.policy import is_among, merge, without


def save_rules(path: Path, rules: Iterable[Rule]) -> None:
    """Adds those that the file lacks, as items of a saved rule's list where that means the same."""
    source, config = _current(path)
    saved = list(config.rules)
    for rule in _checked(path, rules):
        if is_among(rule, saved):
            continue
        for at, other in enumerate(saved):
            if both := merge(other, rule):
                saved[at] = both
                break
        else:
            saved.append(rule)
    _save_rules(path, source, config, saved)


def delete_rule(path: Path, rule: Rule) -> None:
    """Removes every copy of the rule, also where it has become an item of a list."""
    source, config = _current(path)
    if rule in config.rules:
        _save_rules(path, source, config, [None if saved == rule else saved for saved in config.rules])
    else:
        _save_rules(path, source, config, [without(saved, rule) for saved in config.rules])


def replace_rule(path: Path, old: Rule, new: Rule) -> None:
    source, config = _current(path)
    if old not in config.rules:
        raise config_error(path, "", "the rule that you edited is no longer in the file; nothing was changed")
    (new,) = _checked(path, [new])
    _save_rules(path, source, config, [new if saved == old else saved for saved in config.rules])


def save_setting(path: Path, key: str, value: object) -> None:
    """Sets a top-level key."""
    checked = getattr(checked_config(path, {key: msgspec.to_builtins(value)}), key)
    source, config = _current(path)
    _rewrite(path, source, replace(config, **{key: checked}), lambda text: with_setting(text, key, value))


def append_table(path: Path, name: str, table: object) -> None:
    """Adds a struct or a dict to a list of tables such as `profile.cards`, unless it is there."""
    section, key = name.split(".")
    fields = {key: value for key, value in msgspec.to_builtins(table).items() if value not in (None, "")}
    (checked,) = getattr(getattr(checked_config(path, {section: {key: [fields]}}), section), key)
    source, config = _current(path)
    if checked not in (tables := getattr(getattr(config, section), key)):
        wanted = replace(config, **{section: replace(getattr(config, section), **{key: (*tables, checked)})})
        _rewrite(path, source, wanted, lambda text: with_table(text, name, fields))


def _current(path: Path) -> tuple[str, Config]:
    source = read_source(path)
    return source, parse_config(path, source)


def _fields(rule: Rule) -> dict[str, Any]:
    return dict(msgspec.to_builtins(rule))


def _checked(path: Path, rules: Iterable[Rule]) -> tuple[Rule, ...]:
    return checked_config(path, {"rules": list(map(_fields, rules))}).rules


def _save_rules(path: Path, source: str, config: Config, rules: Sequence[Rule | None]) -> None:
    """`rules` has one entry for each saved rule, None to remove it, and then the new ones."""

    def edit(text: str) -> str:
        for place, (old, new) in reversed(list(enumerate(zip(config.rules, rules, strict=False)))):
            if new != old:
                text = with_rule_changed(text, place, _fields(old), _fields(new) if new else None)
        for new in filter(None, rules[len(config.rules) :]):
            text = with_table(text, "rules", _fields(new))
        return text

    if tuple(rules) != config.rules:
        _rewrite(path, source, replace(config, rules=tuple(filter(None, rules))), edit)


def _rewrite(path: Path, source: str, wanted: Config, edit: Callable[[str], str]) -> None:
    lines = source.replace("\r\n", "\n")
    try:
        edited = edit(lines + "\n" if lines and not lines.endswith("\n") else lines)
        is_exact = parse_config(path, edited) == wanted
    except (TOMLKitError, ConfigError, IndexError):
        is_exact = False
    if not is_exact:
        raise config_error(path, "", "its layout cannot be edited safely; make this change by hand")
    try:
        content = (edited.replace("\n", "\r\n") if "\r\n" in source else edited).encode()
        if len(content) > MAX_BYTES:
            raise config_error(path, "", "cannot be saved: it would grow past the limit of 1 MB")
        _write(path, source, content)
    except UnicodeEncodeError:
        raise config_error(path, "", "cannot be saved: the new text has a broken character") from None
    except OSError as error:
        raise config_error(path, "", f"cannot be saved: {error.strerror}. It is unchanged") from None


def _write(path: Path, source: str, content: bytes) -> None:
    target = path.resolve()  # A link into somebody's dotfiles stays a link.
    if target.exists() and not target.stat().st_mode & 0o200:
        raise config_error(path, "", "cannot be saved: the file is read-only")

    def check_unchanged() -> None:
        if read_source(path) != source:
            raise config_error(path, "", "it changed while being saved, and was left alone; try again")

    try:
        write_atomically(target, content, mode=mode_of(target), before_replacing=check_unchanged)
    except FileInUse:
        check_unchanged()
        _overwrite(target, content)


def _overwrite(target: Path, content: bytes) -> None:
    """Windows does not replace a file that is open, but lets it be written."""
    before = target.read_bytes()
    try:
        _write_over(target, content)
    except OSError:
        if target.read_bytes() != before:
            _write_over(target, before)
        raise


def _write_over(target: Path, content: bytes) -> None:
    """Never empties the file first, so that another instance cannot find it without its hold rules."""
    with target.open("r+b") as file:
        file.write(content)
        file.truncate()
