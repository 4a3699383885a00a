"""Secrets that only their place gives away: the values in a file of secrets, and input for a command."""

import re
from collections.abc import Iterator

from agaa_tui.masking.secret_files import is_secret_file
from agaa_tui.masking.values import Span, is_literal

# What stays in sight of a line: `export NAME=`, `  "name": `, `# - name: `. A padded Base64 line has no name.
_NAME = r"""[\s#;{-]{0,40}(?:export )?["']?[\w.-]{1,60}["']?[ \t]{0,9}(?:=(?!=|\s*$)|:(?!//))[ \t]{0,9}"""
_NO_VALUE = (
    r"[\s{}\[\],]*|\[[\w .-]{1,60}\]\s*|[A-Z_]{1,60}=\s*|-----[A-Z ]+-----\s*"  # `},`, `[default]`, `NAME=`
)
_DIFF_HEADING = r"@@ .*|\\ No newline.*|… .*"
_PLAIN_ANSWER = r"(?i).{0,2}|yes|exit|quit|none|\S+ (?:.* )?(?:[-~/.]|\S+/).*"  # `y`, `exit`, `rm -rf build`
_WORD = r"""[^\s"'`<>|;&()=,]+"""


def values_in(text: str, offset: int = 0) -> Iterator[Span]:
    """The values in the text of a file of secrets. Comments go too, since they often hold an old one."""
    for line in re.finditer(r"[^\r\n]+", text):
        name = re.match(_NAME, line[0])
        value = line[0][name.end() :] if name else line[0].lstrip()
        if not re.fullmatch(_NO_VALUE if not name else r"[\s{\[]*", value[:200]):
            yield offset + line.end() - len(value), offset + line.end()


def values_in_diff(diff: str) -> Iterator[Span]:
    """The same for the lines of a unified diff, of each file in it that holds secrets."""
    is_secret = False
    for found in re.finditer(r"(?m)^--- (?P<old>.*)\n\+\+\+ (?P<new>.*)\n(?=@@)|^.+", diff):
        if found["new"] is not None:
            is_secret = is_secret_file(found["old"]) or is_secret_file(found["new"])
        elif is_secret and not re.fullmatch(_DIFF_HEADING, found[0]):
            yield from values_in(found[0][1:], found.start() + 1)


def values_in_arguments(arguments: str) -> Iterator[Span]:
    """The texts among a tool's JSON arguments, if one of the others names a file of secrets."""
    texts = [
        found for found in re.finditer(r'"((?:[^"\\]|\\.)*)("\s*:|"?)', arguments) if ":" not in found[2]
    ]
    is_path = [" " not in text[1][-30:] and is_secret_file(text[1]) for text in texts]
    if any(is_path):
        yield from (text.span(1) for text, path in zip(texts, is_path, strict=True) if not path)


def typed_secrets(text: str) -> Iterator[Span]:
    """Each line typed to a running command may be a password, unless it is a short answer or a command."""
    lines = re.finditer(r"[^\r\n]+", text)
    return (line.span() for line in lines if not re.fullmatch(_PLAIN_ANSWER, line[0][:300].strip()))


def secrets_in(command: str) -> Iterator[Span]:
    """The values in a heredoc or here-string that goes to a file of secrets."""
    # cat > .env <<'EOF', or @"…"@ | Set-Content .env
    opening = r"""<<-? ?["']?(?P<mark>\w{1,40})["']?|@(?P<quote>["'])(?=\r?\n)"""
    done = 0
    for found in re.finditer(opening, command) if "<<" in command or "@" in command else ():
        if found.start() < done:
            continue
        if not (start := command.find("\n", found.end()) + 1):
            return
        closing = rf"(?m)^[ \t]{{0,20}}{found['mark']}\r?$" if found["mark"] else rf"(?m)^{found['quote']}@.*"
        end = re.compile(closing).search(command, start)
        done = end.end() if end else len(command)
        around = command[max(0, found.start() - 300) : start].rstrip().rpartition("\n")[2]
        if any(map(is_secret_file, re.findall(_WORD, f"{around} {end[0] if end else ''}"))):
            spans = values_in(command[start : end.start() if end else None], start)
            yield from (span for span in spans if is_literal(command[span[0] : span[1]]))
