"""Guesses which command an unknown program runs, as `rtk` does in `rtk git push --force`."""

import re
from collections.abc import Iterator

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.shells.inner import Inner
from agaa_tui.policy.shells.powershell_aliases import ALIASES, command_name
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.text import words

MAX_GUESSES = 24

# Their arguments are names, patterns or prose, and never a command to run.
_RUN_NOTHING = words("""
    man info help tldr whatis apropos which where whereis hash ls dir tree stat file wc du df cd pushd popd
    test [ true false : export unset set local declare read basename dirname realpath readlink tr seq sleep
    ps pgrep pidof lsof say cowsay figlet banner logger notify-send print title rem make just pytest jest
    vitest mocha code cursor claude gemini codex agy llm ollama shellcheck
""")
# Ordinary words: as another program's argument, one is more likely its subcommand.
_ALSO_SUBCOMMANDS = words("""
    format install init service console migrate copy move del rd erase rename patch at route http https mount
    shutdown reboot halt logoff passwd history open start call type view net sc defaults security pass port
    snap ip kill surge np cap link touch mkdir source eval exec watch time script repeat command env alias
    trap trash wipe fetch sort find diff sync truncate su screen arch flock parallel builtin stack mail more
    less head tail zip unzip tar fold column cut paste ed ex black go mix installer adduser useradd umount
    fsck
""")
_TAKES_PROSE = re.compile(
    r"(?i)-[mpkqtd]|--?[\w-]*(?:message|msg|title|body|text|prompt|description|comment|note|reason|summary"
    r"|grep|pattern|query|search|filter|name|label|subject)s?"
)
_TAKES_COMMAND = re.compile(r"(?i)(?:-[cex]|--?(?:cmd|command|exec|run|shell|script))(?:=|$)")
_NAME = re.compile(r"(?:[\w.~:/\\-]*[/\\])?[A-Za-z][\w.+-]*")
_CMDLET = re.compile(r"[a-z]+-[a-z]+")


def _is_known(program: str) -> bool:
    return program in _RUN_NOTHING or CATALOGUE.knows(program)


def _program(name: str, part: Part) -> str:
    found = command_name(name) if part.shell == "powershell" else program_name(name)
    return CATALOGUE.program_named(found)


def guesses(part: Part) -> Iterator[tuple[Inner, bool]]:
    """Each command that it may run, and whether that is likely enough for the guard to judge it."""
    if (
        len(part.words) < 2
        or not _NAME.fullmatch(part.program)
        or _is_known(CATALOGUE.program_named(part.program))
    ):
        return
    if part.shell == "powershell" and (part.program in ALIASES.values() or _is_cmdlet(part.words[0].text)):
        return
    for at, word in enumerate(part.words[1 : MAX_GUESSES + 1], 1):
        before, rest = part.words[at - 1].text, part.words[at + 1 :]
        if _TAKES_PROSE.fullmatch(before) and " " in word.text:
            continue
        if " " in word.text.strip():
            yield from _in_quotes(word, before, part)
        elif _NAME.fullmatch(word.text):
            is_value = before.startswith("-") and before != "--"
            program = _program(word.text, part)
            plain = word.text.lower() not in _ALSO_SUBCOMMANDS or _starts_like_a_command(rest)
            likely = _is_known(program) and plain and (bool(rest) or not is_value)
            yield Inner(words=part.words[at:]), likely
            if likely and not is_value:
                return  # The rest is that program's: `rtk echo rm -rf /` deletes nothing.


def _is_cmdlet(written: str) -> bool:
    return written[0].isupper() and _CMDLET.fullmatch(written.lower()) is not None


def _starts_like_a_command(rest: tuple[Word, ...]) -> bool:
    return any(re.match(r"-[A-Za-z\d]|[/~]|\.\.?(?:/|$)|[A-Za-z]:|\w+=", word.text) for word in rest[:2])


def _in_quotes(word: Word, before: str, part: Part) -> Iterator[tuple[Inner, bool]]:
    flag = _TAKES_COMMAND.match(word.text)
    script = word.text[flag.end() if flag else 0 :].strip()
    name = script.split()[0] if script else ""
    is_program = _NAME.fullmatch(name) and name.lower() not in _ALSO_SUBCOMMANDS
    if flag or _TAKES_COMMAND.match(before) or (is_program and _is_known(_program(name, part))):
        yield Inner(script=script), True
