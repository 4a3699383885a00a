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
from tomlkit.items import Array

from agaa_tui.config.errors import ConfigError, config_error
from agaa_tui.config.load import parse_config, read_source
from agaa_tui.config.schema import Config
from agaa_tui.config.values import checked_config
from agaa_tui.model import Rule

_RULES_HEADER = re.compile(r"""\s*\[\[\s*["']?(rules)["']?\s*\]\]""", re.IGNORECASE)


def save_rule(path: Path, rule: Rule) -> None:
    """Adds the rule, unless the file has it."""
    fields = msgspec.to_builtins(rule)
    (rule,) = checked_config(path, {"rules": [fields]}).rules
    source, config = _current(path)
    if rule not in config.rules:
        wanted = msgspec.structs.replace(config, rules=(*config.rules, rule))
        _rewrite(path, source, wanted, lambda text: _with_rule(text, fields))


def delete_rule(path: Path, rule: Rule) -> None:
    """Removes every copy of the rule that the file has."""
    source, config = _current(path)
    if places := [at for at, saved in enumerate(config.rules) if saved == rule]:
        wanted = msgspec.structs.replace(config, rules=tuple(kept for kept in config.rules if kept != rule))
        _rewrite(path, source, wanted, lambda text: _without_rules(text, places))


def save_setting(path: Path, key: str, value: object) -> None:
    """Sets a top-level key."""
    checked = getattr(checked_config(path, {key: msgspec.json.decode(msgspec.json.encode(value))}), key)
    source, config = _current(path)
    wanted = msgspec.structs.replace(config, **{key: checked})
    _rewrite(path, source, wanted, lambda text: _with_setting(text, key, value))


def _current(path: Path) -> tuple[str, Config]:
    source = read_source(path)
    return source, parse_config(path, source)


def _split(source: str) -> tuple[tomlkit.TOMLDocument, list[str]]:
    """The top-level keys, and each section as text: tomlkit would regroup [[rules]] that stand apart."""
    top, *sections = re.split(r"(?m)^(?=[ \t]*\[)", source)
    return tomlkit.parse(top), sections


def _joined(top: tomlkit.TOMLDocument, sections: list[str]) -> str:
    return top.as_string() + "".join(sections)


def _as_written(top: tomlkit.TOMLDocument, key: str) -> str:
    return next((written for written in top if written.lower() == key), key)


def _with_rule(source: str, fields: dict[str, str]) -> str:
    pairs = [f"{name} = {_toml_text(text)}" for name, text in fields.items()]
    top, sections = _split(source)
    if isinstance(listed := top.get(_as_written(top, "rules")), Array):
        listed.append(tomlkit.value(f"{{ {', '.join(pairs)} }}"))
        return _joined(top, sections)
    name = next((header[1] for header in map(_RULES_HEADER.match, sections) if header), "rules")
    gap = "\n" if source and not source.endswith("\n\n") else ""
    return source + gap + "\n".join([f"[[{name}]]", *pairs, ""])


def _toml_text(text: str) -> str:
    # Single quotes keep a Windows path as it is typed.
    return tomlkit.string(text, literal="\\" in text and "'" not in text and text.isprintable()).as_string()


def _without_rules(source: str, places: list[int]) -> str:
    top, sections = _split(source)
    listed = top.get(_as_written(top, "rules"))
    tables = [at for at, section in enumerate(sections) if _RULES_HEADER.match(section)]
    for place in reversed(places):
        if isinstance(listed, Array):
            del listed[place]
        else:
            # Comment lines stay: the last of them describe the next section.
            sections[tables[place]] = "".join(re.findall(r"(?m)^[ \t]*#.*\n", sections[tables[place]]))
    return _joined(top, sections)


def _with_setting(source: str, key: str, value: Any) -> str:
    top, sections = _split(source)
    written = _as_written(top, key)
    if written not in top:
        # First in the file, it is in no section and parts no comment from what it describes.
        return tomlkit.dumps({key: value}) + source
    top[written] = value
    return _joined(top, sections)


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
