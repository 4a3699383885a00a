"""A rule as one line that the user can edit: `allow npm test`, or `hold kind = "edit", path = "db/**"`."""

import re
import tomllib
from pathlib import Path

import msgspec

from agaa_tui.config.errors import ConfigError, syntax_error
from agaa_tui.config.toml_text import pairs_of
from agaa_tui.config.values import checked_config
from agaa_tui.model import Refused, Rule
from agaa_tui.policy import KEEPS_NO_SECRET, has_secret

_HAS_KEYS = re.compile(r"[A-Za-z_]+\s*=")
_IN_WORDS = re.compile(r"(?:every|everything|exactly)\b")
_NO_FILE = Path("rule")


def rule_to_text(rule: Rule) -> str:
    prefix = rule.command if isinstance(rule.command, str) else ""
    is_plain = prefix.isprintable() and not (
        _HAS_KEYS.match(prefix) or _IN_WORDS.match(prefix) or "…" in prefix
    )
    if is_plain and rule == Rule(rule.action, command=prefix):
        return f"{rule.action} {prefix}"
    fields = msgspec.to_builtins(rule)
    return f"{fields.pop('action')} {', '.join(pairs_of(fields, wrap=False))}"


def rule_from_text(text: str) -> Rule:
    """Takes the keys of the config file after the action, or else a command prefix. Raises Refused."""
    action, rest = [*text.strip().split(maxsplit=1), "", ""][:2]
    if action.lower() not in ("allow", "hold", "mute"):
        raise Refused("Start with allow, hold or mute, as in: allow npm test")
    if not rest:
        raise Refused(f'Say what to {action.lower()}, as in: {action} npm test, or {action} kind = "edit"')
    if _IN_WORDS.match(rest):
        raise Refused(f'Write that with keys, as in: {action} kind = "edit", or {action} exact = "npm test"')
    try:
        fields = _fields(rest) if _HAS_KEYS.match(rest) else {"command": rest.removesuffix("…").strip()}
        rule = checked_config(_NO_FILE, {"rules": [{"action": action} | fields]}).rules[0]
    except ConfigError as error:
        problem = re.sub(r"^rule: (?:rules\[1\]\.?|line \d+)(?:: )?", "", str(error).splitlines()[0])
        raise Refused(problem if re.match(r"\S+: ", problem) else problem[0].upper() + problem[1:]) from None
    if has_secret(rule):
        raise Refused(KEEPS_NO_SECRET)
    return rule


def _fields(pairs: str) -> dict[str, object]:
    try:
        return dict(tomllib.loads(f"keys = {{ {pairs.rstrip(', ')} }}")["keys"])
    except RecursionError:
        raise Refused("A value is nested too deeply.") from None
    except ValueError as error:
        if re.search(r"""["'\]]\s+\w+\s*=""", pairs) and "inline table" in str(error):
            raise Refused("Put a comma between one key's value and the next key.") from None
        raise syntax_error(_NO_FILE, pairs, str(error)) from None
