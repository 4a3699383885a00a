"""Checks parsed TOML against the shape of Config, so that a mistake is told in the file's own terms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as shapes

from agaa_tui.config.errors import BACKSLASH_FIX, ConfigError, config_error, quoted
from agaa_tui.config.ntfy_url import url_problem
from agaa_tui.config.profile import check_profile
from agaa_tui.config.rule_check import check_rule
from agaa_tui.config.schema import Config
from agaa_tui.model import Rule

# What \b, \t, \n, \f and \r become: "C:\temp\new" is valid TOML, and holds a tab and a line break.
_ESCAPED = "[\b\t\n\f\r]"
# A hook's argument may be a script, and a selector may span lines, so there it must also look like a path.
_BROKEN_PATH = (
    rf"[\b\f]|^(?:[A-Za-z]:|\.\.?|~|%\w+%|(?=\\))(?:\\[^\n]*?)?{_ESCAPED}\w|[ =\"'][A-Z]:{_ESCAPED}\w"
    rf"|^[\w.-]+{_ESCAPED}[\w\\-]+\.(?:bat|cmd|exe|js|ps1|py)$"
)
_MULTILINE_KEYS = ("notify.command", "profile.selectors.")
# These repeat what a card showed, line breaks included.
_SHOWN_TEXT = re.compile(r"rules\[\d+\]\.exact|profile\.cards\[\d+\]\.texts")


def checked_config(path: Path, data: dict[str, Any]) -> Config:
    stated = data.get("format")
    if isinstance(stated, int) and stated > Config().format:
        raise config_error(path, "format", f"this file has format {stated}; upgrade agaa-tui to read it")
    config = msgspec.convert(_Checker(path).value("", data, shapes.type_info(Config)), Config)
    for number, rule in enumerate(config.rules, 1):
        check_rule(path, f"rules[{number}]", rule)
    if mistake := check_profile(config.profile):
        raise config_error(path, *mistake)
    if config.notify.ntfy and (problem := url_problem(config.notify.ntfy)):
        raise config_error(path, "notify.ntfy", f"this {problem}")
    return config


class _Checker:
    """Returns each value with keys and fixed words in lower case, or raises ConfigError."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def value(self, key: str, value: Any, shape: shapes.Type) -> Any:
        match shape, value:
            case shapes.UnionType(types=types), _:
                lists = [each for each in types if isinstance(each, shapes.VarTupleType)]
                single = next(each for each in types if not isinstance(each, shapes.VarTupleType))
                return self.value(
                    key, value, lists[0] if lists and isinstance(value, list | tuple) else single
                )
            case shapes.StructType() as struct, dict():
                return self.table(key, value, struct)
            case shapes.DictType(value_type=item), dict():
                return {name.lower(): self.value(f"{key}.{name}", value[name], item) for name in value}
            case shapes.VarTupleType(item_type=item), list() | tuple():
                return [self.value(f"{key}[{at}]", each, item) for at, each in enumerate(value, 1)]
            case shapes.LiteralType(values=(str(), *_) as words), str():
                return self.word(key, value, [str(word) for word in words])
            case shapes.StrType(), str():
                return self.text(key, value)
        if not _fits(value, shape):
            expected = _expected(key, value, shape)
            raise config_error(self.path, key, f"expected {expected}, but found {_described(value)}")
        return value

    def table(self, key: str, table: dict[str, Any], struct: shapes.StructType) -> dict[str, Any]:
        fields = {field.encode_name: field for field in struct.fields}
        checked = {}
        for written, value in table.items():
            name = written.lower()
            inner = f"{key}.{written}" if key else written
            if name not in fields:
                raise self.unknown_key(inner, name, list(fields))
            if name in checked:
                raise config_error(self.path, inner, "this is set twice; keep one")
            checked[name] = self.value(inner, value, fields[name].type)
        for name, field in fields.items():
            if field.required and name not in checked:
                raise config_error(
                    self.path, key, f"add {name}, which is {_expected(name, None, field.type)}"
                )
        return checked

    def unknown_key(self, key: str, name: str, known: list[str]) -> ConfigError:
        key = quoted(key)[1:-1]
        homes = [home for home, other in _keys("", shapes.type_info(Config)) if other == name]
        if len(homes) == 1:
            place = f"under [{homes[0]}]" if homes[0] else "at the top of the file, above the first [section]"
            return config_error(self.path, key, f"this key belongs {place}")
        return config_error(self.path, key, "unknown key", given=name, known=known)

    def word(self, key: str, value: str, words: list[str]) -> str:
        word = value.strip().lower()
        if word not in words:
            raise config_error(self.path, key, f"unknown value {quoted(value)}", given=word, known=words)
        return word

    def text(self, key: str, value: str) -> str:
        is_shown_text = _SHOWN_TEXT.match(key.lower())
        broken = _BROKEN_PATH if key.lower().startswith(_MULTILINE_KEYS) else _ESCAPED
        if re.search("[\b\f]" if is_shown_text else broken, value[:1000]):
            shown = "this" if key.lower() == "notify.ntfy" else quoted(value)  # The topic is a secret.
            raise config_error(self.path, key, f"{shown} has a control character: {BACKSLASH_FIX}")
        if "\0" in value:
            raise config_error(self.path, key, "remove the NUL character")
        if re.match(r"notify\.command\[(?!1\])", key.lower()):
            return value  # An argument is passed exactly as written.
        if not value.strip():
            raise config_error(self.path, key, "this is empty; fill it in or remove it")
        if is_shown_text:
            return value
        return value.strip().lower() if key.lower().startswith("guard.") else value.strip()


def _keys(section: str, shape: shapes.Type) -> Iterator[tuple[str, str]]:
    if isinstance(shape, shapes.StructType):
        for field in shape.fields:
            yield section, field.encode_name
            yield from _keys(f"{section}.{field.encode_name}".lstrip("."), field.type)


def _fits(value: Any, shape: shapes.Type) -> bool:
    match shape:
        case shapes.BoolType():
            return isinstance(value, bool)
        case shapes.LiteralType(values=values):
            return type(value) is int and value in values
        case shapes.IntType() | shapes.FloatType():
            types = (int,) if isinstance(shape, shapes.IntType) else (int, float)
            low, high = shape.ge or 0, shape.le or float("inf")
            return type(value) in types and bool(low <= value <= high)
    return False


def _expected(key: str, value: Any, shape: shapes.Type) -> str:
    match shape:
        case shapes.BoolType():
            return "true or false, without quotes"
        case shapes.IntType(ge=low, le=high):
            return f"a whole number from {low} to {high}"
        case shapes.FloatType(ge=low, le=high):
            return f"a number of seconds from {low} to {high}"
        case shapes.LiteralType(values=values):
            return " or ".join(quoted(each) if isinstance(each, str) else str(each) for each in values)
        case shapes.VarTupleType(item_type=shapes.StructType()):
            return f"a list of tables, each under its own [[{key}]] with double brackets"
        case shapes.VarTupleType(item_type=shapes.IntType()):
            return f"a list of numbers, as in {key} = [{value if type(value) is int else 9333}]"
        case shapes.VarTupleType() if key == "notify.command":
            return 'a list of the program and each argument, as in ["curl", "-d", "@-", "URL"]'
        case shapes.VarTupleType():
            return f"a list, as in [{quoted(value if isinstance(value, str) else 'text')}]"
        case shapes.StructType() if shape.cls is Rule:
            return 'a table, as in { action = "allow", command = "npm test" }'
        case shapes.StructType() | shapes.DictType():
            return f"a section that starts with [{key}]"
    return "text in quotes"


def _described(value: Any) -> str:
    match value:
        case str():
            return f"the text {quoted(value)}"
        case bool():
            return str(value).lower()
        case list():
            return "a list"
        case dict():
            return "a table"
    return str(value)
