"""Changes config.toml in one atomic step, keeping the user's comments and layout."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, Comment, Table, Whitespace

from agaa_tui.model import Rule
from agaa_tui.settings import Config
from agaa_tui.store.config import parse_config, read_source
from agaa_tui.store.config_errors import config_error
from agaa_tui.store.config_values import checked_config

_REMOVED = "agaa-removed-rule"


def save_rule(path: Path, rule: Rule) -> None:
    """Adds the rule, unless the file has it."""
    fields = msgspec.to_builtins(rule)
    (rule,) = checked_config(path, {"rules": [fields]}).rules
    source, config = _current(path)
    if rule not in config.rules:
        wanted = msgspec.structs.replace(config, rules=(*config.rules, rule))
        _rewrite(path, source, wanted, lambda document: _with_rule(document, fields))


def delete_rule(path: Path, rule: Rule) -> None:
    """Removes every copy of the rule that the file has."""
    source, config = _current(path)
    if places := [at for at, saved in enumerate(config.rules) if saved == rule]:
        wanted = msgspec.structs.replace(config, rules=tuple(kept for kept in config.rules if kept != rule))
        _rewrite(path, source, wanted, lambda document: _without_rules(document, places))


def save_setting(path: Path, key: str, value: object) -> None:
    """Sets a top-level key."""
    checked = getattr(checked_config(path, {key: msgspec.json.decode(msgspec.json.encode(value))}), key)
    source, config = _current(path)
    wanted = msgspec.structs.replace(config, **{key: checked})
    _rewrite(path, source, wanted, lambda document: _with_setting(document, key, value))


def _current(path: Path) -> tuple[str, Config]:
    source = read_source(path)
    return source, parse_config(path, source)


def _as_written(document: tomlkit.TOMLDocument, key: str) -> str:
    return next((written for written in document if written.lower() == key), key)


def _with_rule(document: tomlkit.TOMLDocument, fields: dict[str, str]) -> str:
    # Single quotes keep a Windows path as it is typed.
    values = {
        name: tomlkit.string(text, literal="\\" in text and "'" not in text and text.isprintable())
        for name, text in fields.items()
    }
    rules = document.get(_as_written(document, "rules"))
    if isinstance(rules, Array):
        inline = ", ".join(f"{name} = {value.as_string()}" for name, value in values.items())
        rules.append(tomlkit.value(f"{{ {inline} }}"))
        return document.as_string()
    table = tomlkit.table()
    table.update(values)
    if isinstance(rules, AoT):
        # What follows the last rule's keys introduces the next section, and stays with it.
        body = rules[-1].value.body
        trailing: list[Comment | Whitespace] = []
        while isinstance(last := body[-1][1], Comment | Whitespace):
            trailing.insert(0, last)
            body.pop()
        for item in trailing:
            table.add(item)
        rules.append(table)
        return document.as_string()
    before = document.as_string()
    return before + ("\n" if before else "") + "[[rules]]\n" + table.as_string()


def _without_rules(document: tomlkit.TOMLDocument, places: list[int]) -> str:
    rules = document[_as_written(document, "rules")]
    assert isinstance(rules, Array | AoT)
    for place in reversed(places):
        if isinstance(table := rules[place], Table):
            # Deleting the table would take the comments below it too, so only its own lines are cut out.
            table.clear()
            table[_REMOVED] = True
        else:
            del rules[place]
    header = r"^[ \t]*\[\[.*\]\].*\n"
    comments = r"((?:[ \t]*(?:#.*)?\n)*?)"
    return re.sub(
        rf"{header}{comments}[ \t]*{_REMOVED} = true\n\n?", r"\1", document.as_string(), flags=re.MULTILINE
    )


def _with_setting(document: tomlkit.TOMLDocument, key: str, value: Any) -> str:
    written = _as_written(document, key)
    if written not in document:
        # First in the file, it is in no section and parts no comment from what it describes.
        return tomlkit.dumps({key: value}) + document.as_string()
    document[written] = value
    return document.as_string()


def _rewrite(path: Path, source: str, wanted: Config, edit: Callable[[tomlkit.TOMLDocument], str]) -> None:
    lines = source.replace("\r\n", "\n")
    try:
        edited = edit(tomlkit.parse(lines + "\n" if lines and not lines.endswith("\n") else lines))
    except TOMLKitError as error:
        raise config_error(path, "", f"cannot be edited ({error}); make the change by hand") from None
    if parse_config(path, edited) != wanted:
        raise config_error(path, "", "saving would alter other settings; make the change by hand")
    try:
        _replace(path, source, edited.replace("\n", "\r\n") if "\r\n" in source else edited)
    except OSError as error:
        raise config_error(path, "", f"cannot be saved: {error.strerror}. It is unchanged") from None


def _replace(path: Path, source: str, edited: str) -> None:
    target = path.resolve()  # A link into somebody's dotfiles stays a link.
    if target.exists() and not target.stat().st_mode & 0o200:
        raise config_error(path, "", "cannot be saved: the file is read-only")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(handle, "w", encoding="utf-8", newline="") as file:
            file.write(edited)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        if read_source(path) != source:
            raise config_error(path, "", "it changed while being saved, and was left alone; try again")
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
