"""Finds rules that are valid, and yet do not match what their author meant."""

import json
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from agaa_tui.model import Rule
from agaa_tui.model.rule import listed
from agaa_tui.policy.rules.as_meant import (
    CURLY_QUOTES,
    HOME_VARIABLE,
    LONG_DASH,
    OTHER_TOOLS_FORM,
    PROMPT_SIGN,
    bare_prefix,
    items_in,
)
from agaa_tui.policy.rules.matching import OTHER_TOOLS_MCP, address_of
from agaa_tui.policy.rules.wording import describe
from agaa_tui.policy.rules.words import words_of
from agaa_tui.text import visible

_TEXT_KEYS = ("label", "command", "exact", "path", "host", "tool", "workspace", "unless")
_UNQUOTED_OPERATOR = re.compile(r"""^(?:[^"']|"[^"]*"|'[^']*')*?(&&|\|\||[;|>]|\s&\s)""")


def rule_warnings(rules: Iterable[Rule]) -> list[str]:
    """Whole sentences, each of which names a rule, what is wrong with it and what to write instead."""
    return [
        visible(f"The rule “{describe(replace(rule, **{key: text}))}” {problem}.")
        for rule in rules
        for key in _TEXT_KEYS
        for text in listed(getattr(rule, key))
        if (problem := next(_problems(key, text, allows=rule.action == "allow"), ""))
    ]


def _problems(key: str, text: str, *, allows: bool) -> Iterator[str]:
    if key == "exact":
        return
    if hidden := next((char for char in text if not char.isspace() and visible(char) != char), ""):
        yield f"has an invisible character (U+{ord(hidden):04X}). Type the {key} again"
    if allows:
        yield from _typing_slips(key, text)
    if key in ("path", "workspace") and re.match(r"\$\{?[A-Z]|\$env:|%\w+%", HOME_VARIABLE.sub("~", text)):
        yield "never matches, because a rule does not expand that variable. Write the folder itself"
    if key == "command":
        yield from _command_problems(text, allows)
    elif key == "workspace" and allows and "*" in text:
        yield "never matches, because an allow rule takes no * in workspace. List the folders instead"
    elif key == "host" and not all(address_of(item.rpartition("://")[2])[0] for item in items_in(text)):
        yield "never matches, because it names no host. Write one such as example.com or localhost:3000"
    elif key == "tool" and allows and OTHER_TOOLS_MCP.fullmatch(text):
        yield "never matches, because it is written for another program. Write the tool as server/tool"


def _typing_slips(key: str, text: str) -> Iterator[str]:
    """Hold and mute rules are read as they were meant, in spite of these."""
    if key != "label" and len(items := items_in(text)) > 1:
        yield f"takes its comma literally. Write a list: {json.dumps(items, ensure_ascii=False)}"
    if key in ("command", "unless") and (LONG_DASH.search(text) or text != text.translate(CURLY_QUOTES)):
        yield "has a long dash or a curly quote, as a word processor makes them. Type it again"
    if key in ("path", "workspace") and HOME_VARIABLE.match(text):
        yield f"never matches, because it expands no variable. Write {HOME_VARIABLE.sub('~', text)}"


def _command_problems(text: str, allows: bool) -> Iterator[str]:
    plain = re.sub(r"(?:[: ]\*|(?<=\w)\*)$", "", bare_prefix(text))
    if PROMPT_SIGN.match(text):
        yield f"starts with a prompt sign, which is no part of a command. Write {plain}"
    if allows and (OTHER_TOOLS_FORM.fullmatch(text) or text.endswith(("…", " ..."))):
        yield f"never matches. Write only the command's first words: {plain}"
    if re.fullmatch(r"/\^.*/[a-z]?|\^.*", text):
        yield "never matches, because a command is not a regular expression here. Write its first words"
    if operator := _UNQUOTED_OPERATOR.match(plain):
        yield (
            f"never matches, because a prefix is one command without {operator[1].strip()}. "
            "List each command, or use exact for the whole line"
        )
    if re.match(r"[\w -]+,\w+ \w", text):  # `git push,make all`
        yield "takes its comma literally. Write each command as an item of a list"
    if re.match(r"[A-Za-z_]\w*=", text):
        yield "never matches, because a prefix starts at the program. Leave the setting out, or use exact"
    if allows and any("*" in word and not re.search(r"\*[./]|/\*", word) for word in words_of(text)):
        fix = f"Write {plain}" if "*" not in plain else "Write the command's first words"
        yield f"takes * literally, because it is an allow rule. {fix}; any words may follow them"
