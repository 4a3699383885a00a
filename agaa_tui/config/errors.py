"""Words a mistake in the config: the file, the key and the likely fix."""

import re
from collections.abc import Iterable
from pathlib import Path

from agaa_tui.text import mask_secrets, shorten, visible

BACKSLASH_FIX = (
    "in double quotes a backslash starts an escape, which breaks a Windows path. "
    r"Use single quotes, as in 'C:\Users\me', or forward slashes"
)

# The first pattern found in the faulty line, comment aside, names the cause.
_LINE_CAUSES = (
    (r"""^(?>(?:[^"']|'[^']*')*)(?>(?:"[^"\\]*+"[^"']*+)*)"(?>(?:[^"\\]|\\\\)*)\\(?!\\)""", BACKSLASH_FIX),
    (r"[=\[,]\s*[“”„‘’]", "these are curly quotes; use straight ones (\" or ')"),
    (r"[\u00a0\u200b\u3000\ufeff]", "this line has an invisible character or a special space; type it again"),
    (r"^```", "remove the ``` lines around the pasted text"),
    (r"\r", "the lines end in CR alone; save the file with LF or CRLF line ends"),
    (r"^\s*(?://|;)", "a comment starts with #"),
    (r"^[\s{]*[\w.-]+\s*:", "write = between a key and its value"),
    (r"=\s*(?:True|False|TRUE|FALSE|(?i:yes|no|on|off))\s*$", "write true or false, in lower case"),
    (
        r"=\s*\d+\s*,\s*\d[\d,\s]*$",
        "a list goes in brackets, as in [9333, 9222], and a decimal takes a point",
    ),
    (r"=\s*\d[\d.]*\s*[a-z]+\s*$", "write the number without a unit"),
    (r"=\s*\[?\s*(?!true\b|false\b)[A-Za-z~/.][^\"']*$", "put the text in quotes"),
    (r"=\s*$", "the value is missing"),
)


class ConfigError(Exception):
    """A config that cannot be used or saved. The message is for the user."""


def config_error(
    path: Path, key: str, problem: str, *, given: str = "", known: Iterable[str] = ()
) -> ConfigError:
    """With `known`, also names the one nearest to `given`, or else lists them."""
    message = f"{path}: {key}: {problem}" if key else f"{path}: {problem}"
    message = message.rstrip(".") + "."
    if names := list(known):
        close = nearest(given, names)
        message += f' Did you mean "{close}"?' if close else f" Use one of: {', '.join(names)}."
    return ConfigError(message)


def nearest(given: str, known: Iterable[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(given[:100].lower(), list(known), n=1)), None)


def quoted(text: str) -> str:
    return f'"{visible(shorten(text, 60))}"'


def syntax_error(path: Path, source: str, complaint: str) -> ConfigError:
    """Turns the TOML parser's complaint into the line, its text and the cause."""
    problem, _, place = complaint.rpartition(" (at ")
    lines = source.rstrip().split("\n")
    found = re.match(r"line (\d+)", place)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    if problem.startswith("Unclosed array") or (not found and problem.startswith("Invalid value")):
        number = _start_of_value(lines, number)
    line = lines[number - 1].strip(" \t\r")[:1000]
    error = config_error(path, f"line {number}", _cause(problem, line))
    line = re.sub(r"(?i)(ntfy\W*[=:]).*", r"\1 ***", line)  # The topic in its URL is a secret.
    return ConfigError(f"{error}\n    {visible(shorten(mask_secrets(line), 200))}")


def _start_of_value(lines: list[str], number: int) -> int:
    """A list that lacks its bracket is noticed only further down."""
    return next(
        (at for at in range(number, 0, -1) if re.search(r"=\s*\[[^\]]*$", lines[at - 1][:1000])), number
    )


def _cause(problem: str, line: str) -> str:
    if problem.startswith("Cannot mutate") or (problem.startswith("Cannot") and "rules" in line):
        return "write every rule in the same way: each under its own [[rules]], or all in one rules = [...]"
    if problem.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return "this is set twice; keep one"
    uncommented = re.sub(r"\s#[^\"']*$", "", line)
    for pattern, cause in _LINE_CAUSES:
        if re.search(pattern, uncommented):
            return cause
    if problem.startswith("Unclosed array"):
        return "a list lacks a comma or its closing ]"
    if problem.startswith(("Illegal character '\\n'", "Unterminated string", 'Expected "\'"')):
        return "a text lacks its closing quote"
    return f"not valid TOML ({problem})"
